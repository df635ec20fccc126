"""The stored study of the peers is fair, and is what they give today where they are installed."""

import pytest
from logitfdr.analysis.shared import peers, standings
from logitfdr.analysis.shared.peer_trials import MANY

from logitfdr.cli.main import main
from logitfdr.compendium import RESULTS
from logitfdr.studies import Store, load_study


def test_every_entrant_saw_the_same_data_sets():
    cases = standings.runs().groupby(["trial", "replication"]).cases
    assert (cases.nunique() == 1).all()
    assert cases.first().groupby("trial").nunique().min() > 10  # so that equal counts are no accident


def test_every_peer_is_stored_with_one_version():
    versions = standings.runs().groupby("entrant").version.unique()
    for entrant, package in peers.PACKAGES.items():
        (version,) = versions[entrant]
        assert version.split()[0] == package and version.split()[1][0].isdigit()


@pytest.mark.parametrize("level", [0.05, 0.1, 0.2])
def test_the_default_holds_its_level_on_new_trials_and_has_power(level):
    assert not standings.cells(level).broken["default"].any()
    assert standings.means(level, list(MANY)).named["default"] > 0.4


@pytest.mark.parametrize("entrant", ["susieR", "knockpy-lasso", "R-knockoff", "dCRT"])
def test_an_installed_peer_gives_its_stored_rows(entrant):
    lacking = peers.lacking([peers.PACKAGES[entrant]])
    if lacking:
        pytest.skip(lacking)
    assert Store(load_study("peers"), RESULTS).is_current({"trial": "equal effects", "entrant": entrant})


def test_the_study_is_refused_without_its_peers(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(peers, "interpreter", lambda package: None)
    assert main(["reproduce", "peers", "--out", str(tmp_path)]) == 2
    assert "hidimstat, knockoff, knockpy, susieR must be installed first" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
