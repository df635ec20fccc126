"""The Wisconsin breast cancer table, and the paper's way of preparing it."""

import hashlib
import io
import threading
from concurrent.futures import Future
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from . import checks
from .checks import Floats
from .compendium import DATA, replacing

WISCONSIN = DATA / "wisconsin.csv"
CHECKSUM = DATA / "wisconsin.csv.sha256"
_MEASURES = [
    "radius",
    "texture",
    "perimeter",
    "area",
    "smoothness",
    "compactness",
    "concavity",
    "concave_points",
    "symmetry",
    "fractal_dimension",
]
# The repository numbers the three summaries of each measure. We name them, as the paper does.
_NAMES = {
    f"{measure}{number}": f"{measure}_{summary}"
    for number, summary in enumerate(["mean", "se", "worst"], 1)
    for measure in _MEASURES
}


def load_wisconsin() -> tuple[pd.DataFrame, pd.Series]:
    """The 569 × 30 table of Wolberg, Street and Mangasarian, and its labels, with 1 for malignant.

    Examples
    --------
    >>> X, y = load_wisconsin()
    >>> X.shape, int(y.sum())
    ((569, 30), 212)
    """
    content = WISCONSIN.read_bytes()
    if not _matches(content):
        raise ValueError(f"{WISCONSIN} does not match its checksum. Restore it from version control.")
    table = pd.read_csv(io.BytesIO(content))
    return table.drop(columns="diagnosis"), table["diagnosis"].eq("M").astype(int).rename("malignant")


def refresh_wisconsin(out: Path | None = None, timeout: float = 30) -> None:
    """Download the table with `ucimlrepo`, check it against the checksum, and only then write `out`."""
    from ucimlrepo import fetch_ucirepo

    checks.number("timeout", timeout)
    download: Future[pd.DataFrame] = Future()

    def fetch() -> None:
        try:
            data = fetch_ucirepo(id=17).data
            download.set_result(data.features.assign(diagnosis=data.targets.iloc[:, 0]))
        except Exception as error:
            download.set_exception(error)

    # ucimlrepo has no timeout, and a daemon thread does not keep the program from ending.
    threading.Thread(target=fetch, daemon=True).start()
    try:
        table = download.result(timeout)
    except Exception as error:
        cause = str(error) or f"no answer within {timeout:g} seconds"
        raise ConnectionError(
            f"Could not download the Wisconsin table from the UCI repository ({cause}). "
            "Are you offline? The book does not need it: it uses its own copy, which is unchanged."
        ) from error
    table = table.rename(columns=_NAMES)
    content = table.to_csv(index=False, float_format="%.10g", lineterminator="\n").encode()
    if not _matches(content):
        raise ValueError(
            "The UCI repository's table differs from the one this book uses. Nothing was written."
        )
    if out is not None:
        with replacing(out) as draft:
            draft.write_bytes(content)


def with_products(table: pd.DataFrame, standardise: bool = True) -> pd.DataFrame:
    """The columns and all their pairwise products, named `a:b`.

    With `standardise`, columns are standardised before and after their products are taken. Without it,
    the raw products are only centred.
    """

    def standardised(columns: pd.DataFrame) -> pd.DataFrame:
        return (columns - columns.mean()) / columns.std(ddof=0)

    table = standardised(table) if standardise else table
    products = pd.DataFrame({f"{a}:{b}": table[a] * table[b] for a, b in combinations(table, 2)})
    expanded = pd.concat([table, products], axis=1)
    return standardised(expanded) if standardise else expanded - expanded.mean()


def orthogonalised(X: pd.DataFrame | Floats) -> Floats:
    """UVᵀ from the singular value decomposition X = UDVᵀ, scaled to the variance 1/p of (A1)."""
    left, _, right = np.linalg.svd(X, full_matrices=False)
    return np.asfortranarray(left @ right * np.sqrt(X.shape[0] / X.shape[1]))


def _matches(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == CHECKSUM.read_text("utf-8").split()[0]
