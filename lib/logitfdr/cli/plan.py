"""Plan a study: give all but one of --n, --fdr, --power and an effect size, and get the other.

Effects are equal unless --signal says otherwise. Matched case-control designs are not covered.
"""

import argparse
import json
import sys
from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument
    add("--features", type=int, metavar="P", help="candidate predictors (default: the pilot's columns)")
    add("--signals", type=int, required=True, metavar="K", help="how many of them matter")
    effect = parser.add_mutually_exclusive_group().add_argument
    effect("--odds-ratio", type=float, metavar="OR", help="each signal's, per standard deviation")
    effect("--auc", type=float, help="of the true model")
    effect("--kappa2", type=float, help="the variance of the true log odds")
    add("--fdr", type=float, help="the level (0.1, unless it is what you ask for)")
    add("--power", type=float, help="the expected share of the signals that is found")
    add("--n", type=int, help="the sample size")
    add("--signal", default="two-point", help="two-point (equal effects, the default) or gaussian")
    classes = parser.add_mutually_exclusive_group().add_argument
    classes("--prevalence", type=float, metavar="SHARE", help="of cases in a cohort (default: 0.5)")
    classes("--controls-per-case", type=float, metavar="RATIO", help="for a case-control study")
    add("--population-prevalence", type=float, metavar="SHARE", help="of cases in that study's population")
    columns = parser.add_mutually_exclusive_group().add_argument
    columns("--correlation", type=float, metavar="RHO", help="between neighbouring columns; simulates")
    columns("--pilot", metavar="FILE", help="a table of predictors whose correlations to use; simulates")
    add("--exclude", action="append", default=[], metavar="NAMES", help="columns of the pilot to leave out")
    add("--method", help="a method of `select`, or lasso (default: the one that `select` uses)")
    add("--seed", type=int, default=0, help="of a simulation (default: 0)")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    """Print the plan and its curve."""
    from ..effect_sizes import odds_ratio_of
    from ..planning.sample_size import sample_size

    own = ("run", "json", "seed", "exclude")
    options: dict[str, Any] = {k: v for k, v in vars(arguments).items() if k not in own and v is not None}
    if arguments.pilot:
        from ..tables.dataset import read_predictors

        options["pilot"], remarks = read_predictors(arguments.pilot, exclude=arguments.exclude)
        remarks.append(
            f"Using {options['pilot'].shape[1]:,} columns as predictors. Leave out an outcome with --exclude."
        )
        print(*remarks, sep="\n", file=sys.stderr)
        options.setdefault("features", options["pilot"].shape[1])
    if "features" not in options:
        raise ValueError("Say how many candidate predictors there are, with --features.")
    plan = sample_size(**options, rng=arguments.seed)
    if plan.error is not None:
        print(f"Seed: {arguments.seed}", file=sys.stderr)

    curve = {plan.varied: plan.values.tolist(), "power": plan.powers.tolist()}
    if arguments.json:
        numbers = {name: value for name, value in vars(plan).items() if isinstance(value, int | float)}
        print(json.dumps(numbers | {"method": plan.method, "sentence": plan.sentence, "curve": curve}))
        return
    guide = (
        "" if plan.error is None else "  (a guide: the theory's curve, stretched through the simulated point)"
    )
    print(f"{plan.sentence}\n\n{'odds ratio' if plan.varied == 'kappa2' else plan.varied:>10}  power{guide}")
    for value, power in zip(*curve.values(), strict=True):
        value = odds_ratio_of(value, plan.signals) if plan.varied == "kappa2" else value
        shown = f"{value:,.0f}" if plan.varied == "n" else f"{value:.3g}"
        print(f"{shown:>10}  {power:5.2f}  {'#' * round(40 * power)}".rstrip())
