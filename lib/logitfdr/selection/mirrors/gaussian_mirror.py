"""The Gaussian mirror, which splits a column by adding and subtracting noise, where ds splits the rows."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ... import logistic
from ...checks import Floats, Mask, NoSolutionError
from ...fitting.mle import MLE, maximise
from ...linalg import cholesky, inverse, invert_factor, products, squares
from ...preparing import inputs
from ...preparing.data import Data
from ...seeds import Seed, generator
from ..evidence import Evidence, from_signs, rounds
from ..p_values.likelihood import WITHOUT_MLE, full_mle
from .statistics import mirror_statistic

_BATCH = 128  # columns whose fits run together


def gm(data: Data, fdr: float, rng: Seed, *, offset: float = 1) -> Evidence:
    """The Gaussian mirror: for each j, the MLE with Xⱼ + cZ and Xⱼ − cZ in place of Xⱼ."""
    rows, features = data.X.shape
    noise = generator(rng, "mirrors").standard_normal((features, rows), dtype=np.float32)
    return from_signs(mirror_statistics(data, noise), fdr, offset, "Gaussian mirror statistics from the MLE")


def mirror_statistics(data: Data, noise: Floats) -> Floats:
    """Mⱼ = b₊b₋(τⱼ² + cⱼ²), with row j of `noise` as the column Z.

    The two mirrored columns span the same model as Xⱼ and Z. If those get coefficients b and d, then
    b₊ and b₋ are (b ± d/c)/2. So each fit is the full MLE with one more column.
    """
    fit = full_mle(data)
    rows, features = data.X.shape
    root = invert_factor(fit.factor)
    design = fit.design.astype(np.float32)
    white = design @ root.T.astype(np.float32)  # on these columns the full MLE's Hessian is the identity
    gram_inverse = inverse(fit.gram_factor)
    statistic = np.empty(features)
    for batch in rounds(math.ceil(features / _BATCH), "batch"):
        own = np.arange(batch * _BATCH, min((batch + 1) * _BATCH, features))
        in_design = own + 1  # after the intercept
        Z = noise[own]
        tau = fit.tau[own]

        # c is the length of Xⱼ over that of Z, both after least squares on the other columns.
        overlap = (Z @ design).astype(float)
        slopes = overlap @ gram_inverse
        unexplained = squares(Z.T) - products(overlap.T, slopes.T)
        along_own = slopes[np.arange(len(own)), in_design] * tau  # the part of Z that only Xⱼ explains
        c2 = tau**2 / (unexplained + along_own**2)

        moves, d, converged = _add_columns(fit, white, data.y, Z)
        b = fit.coef[own] + products(moves.T, root[:, in_design])
        for k in np.flatnonzero(~converged):
            coef = _refit(fit, Z[k], data.y)
            b[k] = coef[in_design[k]]
            d[k] = coef[-1]
        product = (b**2 - d**2 / c2) / 4  # b₊b₋
        statistic[own] = product * (tau**2 / rows + c2)
    return statistic


def _refit(fit: MLE, column: Floats, y: Floats) -> Floats:
    try:
        return maximise(np.column_stack([fit.design, column]), y)[0]
    except NoSolutionError:
        raise NoSolutionError(f"With one more column the MLE does not exist. {WITHOUT_MLE}") from None


def _add_columns(fit: MLE, white: Floats, y: Floats, Z: Floats) -> tuple[Floats, Floats, Mask]:
    """Refit with each row of Z added in turn, all at once, by Newton steps with the full MLE's Hessian.

    Returns the changes of the whitened coefficients, the new columns' coefficients, and which converged.
    """
    # Each Hessian is the identity with a border, so its Schur complement solves a step.
    weighted = Z * logistic.curvature(fit.log_odds).astype(np.float32)
    border = weighted @ white
    complement = products(weighted.T, Z.T) - squares(border.T)
    # The risk is (1 + tanh(t/2))/2, and NumPy's tanh in single precision is far faster than `expit`.
    half_log_odds = (fit.log_odds / 2).astype(np.float32)
    first_tanh = np.tanh(half_log_odds)
    first_score = Z @ logistic.residuals(fit.log_odds, y).astype(np.float32)

    moves = np.zeros_like(border)
    d = np.zeros_like(complement)
    score = np.zeros_like(border)
    own_score = first_score
    with np.errstate(all="ignore"):  # a fit that diverges is made again on its own
        for _ in range(40):
            own_step = (own_score - products(border.T, score.T)) / complement
            step = score - own_step[:, None] * border
            moves += step
            d += own_step
            decrement = squares(step.T) + own_step**2 * complement
            converged = decrement < 1e-8  # a ten-thousandth of a standard error
            if converged.all():
                break
            moved = half_log_odds + (moves / 2) @ white.T + d[:, None] / 2 * Z
            residual_changes = (first_tanh - np.tanh(moved)) / 2
            score = residual_changes @ white
            own_score = first_score + products(residual_changes.T, Z.T)
    return moves, d.astype(float), converged


def linear_gaussian_mirror(
    X: ArrayLike, y: ArrayLike, mirror: str = "product", *, rng: Seed = None
) -> Floats:
    """Mirror statistics for a linear model with an intercept, in one shot.

    One draw of noise with the covariance of the least-squares estimate, added and subtracted, makes two
    independent estimates. Pass the result to `threshold`.

    Examples
    --------
    >>> random = np.random.default_rng(0)
    >>> X = random.normal(size=(200, 10))
    >>> int(linear_gaussian_mirror(X, X[:, 3] + random.normal(size=200), rng=0).argmax())
    3
    """
    X, _, _ = inputs.standardise(inputs.matrix("X", X))
    rows, features = X.shape
    outcome = inputs.matrix("y", np.reshape(y, (-1, 1)))[:, 0]
    if len(outcome) != rows or rows < features + 2:
        raise ValueError(
            "y must have one value for each row of X, and X at least two more rows than columns."
        )
    try:
        root = invert_factor(cholesky(X.T @ X))
    except np.linalg.LinAlgError:
        raise ValueError("The columns of X are constant or linearly dependent.") from None
    coef = root.T @ (root @ (outcome @ X))
    sigma = np.std(outcome - X @ coef, ddof=features + 1)
    noise = sigma * generator(rng, "mirrors").standard_normal(features) @ root
    tau = squares(root) ** -0.5
    return mirror_statistic(tau * (coef + noise), tau * (coef - noise), mirror)
