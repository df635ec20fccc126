"""What to tell someone whose goal is out of reach."""

import math

from .goal import LEVELS, OutOfReach
from .question import Question
from .simulated import MOST_ENTRIES


def advice(failure: OutOfReach, question: Question) -> str:
    """What was tried, what it gave, why, and what could be done."""
    assert question.goal is not None
    best = failure.best
    method = question.method
    just_short = math.ceil(round(100 * question.goal.power, 9) - 1) / 100
    reached = min(failure.power, just_short)  # rounding must not make it the goal itself
    goal = f"A power of {question.goal.power:g}"

    if failure.simulated and best.n >= MOST_ENTRIES // best.features:
        verdict = (
            f"{goal} takes more samples than can be simulated with {best.features:,} predictors, if it can "
            f"be had at all: {best.n:,.0f} give {reached:.2f}."
        )
    elif question.unknown == "n":
        verdict = f"{goal} cannot be reached with any sample size: the power levels off at {reached:.2f}."
    elif question.unknown == "kappa2":
        verdict = (
            f"{goal} cannot be reached with {best.n:,.0f} samples, however large the effects: the most is "
            f"{reached:.2f}."
        )
    else:
        verdict = f"{goal} cannot be reached at any level: even {best.fdr:.2g} gives only {reached:.2f}."

    sentences = [verdict]
    remedies = []
    if reached >= 0.05:
        remedies.append("aim for less power")
    least = method.least_discoveries(best.fdr)
    if least > best.signals:
        sentences.append(
            f"The method {method.name} selects nothing or at least {least} variables, so it reports "
            f"{best.signals:,} true ones only when false ones happen to make up the number."
        )
        remedies.append("use the default method")
        level = math.ceil(round(100 * method.offset_cost / best.signals, 9)) / 100
        if level <= LEVELS[1]:
            remedies.append(f"take a level of {level:g} or more")
    elif question.unknown != "n":
        remedies.append("leave out n to find the sample that it takes")
    if method.gives_sets and not question.within_sets and not question.columns.independent:
        remedies.append("count a signal as found when it is within a set")
    if remedies:
        sentences.append(f"You could {', or '.join(remedies)}.")
    return " ".join(sentences)
