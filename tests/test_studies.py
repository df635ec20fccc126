import itertools
import json

import pandas as pd
import pytest

from logitfdr.reproducing import reproduce
from logitfdr.studies import load_study

SOURCE = """
from pathlib import Path
from logitfdr.studies import Study

def replicate(rng, *, scale, method=None, centred=True):
    with open(Path(__file__).parents[1] / "toy.py.calls", "a") as calls:
        calls.write("x")
    return [{{"part": part, "value": {factor} * rng.normal(0, scale), "word": "NA"}} for part in (1, 2)]

STUDY = Study(replicate, {settings}, {replications}, seed={seed}, paired=["method"])
"""
SETTINGS = [{"scale": 1, "method": None, "centred": True}, {"scale": 0.5, "method": "a,b", "centred": False}]


@pytest.fixture
def define(tmp_path):
    versions = itertools.count()

    def study(settings=SETTINGS, replications=3, factor=1, seed=0):
        source = SOURCE.format(settings=settings, replications=replications, factor=factor, seed=seed)
        folder = tmp_path / f"version{next(versions)}"  # Python imports a file only once
        folder.mkdir()
        (folder / "toy.py").write_text(source)
        return load_study(folder / "toy.py")

    return study


def calls(folder):
    return len((folder / "toy.py.calls").read_text())


def test_stored_and_fresh_results_are_the_same(define, tmp_path):
    study = define()
    fresh = study.results(folder=tmp_path)
    reproduce([study], tmp_path, jobs=1)
    stored = study.results(folder=tmp_path)
    assert (fresh.attrs["stored"], stored.attrs["stored"], calls(tmp_path)) == (False, True, 12)
    pd.testing.assert_frame_equal(fresh, stored)
    assert stored.value.nunique() == 12
    assert set(stored.word) == {"NA"}


def test_more_settings_and_replications_keep_the_stored_rows(define, tmp_path):
    reproduce([define()], tmp_path, jobs=1)
    before = define().results(folder=tmp_path)
    reproduce([define([{"scale": 2.0}, *SETTINGS[::-1]], 4)], tmp_path, jobs=1)
    assert calls(tmp_path) == 3 * 4
    assert len(pd.read_csv(tmp_path / "toy.csv")) == 24
    pd.testing.assert_frame_equal(define().results(folder=tmp_path), before)
    assert calls(tmp_path) == 3 * 4


def test_fresh_recomputes_and_a_new_seed_is_never_served_old_rows(define, tmp_path):
    reproduce([define()], tmp_path, jobs=1)
    old = define().results(folder=tmp_path).value
    reproduce([define(factor=2)], tmp_path, jobs=1, fresh=True)
    assert define(factor=2).results(folder=tmp_path).value.tolist() == pytest.approx(list(2 * old), rel=1e-5)
    assert not define(seed=1).results(folder=tmp_path).attrs["stored"]


def test_stale_rows_are_not_topped_up(define, tmp_path):
    reproduce([define()], tmp_path, jobs=1)
    before = (tmp_path / "toy.csv").read_text()
    with pytest.raises(ValueError, match="--fresh"):
        reproduce([define(factor=2, replications=5)], tmp_path, jobs=1)
    assert (tmp_path / "toy.csv").read_text() == before


def test_a_seed_comes_from_the_identity_of_a_replication(define):
    def value(setting, number=0):
        return define().run(setting, number)[0][0]["value"]

    first = value({"scale": 1, "centred": True})
    assert first == value({"centred": True, "scale": 1.0, "method": "paired, so left out"})
    assert len({first, value({"scale": 1, "centred": False}), value({"scale": 1, "centred": True}, 1)}) == 3


def test_results_of_a_later_format_are_refused(define, tmp_path):
    reproduce([define()], tmp_path, jobs=1)
    notes = tmp_path / "toy.json"
    notes.write_text(json.dumps(json.loads(notes.read_text()) | {"format": 2}))
    with pytest.raises(ValueError, match="later release"):
        define().results(folder=tmp_path)
