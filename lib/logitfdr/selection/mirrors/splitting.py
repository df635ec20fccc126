"""Methods that split the rows in two: ds, mds, their fast forms, sbh and cauchy-bh."""

from functools import cached_property

import numpy as np
from scipy.special import ndtr

from ... import checks, logistic
from ...checks import Floats, Mask, NoSolutionError
from ...fitting import debiasing
from ...fitting.mle import mle
from ...fitting.problem import Problem
from ...fitting.solver import Solver
from ...fitting.tuning import TunedLasso, stratified_folds, tune_lasso
from ...preparing.data import Data
from ...seeds import Seed, generator
from ..evidence import Evidence, from_p_values, from_signs, rounds
from ..thresholds import inclusion_threshold
from .statistics import MIRRORS, mirror_statistic


class Halves:
    """Draws pairs of normalised estimates T¹ and T² from random halves, each with half of either class.

    They come from the MLE where it exists on both halves, and from the debiased lasso otherwise. If `fast`,
    they always come from the debiased lasso, with one nodewise lasso on all rows (Table 1).
    """

    def __init__(self, data: Data, rng: Seed, fast: bool = False) -> None:
        self.data = data
        self.columns = data.columns
        self.fast = fast
        self.random = generator(rng, "splits")
        self.routes: set[str] = set()

    def split(self) -> list[Mask]:
        """Two new halves."""
        return stratified_folds(self.data.y, 2, self.random)

    def draw(self) -> tuple[Floats, Floats]:
        """The estimates from a new split."""
        split = self.split()
        pair = None if self.fast else self.from_mle(split)
        if pair is not None:
            self.routes.add("the MLE")
            return pair
        self.routes.add("the debiased lasso")
        return self._debiased(split[0]), self._debiased(split[1])

    @property
    def route(self) -> str:
        """What the estimates so far came from."""
        return " or ".join(sorted(self.routes))

    def from_mle(self, split: list[Mask]) -> tuple[Floats, Floats] | None:
        """Tⱼ = τⱼbⱼ on each half, or None unless the MLE exists on both."""
        try:
            fits = [mle(self.columns[rows], self.data.y[rows]) for rows in split]
        except NoSolutionError:
            return None
        features = self.data.X.shape[1]
        first, second = (fit.tau * fit.coef for fit in fits)
        return first[:features], second[:features]

    @cached_property
    def _tuned(self) -> TunedLasso:
        return tune_lasso(self.columns, self.data.y, weights=self.data.weights)

    @cached_property
    def _problem(self) -> Problem:
        return Problem(self.columns, self.data.y, intercept=True, weights=self.data.weights)

    @cached_property
    def _shared_directions(self) -> Floats:
        risk = logistic.risk(self._tuned.intercept + self.columns @ self._tuned.coef)
        directions = debiasing.influence(self.data.X, self.data.covariates, risk)
        return np.ascontiguousarray(directions, np.float32)

    def _debiased(self, rows: Mask) -> Floats:
        X = self.data.X
        y = self.data.y
        covariates = self.data.covariates
        solver = Solver(self._problem.restricted(rows))
        solver.advance(self._tuned.lam / np.sqrt(2), tolerance=1e-3)  # the original method's penalty
        risk = logistic.risk(solver.log_odds)
        if self.fast:
            directions = self._shared_directions[rows]
        else:
            directions = debiasing.influence(X[rows], covariates[rows], risk)
        coef = solver.coef[1 : 1 + X.shape[1]]  # between the intercept and the covariates
        fit = debiasing.debias(coef, directions, y[rows], risk)
        return fit.coef / fit.se


def ds(data: Data, fdr: float, rng: Seed, *, mirror: str = "product", offset: float = 1) -> Evidence:
    """Data splitting: mirror statistics from one split."""
    return _split_once(Halves(data, rng), fdr, mirror, offset)


