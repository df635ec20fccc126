"""Makes one row of the several rows of a subject."""

from typing import Any

import numpy as np

from ..checks import Floats, Indices
from ..words import listed


def number_subjects(subjects: Any, y: Floats) -> Indices:
    """Each row's subject, numbered from 0. Raises unless every subject has one outcome."""
    import pandas as pd

    if np.shape(subjects) not in ((len(y),), (len(y), 1)):
        raise ValueError(f"subjects must name a column of X, or have a label for each of its {len(y)} rows.")
    numbers, labels = pd.factorize(np.asarray(subjects, dtype=object).ravel())
    if (numbers < 0).any():
        raise ValueError(f"subjects has no label in row {np.argmax(numbers < 0) + 1}.")
    share_of_cases = np.bincount(numbers, y) / np.bincount(numbers)
    mixed = (share_of_cases > 0) & (share_of_cases < 1)
    if mixed.any():
        raise ValueError(
            f"The outcome differs between the rows of one subject, for {listed(labels[mixed], 5)}. Paired, "
            "matched and longitudinal outcomes are not covered: keep one row of each subject, such as the "
            "first, or use conditional logistic regression or a mixed model."
        )
    return numbers


def subject_means(values: Floats, numbers: Indices) -> Floats:
    """Each subject's mean of the values that are present, or NaN where none is.

    Examples
    --------
    >>> subject_means(np.array([[1.0], [3], [np.nan], [7]]), np.array([0, 0, 1, 1]))
    array([[2.],
           [7.]])
    """
    order = np.argsort(numbers, kind="stable")
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    ordered = values[order]
    present = ~np.isnan(ordered)
    sums = np.add.reduceat(np.where(present, ordered, 0), starts)
    counts = np.add.reduceat(present.astype(np.int32), starts)
    return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)
