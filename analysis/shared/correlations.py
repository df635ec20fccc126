"""The designs on which the theory of correlated columns is tried, each as a `Model`."""

from functools import cache

import numpy as np
from scipy.linalg import block_diag

import logitfdr as lf

from .matrices import genotypes, standardise

BLOCK = 10  # columns
FACTORS = 5
POOL = 20_000  # simulated people, from whom each genotype study samples its rows
WISCONSIN_SIGNALS = 6


def blocks(features, correlation):
    """Blocks of ten columns, with the same correlation between any two in a block."""
    block = np.arange(features) // BLOCK
    matrix = np.where(block[:, None] == block, correlation, 0.0)
    np.fill_diagonal(matrix, 1)
    return matrix


def factors(features, share):
    """Five common factors with random loadings, which carry this share of each column's variance."""
    loadings = np.random.default_rng(0).normal(size=(features, FACTORS))
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    return share * loadings @ loadings.T + (1 - share) * np.eye(features)


@cache
def real_rows(design, features):
    """Standardised rows that are not Gaussian: the Wisconsin table, or a pool of simulated genotypes."""
    if design == "Wisconsin":
        return standardise(lf.load_wisconsin()[0])
    return standardise(genotypes(np.random.default_rng(0), POOL, features))


@cache
def model_of(design, correlation, delta, sparsity, kappa2, signal, features):
    """The model of a setting of the study `correlated`."""
    places = None
    match design:
        case "chain":
            matrix = correlation
        case "blocks":
            matrix = blocks(features, correlation)
        case "factors":
            matrix = factors(features, correlation)
        case "null blocks":
            signals = round(sparsity * features)
            matrix = block_diag(np.eye(signals), blocks(features - signals, correlation))
            places = range(signals)
        case _:
            matrix = np.corrcoef(real_rows(design, features), rowvar=False)
    return lf.Model(delta, sparsity, kappa2, signal, correlation=matrix, places=places)


def draw(rng, model, design, features, gaussian):
    """Gaussian rows with the model's correlations, or else the design's own rows."""
    if gaussian:
        return model.draw(features, rng=rng)
    pool = real_rows(design, features)
    X = pool[rng.choice(len(pool), round(model.delta * features), replace=False)] / np.sqrt(features)
    coef = model.draw_coef(features, rng)
    y = rng.logistic(size=len(X)) < X @ coef
    return X, y.astype(float), coef
