"""The Gaussian mirror, which splits a column by adding and subtracting noise, where ds splits the rows."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ...checks import Floats, NoSolutionError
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
    noise = generator(rng, "mirrors").standard_normal(data.X.shape[::-1], dtype=np.float32)
    return from_signs(mirror_statistics(data, noise), fdr, offset, "Gaussian mirror statistics from the MLE")


def mirror_statistics(data: Data, noise: Floats) -> Floats:
    """Mⱼ = b₊b₋(τⱼ² + cⱼ²), with row j of `noise` as the column Z.

    The two mirrored columns span the same model as Xⱼ and Z. If those get coefficients b and d, then
    b₊ and b₋ are (b ± d/c)/2. So each fit is the full MLE with one more column.
    """
    fit, (rows, features) = full_mle(data), data.X.shape
    root, design = invert_factor(fit.factor), fit.design.astype(np.float32)
    white = design @ root.T.astype(np.float32)  # on these columns the full MLE's Hessian is the identity
    gram_inverse = inverse(fit.gram_factor)
    statistic = np.empty(features)
    for batch in rounds(-(-features // _BATCH), "batch"):
        own = np.arange(batch * _BATCH, min((batch + 1) * _BATCH, features))
        Z, tau = noise[own], fit.tau[own]
        overlap = (Z @ design).astype(float)
        slopes = overlap @ gram_inverse
        along = slopes[np.arange(len(own)), own + 1] * tau  # the part of Z that only Xⱼ explains
        c2 = tau**2 / (squares(Z.T) - products(overlap.T, slopes.T) + along**2)
        moves, d, settled = _add_columns(fit, white, data.y, Z)
        b = fit.coef[own] + products(moves.T, root[:, own + 1])
        for k in np.flatnonzero(~settled):
            try:
                b[k], d[k] = maximise(np.column_stack([fit.design, Z[k]]), data.y)[0][[own[k] + 1, -1]]
            except NoSolutionError:
                raise NoSolutionError(f"With one more column the MLE does not exist. {WITHOUT_MLE}") from None
        statistic[own] = (b**2 - d**2 / c2) / 4 * (tau**2 / rows + c2)
    return statistic


def _add_columns(fit: MLE, white: Floats, y: Floats, Z: Floats) -> tuple[Floats, Floats, np.ndarray]:
    """Refit with each row of Z added in turn, all at once, by Newton steps with the full MLE's Hessian.

    Returns the changes of the whitened coefficients, the new columns' coefficients, and which converged.
    """
    half, risk = (fit.log_odds / 2).astype(np.float32), expit(fit.log_odds)
    centre, weighted = np.tanh(half), Z * (risk * (1 - risk)).astype(np.float32)
    border = weighted @ white
    pivot = products(weighted.T, Z.T) - squares(border.T)
    first_score = Z @ (y - risk).astype(np.float32)
    moves, d = np.zeros_like(border), np.zeros_like(pivot)
    score, own_score = np.zeros_like(border), first_score
    with np.errstate(all="ignore"):  # a fit that diverges is not settled, and is made again on its own
        for _ in range(40):
            own_step = (own_score - products(border.T, score.T)) / pivot
            step = score - own_step[:, None] * border
            moves, d = moves + step, d + own_step
            settled = squares(step.T) + own_step**2 * pivot < 1e-8  # a ten-thousandth of a standard error
            if settled.all():
                break
            change = (centre - np.tanh(half + (moves / 2) @ white.T + d[:, None] / 2 * Z)) / 2
            score, own_score = change @ white, first_score + products(change.T, Z.T)
    return moves, d.astype(float), settled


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
    X = inputs.standardise(inputs.matrix("X", X))[0]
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
    spread = np.std(outcome - X @ coef, ddof=features + 1)
    noise = spread * generator(rng, "mirrors").standard_normal(features) @ root
    tau = squares(root) ** -0.5
    return mirror_statistic(tau * (coef + noise), tau * (coef - noise), mirror)
