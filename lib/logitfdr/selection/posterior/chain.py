"""The compiled Markov chain of a spike-and-slab logistic regression.

A Gaussian stand-in for the likelihood, the `Surrogate`, proposes every move. Under it the coefficients
integrate out, so a column can enter, leave or replace another while the rest adjust, however strongly they
are correlated. The true likelihood then accepts or refuses each proposal, so the chain is exact.
The kernels share one module because numba's cache does not notice changes in other files.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...checks import Floats, Indices
from ...fitting import compiling

# No kernel allocates, so none needs reference counts, which would take half of the time.
compiled = partial(compiling.compiled, _nrt=False)

UP, DOWN, WIDE, FIXED = range(4)  # the kinds of coefficient, each with a Gaussian prior
FLAT = 100.0  # the prior variance of a coefficient that is as good as unpenalised
DOUBT = (-6.5, 3.0)  # the surrogate's log odds are trusted only this far, so that every flip gets tried
SWAPS, SWEEPS = 8, 3  # swaps in a sweep, and sweeps in a round
BLOCK = 64  # columns whose odds are computed at once


class Surrogate(NamedTuple):
    """The data, and the log likelihood's stand-in Σ pullᵢ·ηᵢ − weightᵢ·ηᵢ²/2 at log odds η."""

    Z: Floats  # a row for each column of the design
    y: Floats
    weight: Floats
    pull: Floats
    gram: Floats  # Z·diag(weight)·Zᵀ, or empty if that is too large to keep
    information: Floats  # its diagonal
    score: Floats  # Z·pull


class Prior(NamedTuple):
    """The numbers of the module `prior`, for one data set."""

    fixed: int  # so many leading columns are always in the model
    entry: Floats  # entry[k]·share[j] are the odds that column j joins k others
    share: Floats
    narrow: float
    floor: float
    medians: tuple[float, float]
    wide_share: tuple[float, float]


class State(NamedTuple):
    """The columns in the model, each in a slot, and the surrogate's posterior given that choice."""

    size: Indices  # one number: the slots in use
    slot: Indices  # of each column, or −1
    column: Indices
    kind: Indices
    coef: Floats
    misfit: Floats  # one number: see `misfit`
    slab: Floats  # the mean, variance and probability of each kind
    gram: Floats  # the slots' rows of the Gram matrix
    mean: Floats
    covariance: Floats
    overlap: Floats  # covariance·gram: how far each slot gives way to a unit of each column
    information: Floats  # each column's information and score, less what the slots explain
    score: Floats
    log_odds: Floats  # this and the rest are scratch space
    weights: Floats
    vectors: Floats


class Tally(NamedTuple):
    """Sums over the chain: the first two over sweeps, the others over rounds."""

    signs: Floats  # how often each column was in with a positive, and with a negative, coefficient
    groups: Floats  # how often each group had a column in, and the last sweep when it had
    estimates: Floats  # two moments of each coefficient, with its own prior made flat
    rows: Floats  # each row's log odds, risk and curvature


@compiled
def grow(x: float) -> float:
    """exp(x), cut off at ±60, as a Taylor series to the power 256: unlike the C library's, it vectorises."""
    x = max(min(x, 60.0), -60.0) / 256
    value = 1.0
    for order in range(6, 0, -1):
        value = 1 + value * x * (1 / order)
    for _ in range(8):
        value *= value
    return value


