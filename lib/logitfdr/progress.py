"""Progress bars that suit both a terminal and a log."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(title: str, **options: Any) -> tqdm:
    """A bar with the time left. Off a terminal it is redrawn only every ten seconds."""
    return tqdm(desc=title, mininterval=0.2 if sys.stderr.isatty() else 10, **options)
