"""The scoreboard's matrices, and the signals that are planted in them."""

from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri
from scipy.stats import poisson
from sklearn.datasets import load_breast_cancer, load_digits


def standardise(X):
    X = np.asarray(X, float)
    X = X[:, X.std(axis=0) > 0]
    return (X - X.mean(axis=0)) / X.std(axis=0)


def chain(rng, rows, features, correlation):
    """Gaussian columns whose correlation is correlation^|i − j|."""
    columns = rng.normal(size=(features, rows))
    for j in range(1, features):
        columns[j] = correlation * columns[j - 1] + np.sqrt(1 - correlation**2) * columns[j]
    return columns.T


def products(X):
    first, second = np.triu_indices(X.shape[1], 1)
    return np.hstack([X, X[:, first] * X[:, second]])


def genotypes(rng, rows, features):
    """Allele counts from two haplotypes in linkage, with frequencies from 2% to 50%."""
    cuts = ndtri(np.geomspace(0.02, 0.5, features)[rng.permutation(features)])
    return sum(chain(rng, rows, features, 0.9) < cuts for _ in range(2))


def counts(rng, rows, features):
    """Overdispersed counts, mostly zero, that share each row's sequencing depth."""
    abundance = rng.normal(-0.5, 1, features)
    variation = chain(rng, rows, features, 0.5)
    depth = rng.normal(0, 0.5, (rows, 1))
    return poisson.ppf(rng.random((rows, features)), np.exp(abundance + variation + depth))


def binary(rng, rows, features):
    """Correlated indicators, with frequencies from 1% to 50%."""
    uniform = ndtr(chain(rng, rows, features, 0.7))
    return uniform < rng.permutation(np.geomspace(0.01, 0.5, features))


def blocks(rng, rows, features):
    """Blocks of ten columns with correlation 0.9."""
    shared = np.repeat(rng.normal(size=(rows, features // 10)), 10, axis=1)
    return 3 * shared + rng.normal(size=(rows, features))


def factors(rng, rows, features):
    """Five common factors, which carry about two thirds of the variance."""
    return rng.normal(size=(rows, 5)) @ rng.normal(0, 0.7, (5, features)) + rng.normal(size=(rows, features))


# Each matrix's recipe, and its usual number of signals.
MATRICES = {
    "chain": (lambda rng: chain(rng, 1000, 300, 0.5), 30),
    "wide chain": (lambda rng: chain(rng, 600, 1000, 0.3), 20),
    "very wide": (lambda rng: chain(rng, 150, 2000, 0.5), 4),
    "blocks": (lambda rng: blocks(rng, 500, 100), 8),
    "factors": (lambda rng: factors(rng, 300, 400), 8),
    "skewed": (lambda rng: np.exp(chain(rng, 400, 100, 0.6)), 10),
    "counts": (lambda rng: counts(rng, 400, 120), 10),
    "binary": (lambda rng: binary(rng, 500, 100), 10),
    "genotypes": (lambda rng: genotypes(rng, 600, 200), 10),
    "pixels": (lambda rng: load_digits().data[:600], 10),
    "Wisconsin": (lambda rng: load_breast_cancer().data, 6),
    "products": (lambda rng: products(standardise(load_breast_cancer().data)), 15),
}

TRUTHS = {
    "usual": "Usual",
    "none": "No signal",
    "weak": "Weak, $\\kappa^2 = 1.5$",
    "rare": "10% cases",
    "three": "Three signals",
    "Gaussian": "Gaussian effects",
    "dense": "Four times the signals",
    "clustered": "Signals among near neighbours",
    "fixed": "The same signals each time",
}


@cache
def matrix(name):
    """A matrix with standardised columns, the same in every replication."""
    recipe, _ = MATRICES[name]
    return standardise(recipe(generator_of(name)))


def generator_of(name):
    """The random stream that belongs to a matrix."""
    return np.random.default_rng(list(name.encode()))


def plant(rng, name, truth="usual"):
    """A matrix, labels, and the true coefficients.

    Usually the effects are equal, with random places and signs, and the log odds have mean −1 and standard
    deviation 3. Every other truth changes one thing.
    """
    X = matrix(name)
    _, signals = MATRICES[name]
    features = X.shape[1]
    signals = {"none": 0, "three": 3, "dense": min(features // 2, 4 * signals)}.get(truth, signals)
    chooser = generator_of(name) if truth == "fixed" else rng
    places = chooser.choice(features, signals, replace=False)
    effects = chooser.normal(size=signals) if truth == "Gaussian" else chooser.choice([-1.0, 1.0], signals)
    if truth == "clustered":  # half of one column's nearest neighbours, all pulling the same way
        likeness = X.T @ X[:, places[0]]
        places = rng.choice(np.argsort(-np.abs(likeness))[: 2 * signals], signals, replace=False)
        effects = np.sign(likeness[places])
    coef = np.zeros(features)
    coef[places] = effects
    if signals:
        spread = np.sqrt(1.5) if truth == "weak" else 3
        coef *= spread / np.std(X @ coef)
    log_odds = X @ coef
    intercept = -1
    if truth == "rare":
        intercept = brentq(lambda shift: expit(log_odds + shift).mean() - 0.1, -50, 50)
    return X, (rng.logistic(size=len(X)) < log_odds + intercept).astype(int), coef