@compiled
def accumulate(target: Floats, multiple: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += multiple * source[i]


@compiled
def assign(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@compiled
def pick(weights: Floats, point: float) -> int:
    """The position at which the running sum of the weights passes `point`, or −1."""
    for i in range(len(weights)):
        point -= weights[i]
        if point < 0:
            return i
    return -1


@compiled
def exponent(information: float, score: float, mean: float, variance: float) -> float:
    shrink = 1 / (1 + variance * max(information, 0.0))
    return (variance * score * score + 2 * mean * score - information * mean * mean) * shrink / 2


@compiled
def factor(information: float, score: float, mean: float, variance: float, offset: float) -> float:
    """The surrogate's Bayes factor for a coefficient with a Gaussian prior, over exp(offset)."""
    shrink = 1 / (1 + variance * max(information, 0.0))
    return grow(exponent(information, score, mean, variance) - offset) * np.sqrt(shrink)


@compiled
def misfit(data: Surrogate, columns: Indices, coef: Floats, log_odds: Floats) -> float:
    """The true log likelihood less the surrogate's, at these coefficients. Fills `log_odds`."""
    log_odds[:] = total = 0.0
    for a in range(len(coef)):
        accumulate(log_odds, np.float32(coef[a]), data.Z[columns[a]])
    for start in range(0, len(log_odds), 512):  # one logarithm serves a product of 512 terms of at most 2
        block = slice(start, start + 512)
        eta, y, pull, weight = log_odds[block], data.y[block], data.pull[block], data.weight[block]
        product = 1.0
        for i in range(len(eta)):
            x = np.float64(eta[i])
            product *= 1 + grow(-abs(x))
            total += (y[i] - pull[i] + weight[i] * x / 2) * x - max(x, 0.0)
        total -= np.log(product)
    return total


@compiled
def fetch(data: Surrogate, j: int, row: Floats) -> None:
    """Row j of the Gram matrix."""
    if len(data.gram):
        assign(row, data.gram[j])
        return
    Z, weight = data.Z, data.weight
    for other in range(len(row)):
        total = 0.0
        for i in range(len(weight)):
            total += weight[i] * Z[j, i] * Z[other, i]
        row[other] = total


@compiled
def enter(state: State) -> None:
    """Take in the next slot, whose column, kind and Gram row are set: a rank-one update."""
    k, overlap, covariance = state.size[0], state.overlap, state.covariance
    j, (mean, variance, _) = state.column[k], state.slab[state.kind[k]]
    new, information, score = overlap[k], state.information, state.score
    spread = 1 / (max(information[j], 0.0) + 1 / variance)
    centre = spread * (score[j] + mean / variance)
    assign(new, state.gram[k])
    for a in range(k):
        accumulate(new, -state.gram[k, state.column[a]], overlap[a])
        covariance[a, k] = covariance[k, a] = -overlap[a, j] * spread
    for i in range(len(new)):
        information[i] -= new[i] ** 2 * spread
        score[i] -= new[i] * centre
        new[i] *= spread
    for a in range(k):
        gives = overlap[a, j]
        state.mean[a] -= gives * centre
        accumulate(covariance[a, :k], -gives, covariance[k])
        accumulate(overlap[a], -gives, new)
    state.mean[k], covariance[k, k], state.slot[j], state.size[0] = centre, spread, k, k + 1


@compiled
def leave(state: State, a: int) -> None:
    """Hold slot a's coefficient at zero, and move the last slot into its place."""
    last, overlap, covariance = state.size[0] - 1, state.overlap, state.covariance
    old, information, score = overlap[a], state.information, state.score
    precision, centre = 1 / covariance[a, a], state.mean[a]
    for i in range(len(old)):
        information[i] += old[i] ** 2 * precision
        score[i] += old[i] * precision * centre
    for b in range(last + 1):
        if b != a:
            follows = covariance[b, a] * precision
            state.mean[b] -= follows * centre
            accumulate(covariance[b, : last + 1], -follows, covariance[a])
            accumulate(overlap[b], -follows, old)
    assign(old, overlap[last])
    assign(state.gram[a], state.gram[last])
    for b in range(last):
        covariance[a, b] = covariance[b, a] = covariance[last, b]
    covariance[a, a] = covariance[last, last]
    state.slot[state.column[last]] = a
    state.slot[state.column[a]] = -1
    state.column[a], state.kind[a], state.coef[a] = state.column[last], state.kind[last], state.coef[last]
    state.mean[a], state.size[0] = state.mean[last], last


@compiled
def without(state: State, a: int, j: int) -> tuple[float, float]:
    """Column j's information and score, were slot a (if not −1) to leave."""
    if a < 0:
        return state.information[j], state.score[j]
    ratio = state.overlap[a, j] / state.covariance[a, a]
    return state.information[j] + ratio * state.overlap[a, j], state.score[j] + ratio * state.mean[a]


@compiled
def attempt(data: Surrogate, state: State, a: int, j: int, kind: int, bar: float, rng: Generator) -> None:
    """Try to let slot a leave and column j enter. Either may be −1.

    The other coefficients shift as the surrogate expects, so only the change in misfit, less `bar`, decides.
    """
    k, value = state.size[0], 0.0
    coef = state.vectors[0, : k + (j >= 0)]
    assign(coef, state.coef)
    if j >= 0:
        (information, score), (mean, variance, _) = without(state, a, j), state.slab[kind]
        precision = max(information, 0.0) + 1 / variance
        value = (score + mean / variance) / precision + rng.standard_normal() / np.sqrt(precision)
        for b in range(k):
            coef[b] -= value * state.overlap[b, j]
        state.column[k], coef[k] = j, value
    if a >= 0:
        accumulate(coef[:k], -coef[a] / state.covariance[a, a], state.covariance[a])
    proposed = misfit(data, state.column, coef, state.log_odds)
    if rng.random() >= grow(proposed - state.misfit[0] - bar):
        return
    state.misfit[0] = proposed
    assign(state.coef[:k], coef)
    if a >= 0:
        leave(state, a)
    if j >= 0:
        k = state.size[0]
        state.column[k], state.kind[k], state.coef[k] = j, kind, value
        fetch(data, j, state.gram[k])
        enter(state)


@compiled
def flip(data: Surrogate, prior: Prior, state: State, j: int, luck: float, rng: Generator) -> None:
    """Propose that column j enters or leaves, by delayed acceptance. `luck` is uniform."""
    a, slab, kinds = state.slot[j], state.slab, state.weights[BLOCK : BLOCK + 3]
    information, score = without(state, a, j)
    narrow = exponent(information, abs(score), slab[UP, 0], slab[UP, 1])
    offset, total = max(narrow, exponent(information, score, 0.0, slab[WIDE, 1])), 0.0
    for kind in range(3):
        kinds[kind] = slab[kind, 2] * factor(information, score, slab[kind, 0], slab[kind, 1], offset)
        total += kinds[kind]
    log_odds = offset + np.log(total * prior.share[j] * prior.entry[state.size[0] - (a >= 0)])
    trusted, sign = min(max(log_odds, DOUBT[0]), DOUBT[1]), 1 if a < 0 else -1
    if luck < grow(sign * trusted):
        kind = max(pick(kinds, rng.random() * total), 0)
        attempt(data, state, a, j if a < 0 else -1, kind, sign * (trusted - log_odds), rng)


@compiled
def scan(data: Surrogate, prior: Prior, state: State, rng: Generator) -> None:
    """Offer every column a flip. Most are spared it by a bound on their odds, computed in blocks."""
    odds, slot, start, rarest = state.weights, state.slot, prior.fixed, np.exp(DOUBT[0])
    (size, narrow, of_narrow), (_, wide, of_wide) = state.slab[UP], state.slab[WIDE]
    while start < len(slot):
        block, k = slice(start, start + BLOCK), state.size[0]
        information, score, share = state.information[block], state.score[block], prior.share[block]
        for i in range(len(score)):
            both = 2 * of_narrow * factor(information[i], abs(score[i]), size, narrow, 0.0)
            odds[i] = share[i] * (both + of_wide * factor(information[i], score[i], 0.0, wide, 0.0))
        for i in range(len(score)):
            j, luck, start = start, rng.random(), start + 1
            if slot[j] >= 0 or (prior.entry[k] > 0 and luck < max(prior.entry[k] * odds[i], rarest)):
                flip(data, prior, state, j, luck, rng)
                if state.size[0] != k:
                    break


@compiled
def swap(data: Surrogate, prior: Prior, state: State, rng: Generator) -> None:
    """Draw a random slot's column afresh, among all that could take its place."""
    k, features = state.size[0], len(state.slot)
    a = prior.fixed + int(rng.random() * (k - prior.fixed))
    j, old = state.column[a], state.kind[a]
    first, count = (WIDE, 1) if old == WIDE else (UP, 2)
    own_information, own_score = without(state, a, j)
    offset = exponent(own_information, own_score, state.slab[old, 0], state.slab[old, 1])
    information, score, overlap, share = state.information, state.score, state.overlap[a], prior.share
    precision, centre = 1 / state.covariance[a, a], state.mean[a]
    weights, total = state.weights[: count * features], 0.0
    for c in range(count):
        (mean, variance, _), row = state.slab[first + c], weights[c * features :]
        for i in range(features):
            ratio = overlap[i] * precision
            left = information[i] + ratio * overlap[i]
            row[i] = share[i] * factor(left, score[i] + ratio * centre, mean, variance, offset)
        for b in range(k):
            if b != a:
                row[state.column[b]] = 0
    for i in range(len(weights)):
        total += weights[i]
    own = (old - first) * features + j
    point, weights[own] = rng.random() * total - weights[own], 0
    chosen = pick(weights, point) if point >= 0 else -1
    if chosen >= 0:
        attempt(data, state, a, chosen % features, first + chosen // features, 0.0, rng)


@compiled
def set_scales(prior: Prior, slab: Floats, size: float, width: float) -> float:
    """Give the slab these scales, and return their log prior."""
    slab[UP, 0], slab[DOWN, 0], slab[WIDE, 1], slab[FIXED, 1] = size, -size, width**2, FLAT
    slab[UP, 1] = slab[DOWN, 1] = (prior.narrow * size) ** 2
    if not prior.floor <= size <= width:
        return -1e30
    return -(np.log(size / prior.medians[0]) ** 2 + np.log(width / prior.medians[1]) ** 2) / 2


@compiled
def slab_density(slab: Floats, coef: float, kinds: Floats) -> float:
    """The slab's density at `coef`, up to a constant. Fills each kind's part of it."""
    for kind in range(3):
        mean, variance, share = slab[kind]
        kinds[kind] = share * grow(-((coef - mean) ** 2) / variance / 2) / np.sqrt(variance)
    return kinds[UP] + kinds[DOWN] + kinds[WIDE]


@compiled
def relabel(prior: Prior, state: State, rng: Generator) -> None:
    """Given the coefficients, move the slab's scales, then draw the kinds and the wide kind's share."""
    slab, kinds, slots = state.slab, state.weights[:3], range(prior.fixed, state.size[0])
    size, width, held = slab[UP, 0], np.sqrt(slab[WIDE, 1]), -np.inf
    for turn in range(5):  # the first only measures the present scales
        step = np.exp(rng.standard_normal() * rng.random()) if turn else 1.0
        new_size, new_width = (size * step, width) if turn % 2 else (size, width * step)
        offered = set_scales(prior, slab, new_size, new_width)
        for a in slots:
            offered += np.log(slab_density(slab, state.coef[a], kinds))
        if turn == 0 or rng.random() < grow(offered - held):
            size, width, held = new_size, new_width, offered
    set_scales(prior, slab, size, width)
    wide = 0
    for a in slots:
        state.kind[a] = max(pick(kinds, rng.random() * slab_density(slab, state.coef[a], kinds)), 0)
        wide += state.kind[a] == WIDE
    slab[WIDE, 2] = rng.beta(prior.wide_share[0] + wide, prior.wide_share[1] + len(slots) - wide)
    slab[UP, 2] = slab[DOWN, 2] = (1 - slab[WIDE, 2]) / 2


@compiled
def evidence(data: Surrogate, state: State, L: Floats, centre: Floats) -> float:
    """The surrogate's log marginal likelihood. Fills the factor L of the slots' precision, and Lᵀ·mean."""
    gram, column, total = state.gram, state.column, 0.0
    for a in range(len(centre)):
        mean, variance, _ = state.slab[state.kind[a]]
        for b in range(a + 1):
            rest = gram[a, column[b]]
            for c in range(b):
                rest -= L[a, c] * L[b, c]
            L[a, b] = rest / L[b, b] if b < a else np.sqrt(max(rest, 0.0) + 1 / variance)
        rest = data.score[column[a]] + mean / variance
        for c in range(a):
            rest -= L[a, c] * centre[c]
        centre[a] = rest / L[a, a]
        total += (centre[a] ** 2 - mean**2 / variance - np.log(variance * L[a, a] ** 2)) / 2
    return total


@compiled
def refresh(data: Surrogate, prior: Prior, state: State, rng: Generator) -> None:
    """Move all coefficients together with the slab's scales, then rebuild what rounding has worn."""
    k, slab, vectors, L = state.size[0], state.slab, state.vectors, state.covariance
    coef, centre, noise, moved = vectors[0, :k], vectors[1, :k], vectors[2, :k], vectors[3, :k]
    size, width = slab[UP, 0], np.sqrt(slab[WIDE, 1])
    held = set_scales(prior, slab, size, width) + evidence(data, state, L, centre)
    for a in range(k):
        noise[a] = -centre[a]
        accumulate(noise[: a + 1], state.coef[a], L[a])
    for turn in range(4):
        stretch = np.exp(rng.standard_normal() / np.sqrt(1 + k - prior.fixed))
        new_size, new_width = size * stretch, width * stretch if turn % 2 else width
        offered = set_scales(prior, slab, new_size, new_width) + evidence(data, state, L, centre)
        step = rng.random() ** 2  # Crank–Nicolson steps of all lengths: short ones free a chain in the tails
        for a in range(k):
            moved[a] = np.sqrt(1 - step**2) * noise[a] + step * rng.standard_normal()
            coef[a] = centre[a] + moved[a]
        for a in range(k - 1, -1, -1):
            coef[a] /= L[a, a]
            accumulate(coef[:a], -coef[a], L[a])
        proposed = misfit(data, state.column, coef, state.log_odds)
        if rng.random() < grow(proposed + offered - state.misfit[0] - held):
            state.misfit[0], held, size, width = proposed, offered, new_size, new_width
            assign(noise, moved)
            assign(state.coef[:k], coef)
    set_scales(prior, slab, size, width)
    assign(state.information, data.information)
    assign(state.score, data.score)
    state.size[0] = 0
    for _ in range(k):
        enter(state)


@compiled
def measure(data: Surrogate, state: State, tally: Tally) -> None:
    """Add to the moments of the coefficients and of the rows."""
    for j in range(len(state.slot)):
        information, score = without(state, state.slot[j], j)
        variance = 1 / (max(information, 0.0) + 1 / FLAT)
        tally.estimates[0, j] += score * variance
        tally.estimates[1, j] += (score * variance) ** 2 + variance
    misfit(data, state.column, state.coef[: state.size[0]], state.log_odds)
    rows, log_odds = tally.rows, state.log_odds
    for i in range(len(log_odds)):
        risk = 1 / (1 + grow(-np.float64(log_odds[i])))
        rows[0, i] += log_odds[i]
        rows[1, i] += risk
        rows[2, i] += risk * (1 - risk)


@compiled
def advance(
    data: Surrogate, prior: Prior, state: State, group: Indices, tally: Tally, rounds: int, rng: Generator
) -> None:
    """Run the chain for so many rounds. The surrogate may have changed since the last call."""
    for a in range(state.size[0]):
        fetch(data, state.column[a], state.gram[a])
    state.misfit[0] = misfit(data, state.column, state.coef[: state.size[0]], state.log_odds)
    for sweep in range(1, rounds * SWEEPS + 1):
        if (sweep - 1) % SWEEPS == 0:
            relabel(prior, state, rng)
            refresh(data, prior, state, rng)
            measure(data, state, tally)
        scan(data, prior, state, rng)
        for _ in range(SWAPS if state.size[0] > prior.fixed else 0):
            swap(data, prior, state, rng)
        for a in range(prior.fixed, state.size[0]):
            j = state.column[a]
            tally.signs[int(state.coef[a] < 0), j] += 1
            tally.groups[0, group[j]] += tally.groups[1, group[j]] != sweep
            tally.groups[1, group[j]] = sweep
