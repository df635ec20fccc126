"""A stand-in for a panel of proteins, whose levels rise and fall together."""

import numpy as np


def factor_correlation(features):
    """Three common factors, which carry about half of the variance."""
    loadings = np.random.default_rng(0).normal(0, [0.8, 0.5, 0.4], (features, 3))
    covariance = loadings @ loadings.T + np.eye(features)
    deviations = np.sqrt(np.diag(covariance))
    return covariance / np.outer(deviations, deviations)


def factor_pilot(features, rows=70):
    """Rows of such a panel, the same at every call."""
    return np.random.default_rng(1).multivariate_normal(
        np.zeros(features), factor_correlation(features), rows, method="cholesky"
    )
