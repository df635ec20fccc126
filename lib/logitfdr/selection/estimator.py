"""`select` as a scikit-learn feature selector."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..checks import Mask
from .select import select


class FDRSelector(SelectorMixin, BaseEstimator):
    """Keep the features that `select` discovers for a binary outcome.

    Parameters
    ----------
    fdr, method, groups
        As for `select`.
    random_state : int, RandomState or Generator, optional
        `select`'s `rng`.

    Attributes
    ----------
    selection_ : Selection
        The evidence, and the ranked table.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, coef = Model(delta=5, sparsity=0.04, kappa2=9, signal="two-point").draw(100, rng=0)
    >>> bool(FDRSelector(fdr=0.1).fit(X, y).get_support()[coef != 0].all())
    True
    """

    def __init__(
        self, fdr: float = 0.1, method: str = "auto", random_state: Any = None, groups: Any = None
    ) -> None:
        self.fdr = fdr
        self.method = method
        self.random_state = random_state
        self.groups = groups

    def fit(self, X: ArrayLike, y: ArrayLike) -> FDRSelector:
        """Select among the columns of X. A DataFrame may have categories and missing values."""
        frame = hasattr(X, "iloc")
        checked, y = validate_data(
            self,
            X.astype(object) if frame and not all(kind.kind in "biuf" for kind in X.dtypes) else X,  # type: ignore[union-attr]
            y,
            dtype=None if frame else "numeric",
            ensure_all_finite=False if frame else "allow-nan",
            ensure_min_samples=2,
        )
        check_classification_targets(y)
        rng = self.random_state
        if isinstance(rng, np.random.RandomState):
            rng = check_random_state(rng).randint(2**31)
        self.selection_ = select(
            X if frame else checked, y, self.fdr, self.method, None, self.groups, rng=rng
        )
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.selection_.selected

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.classifier_tags = ClassifierTags(multi_class=False)  # how scikit-learn learns that y is binary
        return tags
