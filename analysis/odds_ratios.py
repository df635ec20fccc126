"""How often the 95% intervals of the odds ratios cover the truth."""

import numpy as np
from scipy.special import expit

import logitfdr as lf
from logitfdr.studies import Study

# By name: rows, columns, signals, the size of an effect per standard deviation, and the kind of columns.
DESIGNS = {
    "500 × 10": (500, 10, 4, 0.5, "chain"),
    "1,000 × 100": (1000, 100, 15, 0.4, "chain"),
    "300 × 300": (300, 300, 6, 0.7, "chain"),
    "100 × 1,000": (100, 1000, 2, 1.2, "chain"),
    "500 × 400, many weak signals": (500, 400, 40, 0.25, "chain"),
    "500 × 10, near copies": (500, 10, 3, 0.7, "pairs"),
    "300 × 300, near copies": (300, 300, 6, 0.7, "pairs"),
    "400 × 300, shared factors": (400, 300, 6, 0.7, "factors"),
    "600 × 300, rare exposures": (600, 300, 6, 0.4, "rare"),
}
WITH_GAPS = ("500 × 10", "500 × 10, near copies", "300 × 300")


def columns(rng, kind, rows, features):
    """Columns of variance 1."""
    X = rng.standard_normal((rows, features))
    if kind == "chain":
        for j in range(1, features):
            X[:, j] = 0.5 * X[:, j - 1] + np.sqrt(0.75) * X[:, j]
    elif kind == "pairs":
        X[:, 1::2] = 0.98 * X[:, ::2] + np.sqrt(1 - 0.98**2) * X[:, 1::2]
    elif kind == "factors":
        X += rng.standard_normal((rows, 5)) @ rng.normal(scale=0.5, size=(5, features))
    else:
        X = (rng.random((rows, features)) < rng.uniform(0.03, 0.2, features)).astype(float)
    return X / X.std(axis=0)


def replicate(rng, *, design, gaps):
    rows, features, signals, size, kind = DESIGNS[design]
    X = columns(rng, kind, rows, features)
    coef = np.zeros(features)
    places = 2 * rng.choice(features // 2, signals, replace=False)
    coef[places] = size * rng.choice([-1, 1], signals)
    y = rng.random(rows) < expit((X - X.mean(axis=0)) @ coef - 0.5)

    share_missing = {"none": 0, "at random": 0.2, "more among cases": np.where(y, 0.3, 0.1)[:, None]}[gaps]
    seen = np.where(rng.random(X.shape) < share_missing, np.nan, X)
    unit = np.ptp(X, axis=0) if kind == "rare" else np.nanstd(seen, axis=0)
    # The intervals do not depend on the method, so a quick one says which columns are selected.
    found = lf.select(seen, y, method="debiased")
    table = found.to_frame().sort_index()
    truth = np.exp(coef * unit)
    covered = ((table["low"] <= truth) & (truth <= table["high"])).to_numpy()

    kinds = {"signals": coef != 0, "nulls": coef == 0, "selected": found.selected}
    kinds["selected_signals"] = found.selected & (coef != 0)
    kinds["neighbours"] = np.roll(coef != 0, 1)  # the nulls most like a signal: in pairs, its near copy
    outputs = {}
    for name, mask in kinds.items():
        outputs[name] = mask.sum()
        outputs[f"{name}_covered"] = covered[mask].sum()
    return outputs


SETTINGS = [{"design": design, "gaps": "none"} for design in DESIGNS]
SETTINGS += [
    {"design": design, "gaps": gaps} for design in WITH_GAPS for gaps in ("at random", "more among cases")
]
STUDY = Study(replicate, SETTINGS, replications=100, check=[SETTINGS[0], SETTINGS[6], SETTINGS[9]])
