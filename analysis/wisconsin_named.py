"""Whether knockoffs on UVᵀ select the six variables that the paper names, by how X is prepared."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr.datasets import orthogonalised, with_products
from logitfdr.studies import Study

from .wisconsin import statistics

SIX = ["perimeter_mean", "area_mean", "area_worst", "concave_points_se", "texture_worst", "perimeter_worst"]
PREPARATIONS = ["standardised", "raw, centred", "raw"]


@cache
def prepared(preparation):
    """The expanded table, its UVᵀ and the labels."""
    table, y = lf.load_wisconsin()
    if preparation == "raw":
        products = pd.DataFrame({f"{a}:{b}": table[a] * table[b] for a, b in combinations(table, 2)})
        expanded = pd.concat([table, products], axis=1)
    else:
        expanded = with_products(table, standardise=preparation == "standardised")
    return expanded, orthogonalised(expanded), y.to_numpy()


def replicate(rng, *, preparation):
    expanded, X, y = prepared(preparation)
    W = statistics(rng, X, y, folds=5, intercept=True)
    strict = expanded.columns[lf.threshold(W, 0.05, offset=0) <= W]
    loose = expanded.columns[lf.threshold(W, 0.25, offset=0) <= W]
    products = [set(name.split(":")) for name in strict if ":" in name]
    return {
        "strict": len(strict),
        "products": len(products),
        "products_of_six": sum(pair <= set(SIX) for pair in products),
        "loose": len(loose),
        "of_six": np.sum(loose.isin(SIX)),
    }


STUDY = Study(replicate, [{"preparation": name} for name in PREPARATIONS], replications=100)
