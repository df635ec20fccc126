import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from logitfdr import datasets
from logitfdr.cli.main import main

MEASURES = (
    "radius texture perimeter area smoothness compactness concavity concave_points symmetry fractal_dimension"
)


def repository(shift=0):
    """What ucimlrepo returns for data set 17."""
    source = load_breast_cancer()
    names = [f"{measure}{number}" for number in (1, 2, 3) for measure in MEASURES.split()]
    targets = pd.DataFrame({"Diagnosis": np.where(source.target == 0, "M", "B")})
    return SimpleNamespace(
        data=SimpleNamespace(features=pd.DataFrame(source.data + shift, columns=names), targets=targets)
    )


def test_the_table_is_scikit_learns_with_malignant_as_one():
    X, y = datasets.load_wisconsin()
    source = load_breast_cancer()
    assert np.array_equal(X, source.data) and np.array_equal(y, 1 - source.target)


def test_a_changed_table_is_refused(tmp_path, monkeypatch):
    changed = tmp_path / "wisconsin.csv"
    changed.write_bytes(datasets.WISCONSIN.read_bytes().replace(b"17.99", b"17.98"))
    monkeypatch.setattr(datasets, "WISCONSIN", changed)
    with pytest.raises(ValueError, match="checksum"):
        datasets.load_wisconsin()


def test_the_papers_design_has_465_orthogonal_columns_of_variance_one_over_p():
    design = datasets.orthogonalised(datasets.with_products(datasets.load_wisconsin()[0]))
    assert np.allclose(design.T @ design / 569, np.eye(465) / 465)


def test_a_refresh_saves_a_verified_download(tmp_path, monkeypatch):
    monkeypatch.setattr("ucimlrepo.fetch_ucirepo", lambda id: repository())
    assert main(["data", "--refresh", "--out", str(tmp_path / "new.csv")]) == 0
    assert (tmp_path / "new.csv").read_bytes() == datasets.WISCONSIN.read_bytes()


def offline(id):
    raise ConnectionError("Error connecting to server")


@pytest.mark.parametrize(
    ("fetch", "cause"),
    [
        (offline, "Are you offline"),
        (lambda id: threading.Event().wait(5), "no answer within 0.5 seconds"),
        (lambda id: repository(shift=1), "differs"),
    ],
)
def test_a_failed_refresh_says_why_and_writes_nothing(fetch, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("ucimlrepo.fetch_ucirepo", fetch)
    assert main(["data", "--refresh", "--timeout", "0.5", "--out", str(tmp_path / "new.csv")]) == 2
    assert cause in capsys.readouterr().err and not list(tmp_path.iterdir())