def ds_fast(data: Data, fdr: float, rng: Seed, *, mirror: str = "product", offset: float = 1) -> Evidence:
    """Data splitting with the nodewise lasso of all rows: p + 2 lasso fits, not 2(p + 1)."""
    return _split_once(Halves(data, rng, fast=True), fdr, mirror, offset)


def mds(
    data: Data, fdr: float, rng: Seed, *, splits: int = 50, mirror: str = "product", offset: float = 1
) -> Evidence:
    """Multiple data splitting: the inclusion rates (4.1) of `ds` over many splits."""
    return _split_often(Halves(data, rng), fdr, splits, mirror, offset)


def mds_fast(
    data: Data, fdr: float, rng: Seed, *, splits: int = 50, mirror: str = "product", offset: float = 1
) -> Evidence:
    """Multiple data splitting with one nodewise lasso: about T + p lasso fits, not T·p."""
    return _split_often(Halves(data, rng, fast=True), fdr, splits, mirror, offset)


def sbh(data: Data, fdr: float, rng: Seed, *, by: bool = False) -> Evidence:
    """Scale-free BH (3.1): the halves' sum, over a scale pooled from their differences."""
    halves = Halves(data, rng)
    pair = halves.from_mle(halves.split())
    if pair is None:  # the debiased lasso's estimates share no scale, and BH on them loses control of the FDR
        raise NoSolutionError("sbh needs the MLE on both halves, and it does not exist. Use the method 'ds'.")
    first, second = pair
    z, p_values = scale_free(first, second)
    return from_p_values(z, p_values, fdr, by, "scale-free statistics from the MLE on two halves")


def cauchy_bh(data: Data, fdr: float, rng: Seed, *, by: bool = False) -> Evidence:
    """BH on each column's own ratio of sum to difference, which is Cauchy for a null at any scale."""
    halves = Halves(data, rng)
    first, second = halves.draw()
    ratios, p_values = cauchy_ratios(first, second)
    return from_p_values(ratios, p_values, fdr, by, f"Cauchy ratios from {halves.route} on two halves")


def scale_free(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The statistics (3.1), and their p-values."""
    pooled_variance = np.sum((first - second) ** 2) / (len(first) - 1)
    z = np.abs(first + second) / np.sqrt(pooled_variance)  # (3.1)
    return z, 2 * ndtr(-z)


def cauchy_ratios(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """|T¹ + T²| / |T¹ − T²|, and its p-values."""
    ratios = np.abs(first + second) / np.maximum(np.abs(first - second), 1e-100)
    return ratios, 2 / np.pi * np.arctan2(1, ratios)


def inclusion_rates(selections: Mask) -> Floats:
    """Each column's mean share of the selections, which have a row for each split.

    Examples
    --------
    >>> inclusion_rates(np.array([[True, True, False], [True, False, False]]))
    array([0.75, 0.25, 0.  ])
    """
    sizes = selections.sum(axis=1, keepdims=True)
    return np.mean(selections / np.maximum(sizes, 1), axis=0)  # (4.1)


def _split_once(halves: Halves, fdr: float, mirror: str, offset: float) -> Evidence:
    checks.choice("mirror", mirror, MIRRORS)
    first, second = halves.draw()
    statistic = mirror_statistic(first, second, mirror)
    return from_signs(statistic, fdr, offset, f"mirror statistics from {halves.route} on two halves")


def _split_often(halves: Halves, fdr: float, splits: int, mirror: str, offset: float) -> Evidence:
    splits = checks.count("splits", splits, 2, 10_000)
    selections = []
    for _ in rounds(splits, "split"):
        evidence = _split_once(halves, fdr, mirror, offset)
        selections.append(evidence.statistic >= evidence.threshold)
    rates = inclusion_rates(np.array(selections))
    return Evidence(
        statistic=rates,
        threshold=inclusion_threshold(rates, fdr),
        levels=None,  # since the rates themselves depend on the level
        detail=f"inclusion rates over {splits} splits, from {halves.route}",
    )
