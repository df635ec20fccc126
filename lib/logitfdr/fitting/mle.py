"""The unpenalised logistic fit, returned only with a proof that it exists."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .. import logistic
from ..checks import Floats, NoSolutionError
from ..linalg import cholesky, invert_factor, solve, squares
from ..preparing import inputs
from ..results import Result

SEPARABLE = "The MLE does not exist: a combination of the unpenalised columns separates the two classes."
DEPENDENT = "The MLE is not unique: the unpenalised columns are constant or linearly dependent."
_MOST_HESSIANS = 100  # a fit that exists takes about ten


@dataclass(frozen=True, repr=False, eq=False)
class MLE(Result):
    """A maximum likelihood fit.

    Attributes
    ----------
    coef, intercept
        The estimates, on the columns as given.
    se
        The classical standard errors, which are too small unless n is far above p.
    tau
        For each column, the length of its residual on the others: [(XᵀX)⁻¹]ⱼⱼ^(−1/2).
    log_odds
        The fitted log odds of each row.
    design, factor, gram_factor
        The standardised columns, after the intercept's, and Cholesky factors of their Hessian and XᵀX.
    """

    coef: Floats
    se: Floats
    intercept: float
    tau: Floats = field(repr=False)
    log_odds: Floats = field(repr=False)
    design: Floats = field(repr=False)
    factor: Floats = field(repr=False)
    gram_factor: Floats = field(repr=False)


def mle(X: ArrayLike, y: ArrayLike, intercept: bool = True) -> MLE:
    """Fit a logistic regression by maximum likelihood.

    Raises
    ------
    NoSolutionError
        If the classes can be separated, even with ties, or the columns are linearly dependent.

    Examples
    --------
    The odds are 1 to 2 in one group and 2 to 1 in the other, so the odds ratio is 4:

    >>> fit = mle([[0], [0], [0], [1], [1], [1]], [0, 0, 1, 0, 1, 1])
    >>> np.exp(fit.coef).round(6)
    array([4.])
    """
    X, y = inputs.data(X, y)
    rows, features = X.shape
    if features + intercept >= rows:
        raise NoSolutionError(f"The MLE does not exist with {features} columns and only {rows} rows.")
    design, means, scales = inputs.standardise(X, intercept)
    if intercept:
        design = np.column_stack([np.ones(rows), design])
    coef, factor, gram_factor = maximise(design, y)
    slopes = coef[-features:] / scales
    return MLE(
        coef=slopes,
        se=np.sqrt(squares(invert_factor(factor))[-features:]) / scales,
        intercept=float(coef[0] - means @ slopes) if intercept else 0.0,
        tau=scales / np.sqrt(squares(invert_factor(gram_factor))[-features:]),
        log_odds=design @ coef,
        design=design,
        factor=factor,
        gram_factor=gram_factor,
    )


def maximise(design: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Newton's method on scaled columns: the coefficients, and factors of the Hessian and the Gram matrix.

    A Newton step d turns the residuals e into e − W·X·d, which is orthogonal to every column. If the step
    moves no log odds by as much as 1, those keep the signs of the labels, and then no hyperplane separates
    the classes (Stiemke's lemma). So a short step from a well-conditioned Hessian proves existence.
    """
    gram_factor = _factor(design.T @ design, np.sqrt(len(y)), DEPENDENT)
    factor: Floats = gram_factor / 2  # the curvature is 1/4 where the log odds are 0
    coef = np.zeros(design.shape[1])
    cheap_steps = 1 + len(coef) // 20  # they cost about as much as one Hessian
    for _ in range(_MOST_HESSIANS):
        log_odds = _improve(design, y, coef, factor, cheap_steps)
        margins = (2 * y - 1) * log_odds
        if (margins > 0).all():
            break
        weighted = design * np.sqrt(logistic.curvature(log_odds))[:, None]
        factor = _factor(weighted.T @ weighted, np.diag(gram_factor), SEPARABLE)
        score = logistic.residuals(log_odds, y) @ design
        step = solve(factor, score)
        if np.abs(design @ step).max() < 1e-5:  # the error after this step is about its square
            return coef + step, factor, gram_factor
    raise NoSolutionError(SEPARABLE)


def _improve(design: Floats, y: Floats, coef: Floats, factor: Floats, steps: int) -> Floats:
    """Move `coef` by conjugate gradients, which cost far less than a new Hessian. Returns its log odds."""
    log_odds = design @ coef
    loss = logistic.log_loss(log_odds, y).sum()
    direction = np.zeros_like(coef)
    last_score = np.zeros_like(coef)
    last_decrement = 1.0
    for _ in range(steps):
        score = logistic.residuals(log_odds, y) @ design
        newton = solve(factor, score)
        decrement = float(newton @ score)
        if decrement < 1e-18:
            break
        momentum = max(decrement - float(newton @ last_score), 0) / last_decrement  # Polak and Ribière's
        direction = newton + momentum * direction
        last_score = score
        last_decrement = decrement

        # Newton's length along that direction, halved until the loss does not rise.
        shift = design @ direction
        curvature = float(shift**2 @ logistic.curvature(log_odds))
        length = score @ direction / max(curvature, 1e-100)
        trial = logistic.log_loss(log_odds + length * shift, y).sum()
        while trial > loss * (1 + 1e-12):
            length /= 2
            trial = logistic.log_loss(log_odds + length * shift, y).sum()
        coef += length * direction
        log_odds = log_odds + length * shift
        loss = trial
    return log_odds


def _factor(symmetric: Floats, scale: Floats, failure: str) -> Floats:
    """The Cholesky factor, unless one of its pivots is lost beside `scale`."""
    try:
        factor = cholesky(symmetric)
    except np.linalg.LinAlgError:
        raise NoSolutionError(failure) from None
    if (np.diag(factor) < 1e-5 * scale).any():
        raise NoSolutionError(failure)
    return factor
