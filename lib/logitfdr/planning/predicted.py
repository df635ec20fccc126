"""The theory that predicts each method's power on independent columns, and where it stops being reliable."""

import pkgutil
from dataclasses import replace
from functools import lru_cache

from .. import checks, methods
from ..effect_sizes import auc_of
from ..methods import Method
from ..model import Model
from ..theory.tradeoff import power
from .columns import Columns
from .finite import coefficient_difference_power
from .goal import Outline
from .posterior_power import posterior_power

# Beyond these, the theory was out by more than 0.05 in simulations.
FEWEST_IN_A_CLASS = 30
HIGHEST_AUC = 0.98

# The paper's own calculation. It can be planned for, but not run: nobody knows its penalty.
LASSO = Method(
    name="lasso",
    title="a lasso whose penalty is set to that false discovery proportion",
    function="",
    statistic="lasso coefficient",
    assumes="the penalty that gives the false discovery proportion is known",
    predicted_by="predicted:lasso_power",
)


def find_method(name: str) -> Method:
    """The record of a method of `select`, or of the lasso."""
    checks.choice("method", name, ["auto", *methods.METHODS, LASSO.name])
    return LASSO if name == LASSO.name else methods.find(name)


def lasso_power(model: Model, features: int, fdr: float) -> float:
    """The lasso's limit where its FDP is the level, for any number of features."""
    return power(model, fdr, "lasso")


@lru_cache(maxsize=4096)
def predicted_power(method: Method, outline: Outline) -> float:
    """By the method's own theory or, for a simulation to start from, by that of a method like it."""
    if method.predicted_by:
        predict = pkgutil.resolve_name(f"{__package__}.{method.predicted_by}")
        return float(predict(outline.model, outline.features, outline.fdr))
    if method.offset_cost:
        return coefficient_difference_power(outline.model, outline.features, outline.fdr / method.offset_cost)
    return posterior_power(outline.model, outline.features, outline.fdr)


def correlated_lasso_power(columns: Columns, outline: Outline) -> float:
    """The lasso's limit on correlated columns."""
    model = replace(outline.model, correlation=columns.correlation)  # type: ignore[arg-type]
    return lasso_power(model, outline.features, outline.fdr)


def is_beyond_theory(outline: Outline) -> bool:
    """Whether a class is so small, or the classes so nearly separable, that the limits may mislead."""
    return outline.n * outline.rarer_share < FEWEST_IN_A_CLASS or auc_of(outline.model) > HIGHEST_AUC
