"""Where the book, the studies and the data are: in the checkout, or packed into the installed package."""

import os
import shutil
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
    """A draft to write to, which takes the place of `path` only once it is whole.

    A link is followed, and a file that exists keeps its permissions.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}-{path.name}")
    try:
        if path.exists():
            if not os.access(path, os.W_OK):
                raise PermissionError(f"{path} is read-only.")
            draft.touch(mode=0o600)  # a private file's new text must not be readable even for a moment
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
