"""The default method at three levels, on truths that are unlike its prior."""

from logitfdr.studies import Study

from .shared.discoveries import rows_by_level
from .shared.truths import TRUTHS


def replicate(rng, *, truth):
    trial = TRUTHS[truth](rng)
    return rows_by_level(trial.X, trial.y, trial.signals, rng, **trial.options)


STUDY = Study(replicate, [{"truth": name} for name in TRUTHS], 200, check={"truth": "mistyped cell"})
