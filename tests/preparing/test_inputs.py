"""Every function that takes data reads them in one way."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import logitfdr as lf

DOORS = {
    "select": lambda X, y: np.log(lf.select(X, y).to_frame()["odds_ratio"].to_numpy()),
    "FDRSelector": lambda X, y: lf.FDRSelector().fit(X, y).selection_.effects.coef,
    "mle": lambda X, y: lf.mle(X, y).coef,
    "lasso_path": lambda X, y: lf.lasso_path(X, y, 0.1).coef[0],
    "tune_lasso": lambda X, y: lf.tune_lasso(X, y).coef,
    "estimate_model": lambda X, y: lf.estimate_model(X, y).model.prevalence,
}
CONTAINERS = {
    "polars": lambda X, y: (pl.from_pandas(X), pl.Series(y)),
    "Arrow": lambda X, y: (pa.table(X), pa.chunked_array([y])),
    "sparse matrix": lambda X, y: (sparse.csr_matrix(X), y),
    "sparse array": lambda X, y: (sparse.coo_array(X), y),
    "nothing masked": lambda X, y: (np.ma.array(X), np.ma.array(y)),
}


@pytest.fixture(scope="module")
def study():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 20))).add_prefix("x")
    return X, (rng.logistic(size=300) < 1.5 * X["x0"] + 1).to_numpy()


@pytest.mark.parametrize("door", DOORS)
def test_the_cases_are_the_same_class_everywhere(study, door):
    X, y = study
    assert DOORS[door](X, np.where(y, "case", "control")) == pytest.approx(DOORS[door](X, y))


@pytest.mark.parametrize("door", DOORS)
def test_an_outcome_in_another_order_is_noticed(study, door):
    X, y = study
    with pytest.raises(ValueError, match="different orders"):
        DOORS[door](X, pd.Series(y).sample(frac=1, random_state=0))


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("door", DOORS)
def test_the_container_makes_no_difference(study, door, container):
    assert DOORS[door](*CONTAINERS[container](*study)) == pytest.approx(DOORS[door](*study), abs=1e-4)


@pytest.mark.parametrize("door", DOORS)
def test_a_masked_cell_is_missing(study, door):
    X, y = study
    coded = X.to_numpy(copy=True)
    coded[:30, 0] = -9999
    masked = np.ma.masked_equal(coded, -9999)
    if door in ("select", "FDRSelector"):
        assert DOORS[door](masked, y) == pytest.approx(DOORS[door](masked.filled(np.nan), y))
    else:
        with pytest.raises(ValueError, match="row 1, column 1"):
            DOORS[door](masked, y)
    with pytest.raises(ValueError, match=r"missing|NaN"):
        DOORS[door](X, np.ma.array(y, mask=np.arange(300) == 5))


def test_polars_categories_and_gaps_keep_their_names(study):
    X, y = study
    frame = X.assign(arm=np.where(y ^ (X["x1"] > 1), "b", "a"), x2=X["x2"].mask(X.index < 5))
    found = lf.select(pl.from_pandas(frame), y)
    assert found.to_frame().equals(lf.select(frame, y).to_frame())
    assert found.selected[-1] and found.filled[2] == 5


def test_a_selector_transforms_whatever_it_was_fitted_to(study):
    X, y = study
    frame = X.assign(arm=pd.Categorical(np.where(X["x1"] > 0, "b", "a")), smokes=X["x2"] > 0)
    selector = lf.FDRSelector(0.01).fit(frame, y)
    assert (selector.transform(frame) == X[["x0"]].to_numpy()).all()
    assert (selector.transform(pl.from_pandas(frame)) == X[["x0"]].to_numpy()).all()


def test_a_sparse_matrix_too_large_to_hold_is_refused():
    with pytest.raises(ValueError, match="50,000,000 cells"):
        lf.mle(sparse.csr_array((10**5, 10**5)), np.arange(10**5) % 2)
