import itertools
import json

import numpy as np
import pytest

import logitfdr as lf
from logitfdr.publishing import explorer


def test_the_explorers_powers_are_the_librarys(monkeypatch):
    corners = {name: [values[0], values[-1]] for name, values in explorer.GRID.items()}
    monkeypatch.setattr(explorer, "GRID", corners)
    values = json.loads(explorer.script().removeprefix("const EXPLORER = ").rstrip(";\n"))
    levels = itertools.cycle(enumerate(explorer.LEVELS))
    for entry, settings in zip(values["models"], itertools.product(*corners.values()), strict=True):
        for method, (at, level) in zip(["lasso", "knockoff", "knockoff"], levels, strict=False):
            expected = lf.power(lf.Model(*settings), level, method)
            assert entry[method]["power"][at] == pytest.approx(expected, abs=0.005)
            assert np.isfinite([entry[method][key] for key in ("tpp", "fdp", "level")]).all()

    checked = 0
    for needed, design in zip(values["needed"], itertools.product(*list(corners.values())[1:]), strict=True):
        for (at, level), (column, power) in zip(levels, enumerate(explorer.POWERS), strict=False):
            delta = needed[at][column]
            reached = lf.power(lf.Model(delta or 100, *design), level)
            assert reached == pytest.approx(power, abs=0.015) if delta else reached < power
            checked += bool(delta)
    assert checked >= 25
