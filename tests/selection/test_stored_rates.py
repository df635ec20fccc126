"""The stored simulations of the methods hold their levels, to three standard errors, and have power."""

import pytest
from logitfdr.analysis.shared.mirrors import aggregation_bound

from logitfdr.studies import load_study


def within(cells, level):
    return cells.mean() <= level + 3 * cells.sem()


@pytest.mark.parametrize("percent", [5, 10, 20])
def test_the_default_holds_its_level_on_every_matrix(percent):
    runs = load_study("default_method").results().query("truth in ('usual', 'none', 'weak', 'rare', 'three')")
    cells = runs.groupby(["truth", "matrix"])[f"fdp_{percent}"]
    assert within(cells, percent / 100).all()
    assert (cells.mean().groupby("truth").mean() <= percent / 100).all()
    power = runs.groupby("truth")[f"tpp_{percent}"].mean()
    assert power["usual"] > 0.5 and power["three"] > 0.75


def test_two_seeds_give_nearly_one_list():
    pairs = load_study("stability").results().query("either > 0")
    assert (pairs.both / pairs.either).groupby(pairs.matrix).mean().mean() >= 0.9


def test_each_method_holds_its_level_in_its_regime():
    runs = load_study("mirrors_regimes").results()
    cells = runs.groupby(["method", "rows", "signals"])
    assert within(cells.fdp, cells.fdr.mean()).all()
    powers = runs.query("signals > 0 and method != 'cauchy-bh'").groupby(["method", "rows"]).tpp.mean()
    assert powers.min() > 0.7


def test_textbook_p_values_alone_break_the_level_of_figure_1():
    cells = load_study("mirrors_moderate").results().groupby("method")
    assert list(cells.fdp.mean().index[~within(cells.fdp, 0.1)]) == ["bhq"]
    assert cells.tpp.mean().drop("cauchy-bh").min() > 0.4


def test_the_bound_on_aggregated_splits_holds_and_says_something():
    runs = aggregation_bound(load_study("mirrors_wide").results().query("splits > 1"))
    assert runs.holds.all()
    assert runs.bound.median() < 3 * runs.fdp.median()
