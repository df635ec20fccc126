"""Variables that are hard to tell apart, and so are discovered together."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..checks import Floats, Indices, Mask

MOST_CLUSTERED = 10_000
CORRELATION = 0.5


def cluster(Z: Floats) -> Indices:
    """Labels for standardised columns, by average linkage on their absolute correlations.

    Clusters merge while the mean absolute correlation between them is at least 0.5, so it is within each.

    Examples
    --------
    >>> cluster(np.array([[1.0, -1, 1], [1, -1, -1], [-1, 1, 1], [-1, 1, -1]]))
    array([0, 0, 1])
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    rows, features = Z.shape
    if features > MOST_CLUSTERED:
        raise ValueError(f"groups='auto' can cluster {MOST_CLUSTERED:,} columns, not {features:,}.")
    if features < 2:
        return np.arange(features)
    distances, end = np.empty(features * (features - 1) // 2), 0
    for start in range(0, features, 500):  # in blocks, so that the square matrix is never held
        for i, row in enumerate(np.abs(Z[:, start : start + 500].T @ Z[:, start:]) / rows):
            distances[end : (end := end + len(row) - i - 1)] = np.maximum(1 - row[i + 1 :], 0)
    return in_order(fcluster(linkage(distances, "average"), 1 - CORRELATION, "distance"))


def best_pair(Z: Floats, j: int, allowed: Mask) -> tuple[float, list[int]]:
    """The two allowed columns that together best explain column j, among its nearest, and their R².

    Examples
    --------
    >>> a, b, c = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])
    >>> share, pair = best_pair(np.column_stack([(a + b) / 2**0.5, a, c, b]), 0, np.arange(4) > 0)
    >>> round(share, 6), sorted(pair)
    (1.0, [1, 3])
    """
    likeness = Z[:, j] @ Z / len(Z)
    near = np.argsort(np.where(allowed, -np.abs(likeness), 1))[: min(12, allowed.sum())]
    if len(near) < 2 or abs(likeness[near[0]]) < 0.3:
        return 0.0, []
    r, between = likeness[near], Z[:, near].T @ Z[:, near] / len(Z)
    shares = np.triu(r**2 + (r[:, None] - between * r) ** 2 / np.maximum(1 - between**2, 1e-9), 1)
    return min(float(shares.max()), 1), near[list(divmod(shares.argmax(), len(near)))].tolist()


def given(groups: Any, names: list[Any]) -> list[Any]:
    """A label for each variable, from a list of them or a mapping from labels to names. None stands alone."""
    if isinstance(groups, Mapping):
        labels: dict[Any, Any] = {}
        known = set(names)
        for label, members in groups.items():
            for member in members if np.ndim(members) or isinstance(members, set) else [members]:
                if member not in known:
                    raise ValueError(f"Group {label!r} has {member!r}, which is no column of X.")
                if labels.setdefault(member, label) != label:
                    raise ValueError(f"Column {member!r} is in two groups, {labels[member]!r} and {label!r}.")
        return [labels.get(name) for name in names]
    if hasattr(groups, "loc") and set(groups.index) == set(names):  # a Series goes by name, not position
        groups = groups.loc[names]
    listed = np.asarray(groups, dtype=object)
    if listed.shape != (len(names),) or any(np.ndim(label) for label in listed):
        raise ValueError(
            f"groups must be 'auto', a label for each of X's {len(names):,} columns, "
            "or a dict from labels to lists of columns."
        )
    return [None if str(label) in ("nan", "<NA>") else label for label in listed]


def in_order(labels: Any) -> Indices:
    """Labels renumbered from 0 in their order of appearance. Each None gets a number of its own."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(object() if one is None else one, len(numbers)) for one in labels])
