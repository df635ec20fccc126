"""A claim of a paper, and the rules that give it a verdict."""

from typing import NamedTuple

CLOSE = 0.03  # a simulated proportion agrees with its limit if it is this near


class Claim(NamedTuple):
    """Where a paper says it, in our words; what we find; and the label of the section with the evidence."""

    where: str
    says: str
    found: str
    verdict: str
    evidence: str


def holds(condition, otherwise="not reproduced"):
    return "reproduced" if condition else otherwise


def mended(printed_gap, our_gap):
    """The verdict where the printed version and a correction both face a simulation."""
    return holds(printed_gap < CLOSE, "corrected" if our_gap < CLOSE else "not reproduced")
