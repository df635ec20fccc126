"""The folder analysis/ as a package, so that `from logitfdr.analysis.shared.scores import score` works.

The folder lies beside the library in a clone, and inside it once installed.
"""

from .compendium import ANALYSIS

__path__ = [str(ANALYSIS)]
