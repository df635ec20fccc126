"""Finds the root of system (6) with no starting point."""

from typing import NamedTuple

import numpy as np

from ..checks import Floats
from ..model import Model
from ..penalties import Penalty
from .system import equations, first_guess, penalty_scales, tails, zero_fit

TOLERANCE = 1e-8
_BATCH = 40  # neighbouring penalties share a quadrature rule


class Root(NamedTuple):
    """The unknowns and the fit's moments, with penalties along the last axis, and the largest residual."""

    unknowns: Floats
    moments: Floats
    residual: Floats


def newton(model: Model, lam: Floats, penalty: Penalty, start: Floats | None = None, steps: int = 14) -> Root:
    """Newton's method on the logarithms, with a limit on the length of a step."""
    law = tails(model, lam, penalty)
    unknowns = first_guess(model, law) if start is None else start
    with np.errstate(all="ignore"):  # a step too far shows in the residual
        for remaining in range(steps, -1, -1):
            residuals, jacobian, moments = equations(model, law, unknowns)
            size = np.abs(residuals).max(axis=-1)
            if not remaining or not np.fmax.reduce(size, axis=None) > TOLERANCE:
                break
            try:
                step = np.linalg.solve(jacobian, residuals[..., None])[..., 0].T
            except np.linalg.LinAlgError:
                break
            unknowns = unknowns - step / np.maximum(np.abs(step).max(axis=0) / 1.5, 1)
    return Root(unknowns, moments, size)


def descend(model: Model, lam: Floats, penalty: Penalty) -> Root:
    """Follow the solution down from a penalty that selects almost nothing."""
    unknowns = zero_fit(model)
    noise, top = penalty_scales(model)
    floor = 1e-6 * noise  # lets a logarithmic scale end at λ = 0
    goal = np.log(lam + floor)
    here = max(np.log(top if penalty.name == "lasso" else 100 * top * (1 + top)), goal)
    stride, slope = 0.5, 0 * unknowns
    for _ in range(200):
        there = max(here - stride, goal)
        guess = unknowns + slope * (here - there)
        root = newton(model, lam if there == goal else np.exp(there) - floor, penalty, guess, steps=8)
        if not root.residual <= TOLERANCE:
            stride /= 3
            if stride < 1e-4:
                break
        elif there == goal:
            return root
        else:
            slope = (root.unknowns - unknowns) / (here - there)
            here, unknowns, stride = there, root.unknowns, min(1.6 * stride, 2)
    return root._replace(residual=np.array(np.inf))


def find_root(model: Model, lam: Floats, penalty: Penalty) -> Root:
    """The root at one penalty. Its residual is infinite if none was found."""
    root = newton(model, lam, penalty)
    return root if root.residual <= TOLERANCE else descend(model, lam, penalty)


def find_roots(model: Model, lams: Floats, penalty: Penalty) -> Root:
    """The roots at increasing penalties: every eighth first, and the others from between those."""
    if len(lams) > _BATCH:
        known = np.linspace(0, len(lams) - 1, len(lams) // 8).astype(int)
        coarse = find_roots(model, lams[known], penalty).unknowns
        start = np.array([np.interp(lams, lams[known], row) for row in coarse])
    else:
        start = np.repeat(zero_fit(model)[:, None], len(lams), axis=1)
    batches = [slice(first, first + _BATCH) for first in range(0, len(lams), _BATCH)]
    parts = [newton(model, lams[batch], penalty, start[:, batch]) for batch in batches]
    roots = Root(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))
    for k in np.flatnonzero(~(roots.residual <= TOLERANCE))[::-1]:
        root = newton(model, lams[k], penalty, roots.unknowns[:, min(k + 1, len(lams) - 1)])
        if not root.residual <= TOLERANCE:
            root = descend(model, lams[k], penalty)
        roots.unknowns[:, k], roots.moments[:, k], roots.residual[k] = root
        if np.isinf(root.residual):  # smaller penalties have no solution either
            roots.residual[:k] = np.inf
            break
    return roots
