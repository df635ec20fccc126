"""Stored results are complete, and are what today's code computes."""

import numpy as np
import pytest

from logitfdr.compendium import RESULTS
from logitfdr.reproducing import CHECKED, stored_sizes
from logitfdr.studies import Store, load_study, study_names


def agree(stored, recomputed):
    """Equal to three digits but for one value in fifty: another BLAS can tip a variable over a threshold."""
    if len(stored) != len(recomputed) or not set(recomputed) <= set(stored):
        return False
    same = []
    for column in recomputed.columns.drop("replication"):
        old, new = stored[column].to_numpy(), recomputed[column].to_numpy()
        if "seconds" in column:
            continue
        if new.dtype.kind in "iuf" and old.dtype.kind in "iuf":
            same.extend(np.isclose(old, new, rtol=1e-3, atol=1e-6, equal_nan=True))
        else:
            same.extend(old.astype(str) == new.astype(str))
    return np.mean(same) >= 0.98


@pytest.mark.parametrize("name", study_names())
def test_stored_results_are_complete_and_current(name):
    study = load_study(name)
    stored, fresh = Store(study, RESULTS), Store(study, RESULTS, empty=True)
    for setting, size in stored_sizes(study):
        assert stored.size(setting) == size, f"run `logitfdr reproduce {name}`"

    setting = study.check or study.settings[0]
    tried = min(CHECKED, stored.size(setting))
    majority, agreed = tried // 2 + 1, 0
    for number in range(tried):
        fresh.extend(setting, [study.run(setting, number)])
        old, new = (s.rows(setting, tried).query(f"replication == {number}") for s in (stored, fresh))
        agreed += agree(old, new)
        if agreed == majority:
            return
    pytest.fail(f"Stale: run `logitfdr reproduce --fresh {name}`.\nstored:\n{old}\nnow:\n{new}")
