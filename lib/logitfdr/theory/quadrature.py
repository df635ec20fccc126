"""Rules for the integrals that the theory needs."""

from functools import cache

import numpy as np
from scipy.special import ndtr

from ..checks import Floats
from ..model import Law

REACH = 7.0  # standard deviations: a Gaussian has 1e-12 of its mass beyond
_UNDERFLOW = 40  # standard deviations: the density is 0 in double precision

# The logistic function is a scale mixture of normal distribution functions. These ten terms, fitted by
# least squares, are within 1e-9 of it everywhere, and turn its Gaussian averages into closed forms.
_SLOPES, _SHARES = np.array(
    [
        (0.208999706442, 0.00011448858757),
        (0.259837076591, 0.00374985891324),
        (0.319054721878, 0.02948814355653),
        (0.391469388123, 0.10276208222334),
        (0.481707447130, 0.20769659733648),
        (0.594626806887, 0.27456999968270),
        (0.735506479930, 0.23652686989600),
        (0.911315226048, 0.11768194266215),
        (1.133739660355, 0.02600416925542),
        (1.431312902654, 0.00140584788658),
    ]
).T.copy()
_VARIANCES = _SLOPES**-2
_ROOT_2PI = float(np.sqrt(2 * np.pi))
_HEIGHTS = _SHARES / _ROOT_2PI


def per_node(values: Floats) -> Floats:
    """One value for each penalty, set against a last axis of nodes. A lone value stays a fast scalar."""
    return values[..., None] if values.ndim else values


def density(z: Floats) -> Floats:
    """The standard normal density."""
    return np.exp(-0.5 * z * z) / _ROOT_2PI


def beyond(cut: Floats, mean: Floats, sd: Floats) -> Floats:
    """P(|U| > cut) for a Gaussian U."""
    return ndtr((mean - cut) / sd) + ndtr((-mean - cut) / sd)


def logistic_normal(mean: Floats, variance: Floats) -> Floats:
    """E ρ'(T), E ρ''(T) and E ρ'''(T) for a Gaussian T, stacked. `mean` has an extra last axis of nodes."""
    slopes = (per_node(variance) + _VARIANCES) ** -0.5  # of each normal term, once T's noise has blurred it
    z = mean[..., None] * slopes[..., None, :]
    bells = np.exp(-0.5 * z * z)
    heights = _HEIGHTS * slopes
    risk = ndtr(z) @ _SHARES
    curvature = np.matvec(bells, heights)
    curvature_slope = -mean * np.matvec(bells, heights * slopes * slopes)
    return np.array([risk, curvature, curvature_slope])


@cache
def _legendre(order: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(order)
    return (nodes + 1) / 2, weights / 2


def panels(edges: Floats, order: int = 8) -> tuple[Floats, Floats]:
    """Gauss–Legendre nodes and weights between successive edges, which run along the last axis."""
    unit_nodes, unit_weights = _legendre(order)
    widths = np.diff(edges)[..., None]
    nodes = edges[..., :-1, None] + widths * unit_nodes
    weights = widths * unit_weights
    shape = (*edges.shape[:-1], -1)
    return nodes.reshape(shape), weights.reshape(shape)


def joined(shared: Floats, own: Floats) -> Floats:
    """Each row of `own`, with the same `shared` values put before it."""
    repeated = np.broadcast_to(shared, (*own.shape[:-1], shared.size))
    return np.concatenate([repeated, own], axis=-1)


def normal_tail(start: float | Floats, pieces: int = 4) -> tuple[Floats, Floats]:
    """Nodes and weights for the standard normal law above `start`, along a new last axis."""
    start = np.clip(start, -REACH, _UNDERFLOW)
    end = np.sqrt(np.maximum(start, 0) ** 2 + REACH**2)  # far out, the density falls faster
    z, width = panels(np.linspace(start, end, pieces + 1, axis=-1))
    return z, width * density(z)


def point_masses(law: Law, kinks: Floats) -> Law:
    """The law as point masses, for integrands that bend where |B| is a kink or is near zero.

    Kinks run along the last axis, and any other axes carry over to the result.
    """
    is_point = law.sds == 0
    if is_point.all():
        return law
    means = law.means[~is_point]
    sds = law.sds[~is_point]
    weights = law.weights[~is_point]

    top = (np.abs(means) + REACH * sds).max()
    towards_zero = np.append(top * 0.7 ** np.arange(30), 0)  # the last panel is 3e-5 of the range
    across_components = np.linspace(means - REACH * sds, means + REACH * sds, 8).ravel()
    shared_edges = np.concatenate([towards_zero, -towards_zero, across_components])
    kinks = np.minimum(kinks, top)
    edges = joined(shared_edges, np.concatenate([kinks, -kinks], axis=-1))

    nodes, width = panels(np.sort(edges))
    mass = width * (density((nodes[..., None] - means) / sds) @ (weights / sds))
    return Law(
        means=joined(law.means[is_point], nodes),
        sds=np.zeros(1),
        weights=joined(law.weights[is_point], mass),
    )
