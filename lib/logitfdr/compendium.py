"""Where the book, the studies and the data are: in the checkout, or packed into the installed package."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent
PACKED = LIBRARY / "_compendium"
IN_CHECKOUT = not PACKED.is_dir()
ROOT = LIBRARY.parents[1] if IN_CHECKOUT else PACKED
BOOK = ROOT / "book"
ANALYSIS = ROOT / "analysis"
DATA = ROOT / "data"
RESULTS = DATA / "results"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
