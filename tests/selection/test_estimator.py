"""FDRSelector among scikit-learn's own."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import logitfdr as lf


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks([lf.FDRSelector()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_pipeline_keeps_the_signals_by_name():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 8)), columns=list("abcdefgh"))
    y = np.where(rng.logistic(size=400) < 2 * X["b"] - 2 * X["g"], "ill", "well")
    pipeline = make_pipeline(lf.FDRSelector(0.01, random_state=1), LogisticRegression())
    assert pipeline.fit(X, y)[:-1].get_feature_names_out().tolist() == ["b", "g"]
    assert (pipeline[0].selection_.statistic == lf.select(X, y, 0.01, rng=1).statistic).all()
    assert cross_val_score(pipeline, X, y, cv=3).mean() > 0.75


def test_categories_and_gaps_pass_through():
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"dose": rng.normal(size=400), "arm": rng.choice(["x", "y", "z"], 400)})
    y = rng.logistic(size=400) < 3 * (X["arm"] == "y") - 1
    X.loc[:3] = None
    selector = lf.FDRSelector(0.01).set_output(transform="pandas")
    assert selector.fit_transform(X, y).equals(X[["arm"]])
