"""The compiled Markov chain of a spike-and-slab logistic regression.

A Gaussian approximation of the likelihood, the `Surrogate`, proposes every move. Under it the coefficients
integrate out, so a column can enter, leave or replace another while the rest adjust, however strongly they
are correlated. The true likelihood then accepts or refuses each proposal, so the chain is exact.

The kernels share one module because numba's cache does not notice changes in other files. In them, j is a
column and a, b and c are slots.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...checks import Floats, Indices
from ...fitting import compiling

# No kernel allocates, so none needs reference counts, which would take half of the time.
entry_point = partial(compiling.entry_point, _nrt=False)
compiled = partial(compiling.compiled, _nrt=False)

UP, DOWN, WIDE, FIXED = range(4)  # the kinds of coefficient, each with a Gaussian prior
NONE = -1  # in place of a slot or a column
FLAT = 100.0  # the prior variance of a coefficient that is as good as unpenalised
# The surrogate's log odds are believed only this far, so that every flip is tried now and then.
LEAST_LOG_ODDS = -6.5
MOST_LOG_ODDS = 3.0
# These balance the moves' costs. They change how fast the chain mixes, and not what it samples.
SWEEPS = 4  # in a round
SWAPS = 6  # in a sweep
SWAP_TRIES = 3  # from one set of weights
SINGLE_MOVES = 80  # in a round; fewer with more rows than the next line, where the surrogate is accurate
SINGLE_MOVE_ROWS = 1000
STRIDE = 64  # columns whose odds are computed at once


class Surrogate(NamedTuple):
    """The data, and the approximation Σ linearᵢ·ηᵢ − weightᵢ·ηᵢ²/2 of the log likelihood at log odds η."""

    Z: Floats  # a row for each column of the design
    y: Floats
    weight: Floats
    linear: Floats
    gram: Floats  # Z·diag(weight)·Zᵀ
    score: Floats  # Z·linear


class Prior(NamedTuple):
    """The numbers of the module `prior`, for one data set."""

    n_fixed: int  # so many leading columns are always in the model
    entry_odds: Floats  # entry_odds[k]·share[j] are the odds that column j joins k others
    share: Floats
    narrow: float
    least_size: float
    median_size: float
    median_width: float
    size_taper: float
    width_taper: float
    wide_count: int  # the two parameters of the Beta prior of the wide kind's share
    narrow_count: int


class Slab(NamedTuple):
    """The mean, variance and probability of each kind of coefficient."""

    mean: Floats
    variance: Floats
    share: Floats


class State(NamedTuple):
    """The columns in the model, each in a slot, and the surrogate's posterior given that choice."""

    n_active: Indices  # one number: the slots in use
    slot_of: Indices  # each column's slot, or NONE
    column: Indices  # each slot's column, kind and coefficient
    kind: Indices
    coef: Floats
    fit: Floats  # one number: the log likelihood, during `single_moves`
    gap: Floats  # one number: the `log_likelihood_gap` of the coefficients
    mean: Floats  # the slots' posterior under the surrogate
    covariance: Floats
    regression: Floats  # covariance·gram: how far each slot gives way to a unit of each column
    information: Floats  # each column's information and score, less what the slots explain
    score: Floats
    log_odds: Floats  # this and the rest are scratch space
    trial: Floats
    weights: Floats
    kind_weights: Floats
    vectors: Floats


# Small steps that the moves share.


@compiled
def fast_exp(x: float) -> float:
    """exp(x), cut off at ±60, as a Taylor series to the power 256: unlike the C library's, it vectorises."""
    x = max(min(x, 60.0), -60.0) / 256
    value = 1.0
    for order in range(6, 0, -1):
        value = 1 + value * x * (1 / order)
    for _ in range(8):
        value *= value
    return value


@compiled
def add_multiple(target: Floats, multiple: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += multiple * source[i]


@compiled
def assign(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@compiled
def pick(weights: Floats, point: float) -> int:
    """The position at which the running sum of the weights passes `point`, or NONE."""
    for i in range(len(weights)):
        point -= weights[i]
        if point < 0:
            return i
    return NONE


@compiled
def bayes_exponent(information: float, score: float, mean: float, variance: float) -> float:
    """The exponent of `bayes_factor`."""
    shrinkage = 1 / (1 + variance * max(information, 0.0))
    return (variance * score * score + 2 * mean * score - information * mean * mean) * shrinkage / 2


@compiled
def bayes_factor(information: float, score: float, mean: float, variance: float, offset: float) -> float:
    """The surrogate's Bayes factor for a coefficient with a Gaussian prior, over exp(offset)."""
    shrinkage = 1 / (1 + variance * max(information, 0.0))
    return fast_exp(bayes_exponent(information, score, mean, variance) - offset) * np.sqrt(shrinkage)


@compiled
def log_likelihood(y: Floats, log_odds: Floats) -> float:
    """Σ yᵢηᵢ − log(1 + exp ηᵢ)."""
    total = 0.0
    for start in range(0, len(log_odds), 512):  # one logarithm serves a product of 512 terms of at most 2
        block = log_odds[start : start + 512]
        labels = y[start:]
        product = 1.0
        for i in range(len(block)):
            eta = np.float64(block[i])
            product *= 1 + fast_exp(-abs(eta))
            total += labels[i] * eta - max(eta, 0.0)
        total -= np.log(product)
    return total


@compiled
def log_likelihood_gap(data: Surrogate, columns: Indices, coef: Floats, log_odds: Floats) -> float:
    """The true log likelihood less the surrogate's, at these coefficients. Fills `log_odds`."""
    for i in range(len(log_odds)):
        log_odds[i] = 0
    for a in range(len(coef)):
        add_multiple(log_odds, np.float32(coef[a]), data.Z[columns[a]])
    linear = data.linear
    weight = data.weight
    approximate = 0.0
    for i in range(len(log_odds)):
        approximate += (linear[i] - weight[i] * log_odds[i] / 2) * log_odds[i]
    return log_likelihood(data.y, log_odds) - approximate


# The surrogate's posterior, updated as one column enters or leaves.


@compiled
def enter(data: Surrogate, slab: Slab, state: State) -> None:
    """Take in the next slot, whose column and kind are set: a rank-one update."""
    new = state.n_active[0]
    j = state.column[new]
    kind = state.kind[new]
    variance = 1 / (max(state.information[j], 0.0) + 1 / slab.variance[kind])
    mean = variance * (state.score[j] + slab.mean[kind] / slab.variance[kind])

    partial_gram = state.regression[new]  # column j's row of the Gram matrix, less what the slots explain
    gram = data.gram[j]
    assign(partial_gram, gram)
    for a in range(new):
        add_multiple(partial_gram, -gram[state.column[a]], state.regression[a])
        state.covariance[new, a] = -state.regression[a, j] * variance
        state.covariance[a, new] = state.covariance[new, a]
    information = state.information
    score = state.score
    for i in range(len(partial_gram)):
        information[i] -= partial_gram[i] ** 2 * variance
        score[i] -= partial_gram[i] * mean
        partial_gram[i] *= variance
    for a in range(new):
        slope = state.regression[a, j]
        state.mean[a] -= slope * mean
        add_multiple(state.covariance[a, :new], -slope, state.covariance[new])
        add_multiple(state.regression[a], -slope, state.regression[new])

    state.mean[new] = mean
    state.covariance[new, new] = variance
    state.slot_of[j] = new
    state.n_active[0] += 1


@compiled
def leave(state: State, a: int) -> None:
    """Condition on slot a's coefficient being zero, and move the last slot into its place."""
    last = state.n_active[0] - 1
    covariance = state.covariance
    precision = 1 / covariance[a, a]
    mean = state.mean[a]
    leaving = state.regression[a]
    information = state.information
    score = state.score
    for i in range(len(leaving)):
        information[i] += leaving[i] ** 2 * precision
        score[i] += leaving[i] * precision * mean
    for b in range(last + 1):
        if b != a:
            slope = covariance[b, a] * precision
            state.mean[b] -= slope * mean
            add_multiple(covariance[b, : last + 1], -slope, covariance[a])
            add_multiple(state.regression[b], -slope, leaving)

    assign(leaving, state.regression[last])
    for b in range(last):
        covariance[a, b] = covariance[last, b]
        covariance[b, a] = covariance[last, b]
    covariance[a, a] = covariance[last, last]
    state.slot_of[state.column[last]] = a
    state.slot_of[state.column[a]] = NONE
    state.column[a] = state.column[last]
    state.kind[a] = state.kind[last]
    state.coef[a] = state.coef[last]
    state.mean[a] = state.mean[last]
    state.n_active[0] = last


@compiled
def without_slot(state: State, a: int, j: int) -> tuple[float, float]:
    """Column j's information and score, were slot a (which may be NONE) to leave."""
    if a == NONE:
        return state.information[j], state.score[j]
    ratio = state.regression[a, j] / state.covariance[a, a]
    information = state.information[j] + ratio * state.regression[a, j]
    score = state.score[j] + ratio * state.mean[a]
    return information, score


# Moves between models.


@compiled
def attempt(
    data: Surrogate, slab: Slab, state: State, a: int, j: int, kind: int, log_ratio: float, rng: Generator
) -> bool:
    """Try to let slot a leave and column j enter. Either may be NONE.

    The other coefficients shift as the surrogate expects. So the Metropolis–Hastings ratio is the change in
    the likelihood gap, plus `log_ratio` for what the proposal left out of the surrogate's own ratio.
    """
    k = state.n_active[0]
    coef = state.vectors[0, : k if j == NONE else k + 1]
    assign(coef, state.coef)
    value = 0.0
    if j != NONE:
        information, score = without_slot(state, a, j)
        precision = max(information, 0.0) + 1 / slab.variance[kind]
        mean = (score + slab.mean[kind] / slab.variance[kind]) / precision
        value = mean + rng.standard_normal() / np.sqrt(precision)
        for b in range(k):
            coef[b] -= value * state.regression[b, j]
        state.column[k] = j
        coef[k] = value
    if a != NONE:
        add_multiple(coef[:k], -coef[a] / state.covariance[a, a], state.covariance[a])
    gap = log_likelihood_gap(data, state.column, coef, state.log_odds)
    if rng.random() >= fast_exp(gap - state.gap[0] + log_ratio):
        return False

    state.gap[0] = gap
    assign(state.coef[:k], coef)
    if a != NONE:
        leave(state, a)
    if j != NONE:
        new = state.n_active[0]
        state.column[new] = j
        state.kind[new] = kind
        state.coef[new] = value
        enter(data, slab, state)
    return True


@compiled
def flip(
    data: Surrogate, prior: Prior, slab: Slab, state: State, j: int, uniform: float, rng: Generator
) -> bool:
    """Propose that column j enters or leaves, by delayed acceptance: the surrogate must agree first."""
    a = state.slot_of[j]
    information, score = without_slot(state, a, j)
    narrow = bayes_exponent(information, abs(score), slab.mean[UP], slab.variance[UP])
    offset = max(narrow, bayes_exponent(information, score, 0.0, slab.variance[WIDE]))  # against overflow
    total = 0.0
    for kind in range(FIXED):
        factor = bayes_factor(information, score, slab.mean[kind], slab.variance[kind], offset)
        state.kind_weights[kind] = slab.share[kind] * factor
        total += state.kind_weights[kind]

    entering = a == NONE
    others = state.n_active[0] if entering else state.n_active[0] - 1
    log_odds = offset + np.log(total * prior.share[j] * prior.entry_odds[others])
    believed = min(max(log_odds, LEAST_LOG_ODDS), MOST_LOG_ODDS)
    direction = 1 if entering else -1
    if uniform >= fast_exp(direction * believed):
        return False
    kind = max(pick(state.kind_weights, rng.random() * total), 0)
    return attempt(
        data, slab, state, a, j if entering else NONE, kind, direction * (log_odds - believed), rng
    )


@compiled
def bound_odds(prior: Prior, slab: Slab, state: State, start: int) -> int:
    """Put upper bounds on the next columns' shares times Bayes factors in `weights`, and say how many."""
    information = state.information[start : start + STRIDE]
    score = state.score[start:]
    share = prior.share[start:]
    bounds = state.weights
    size = slab.mean[UP]
    narrow_variance = slab.variance[UP]
    wide_variance = slab.variance[WIDE]
    wide_share = slab.share[WIDE]
    for i in range(len(information)):
        narrow = bayes_factor(information[i], abs(score[i]), size, narrow_variance, 0.0)
        wide = bayes_factor(information[i], score[i], 0.0, wide_variance, 0.0)
        bounds[i] = share[i] * ((1 - wide_share) * narrow + wide_share * wide)
    return len(information)


@compiled
def scan(data: Surrogate, prior: Prior, slab: Slab, state: State, rng: Generator) -> None:
    """Offer every column a flip. Most are spared it by the bound on their odds."""
    least_odds = np.exp(LEAST_LOG_ODDS)
    start = prior.n_fixed
    while start < len(state.slot_of):
        entry_odds = prior.entry_odds[state.n_active[0]]
        for i in range(bound_odds(prior, slab, state, start)):
            j = start
            start += 1
            uniform = rng.random()
            may_enter = entry_odds > 0 and uniform < max(entry_odds * state.weights[i], least_odds)
            if (state.slot_of[j] != NONE or may_enter) and flip(data, prior, slab, state, j, uniform, rng):
                break  # the bounds are out of date


@compiled
def replacement_weights(prior: Prior, slab: Slab, state: State, a: int, kind: int, weights: Floats) -> float:
    """Fill in how well each column, as this kind, would take slot a's place. Returns their sum."""
    own_information, own_score = without_slot(state, a, state.column[a])
    own_kind = state.kind[a]
    offset = bayes_exponent(own_information, own_score, slab.mean[own_kind], slab.variance[own_kind])
    mean = slab.mean[kind]
    variance = slab.variance[kind]
    precision = 1 / state.covariance[a, a]
    slot_mean = state.mean[a]
    regression = state.regression[a]
    information = state.information
    score = state.score
    share = prior.share
    for j in range(len(weights)):  # `without_slot`, spelt out so that the loop vectorises
        ratio = regression[j] * precision
        freed = information[j] + ratio * regression[j]
        weights[j] = share[j] * bayes_factor(freed, score[j] + ratio * slot_mean, mean, variance, offset)
    for b in range(state.n_active[0]):
        if b != a:
            weights[state.column[b]] = 0
    total = 0.0
    for j in range(len(weights)):
        total += weights[j]
    return total


@compiled
def swap(data: Surrogate, prior: Prior, slab: Slab, state: State, rng: Generator) -> None:
    """Draw a random slot's column afresh, among all that could take its place.

    A wide coefficient stays wide, and a narrow one may change its sign. The weights depend only on the other
    slots, so they serve several tries.
    """
    features = len(state.slot_of)
    a = prior.n_fixed + int(rng.random() * (state.n_active[0] - prior.n_fixed))
    first_kind = WIDE if state.kind[a] == WIDE else UP
    n_kinds = 1 if state.kind[a] == WIDE else 2
    weights = state.weights[: n_kinds * features]
    total = 0.0
    for i in range(n_kinds):
        part = weights[i * features : (i + 1) * features]
        total += replacement_weights(prior, slab, state, a, first_kind + i, part)

    for _ in range(SWAP_TRIES):
        own = (state.kind[a] - first_kind) * features + state.column[a]
        own_weight = weights[own]
        point = rng.random() * total - own_weight
        if point < 0:  # the slot's own column, as it mostly is
            continue
        weights[own] = 0
        chosen = pick(weights, point)
        weights[own] = own_weight
        kind = first_kind + chosen // features
        if chosen != NONE and attempt(data, slab, state, a, chosen % features, kind, 0.0, rng):
            a = state.n_active[0] - 1


# Moves within a model.


@compiled
def set_scales(prior: Prior, slab: Slab, size: float, width: float) -> float:
    """Give the slab these scales, and return their log prior."""
    slab.mean[UP] = size
    slab.mean[DOWN] = -size
    slab.variance[UP] = (prior.narrow * size) ** 2
    slab.variance[DOWN] = slab.variance[UP]
    slab.variance[WIDE] = width**2
    if size < prior.least_size or size > width:
        return -1e30
    log_normal = np.log(size / prior.median_size) ** 2 + np.log(width / prior.median_width) ** 2
    taper = (size / prior.size_taper) ** 2 + (width / prior.width_taper) ** 2
    return -(log_normal + taper) / 2


@compiled
def slab_density(slab: Slab, coef: float, parts: Floats) -> float:
    """The slab's density at `coef`, up to a constant. Fills each kind's part of it."""
    for kind in range(FIXED):
        exponent = -((coef - slab.mean[kind]) ** 2) / slab.variance[kind] / 2
        parts[kind] = slab.share[kind] * fast_exp(exponent) / np.sqrt(slab.variance[kind])
    return parts[UP] + parts[DOWN] + parts[WIDE]


@compiled
def log_slab_posterior(prior: Prior, slab: Slab, state: State, size: float, width: float) -> float:
    """Give the slab these scales, and return their log posterior given the coefficients."""
    total = set_scales(prior, slab, size, width)
    for a in range(prior.n_fixed, state.n_active[0]):
        total += np.log(slab_density(slab, state.coef[a], state.kind_weights))
    return total


@compiled
def update_slab(prior: Prior, slab: Slab, state: State, rng: Generator) -> None:
    """Given the coefficients, move the slab's scales, then draw the kinds and the wide kind's share."""
    size = slab.mean[UP]
    width = np.sqrt(slab.variance[WIDE])
    current = log_slab_posterior(prior, slab, state, size, width)
    for turn in range(4):
        stretch = np.exp(rng.standard_normal() * rng.random())
        new_size = size * stretch if turn % 2 == 0 else size
        new_width = width if turn % 2 == 0 else width * stretch
        proposed = log_slab_posterior(prior, slab, state, new_size, new_width)
        if rng.random() < fast_exp(proposed - current):
            size = new_size
            width = new_width
            current = proposed
    set_scales(prior, slab, size, width)

    # A Beta variable with whole parameters is a ratio of sums of exponentials.
    wide_sum = 0.0
    narrow_sum = 0.0
    for _ in range(prior.wide_count):
        wide_sum -= np.log(1 - rng.random())
    for _ in range(prior.narrow_count):
        narrow_sum -= np.log(1 - rng.random())
    for a in range(prior.n_fixed, state.n_active[0]):
        density = slab_density(slab, state.coef[a], state.kind_weights)
        state.kind[a] = max(pick(state.kind_weights, rng.random() * density), 0)
        if state.kind[a] == WIDE:
            wide_sum -= np.log(1 - rng.random())
        else:
            narrow_sum -= np.log(1 - rng.random())
    slab.share[WIDE] = wide_sum / (wide_sum + narrow_sum)
    slab.share[UP] = (1 - slab.share[WIDE]) / 2
    slab.share[DOWN] = slab.share[UP]


@compiled
def log_marginal(data: Surrogate, slab: Slab, state: State, L: Floats, centre: Floats) -> float:
    """The surrogate's log marginal likelihood. Fills the factor L of the slots' precision, and Lᵀ·mean."""
    total = 0.0
    for a in range(len(centre)):
        mean = slab.mean[state.kind[a]]
        variance = slab.variance[state.kind[a]]
        for b in range(a + 1):
            rest = data.gram[state.column[a], state.column[b]]
            for c in range(b):
                rest -= L[a, c] * L[b, c]
            L[a, b] = rest / L[b, b] if b < a else np.sqrt(max(rest, 0.0) + 1 / variance)
        rest = data.score[state.column[a]] + mean / variance
        for c in range(a):
            rest -= L[a, c] * centre[c]
        centre[a] = rest / L[a, a]
        total += (centre[a] ** 2 - mean**2 / variance - np.log(variance * L[a, a] ** 2)) / 2
    return total


@compiled
def update_coefficients(data: Surrogate, prior: Prior, slab: Slab, state: State, rng: Generator) -> None:
    """Move all coefficients together with the slab's scales. This overwrites the surrogate's posterior."""
    k = state.n_active[0]
    L = state.covariance
    coef = state.vectors[0, :k]
    centre = state.vectors[1, :k]
    noise = state.vectors[2, :k]  # the coefficients, standardised by the surrogate's posterior
    new_noise = state.vectors[3, :k]
    size = slab.mean[UP]
    width = np.sqrt(slab.variance[WIDE])
    current = set_scales(prior, slab, size, width) + log_marginal(data, slab, state, L, centre)
    for a in range(k):
        noise[a] = -centre[a]
        add_multiple(noise[: a + 1], state.coef[a], L[a])

    for turn in range(4):
        stretch = np.exp(rng.standard_normal() / np.sqrt(1 + k - prior.n_fixed))
        new_size = size * stretch
        new_width = width * stretch if turn % 2 else width
        proposed = set_scales(prior, slab, new_size, new_width) + log_marginal(data, slab, state, L, centre)
        step = rng.random() ** 2  # Crank–Nicolson steps of all lengths: short ones free a chain in the tails
        for a in range(k):
            new_noise[a] = np.sqrt(1 - step**2) * noise[a] + step * rng.standard_normal()
            coef[a] = centre[a] + new_noise[a]
        for a in range(k - 1, -1, -1):  # back substitution with Lᵀ
            coef[a] /= L[a, a]
            add_multiple(coef[:a], -coef[a], L[a])
        gap = log_likelihood_gap(data, state.column, coef, state.log_odds)
        if rng.random() < fast_exp(gap - state.gap[0] + proposed - current):
            state.gap[0] = gap
            current = proposed
            size = new_size
            width = new_width
            assign(noise, new_noise)
            assign(state.coef[:k], coef)
    set_scales(prior, slab, size, width)


@compiled
def rebuild(data: Surrogate, slab: Slab, state: State) -> None:
    """Compute the surrogate's posterior afresh, for the slab's present scales."""
    for j in range(len(state.information)):
        state.information[j] = data.gram[j, j]
        state.score[j] = data.score[j]
    k = state.n_active[0]
    state.n_active[0] = 0
    for _ in range(k):
        enter(data, slab, state)


# Moves that change one coefficient and hold the rest, with no help from the surrogate. They free a chain
# where the likelihood is flat and the surrogate is not, as it is for a rare mutation seen only in cases.


@compiled
def try_change(
    data: Surrogate, state: State, j: int, change: float, log_ratio: float, rng: Generator
) -> bool:
    """Whether to add `change` to column j's coefficient. If so, `log_odds` and `fit` follow."""
    assign(state.trial, state.log_odds)
    add_multiple(state.trial, np.float32(change), data.Z[j])
    fit = log_likelihood(data.y, state.trial)
    if rng.random() >= fast_exp(fit - state.fit[0] + log_ratio):
        return False
    assign(state.log_odds, state.trial)
    state.fit[0] = fit
    return True


@compiled
def birth_log_ratio(prior: Prior, state: State, j: int, others: int) -> float:
    """The prior odds that column j joins so many others, times the odds of proposing its death."""
    candidates = len(state.slot_of) - prior.n_fixed
    return np.log(prior.entry_odds[others] * prior.share[j] * candidates / (others + 1 - prior.n_fixed))


@compiled
def birth(data: Surrogate, prior: Prior, slab: Slab, state: State, rng: Generator) -> None:
    """Propose a random column, with a coefficient from the slab."""
    k = state.n_active[0]
    j = prior.n_fixed + int(rng.random() * (len(state.slot_of) - prior.n_fixed))
    if state.slot_of[j] != NONE or prior.entry_odds[k] == 0:
        return
    kind = max(pick(slab.share, rng.random()), 0)
    coef = slab.mean[kind] + rng.standard_normal() * np.sqrt(slab.variance[kind])
    if try_change(data, state, j, coef, birth_log_ratio(prior, state, j, k), rng):
        state.column[k] = j
        state.coef[k] = coef
        state.slot_of[j] = k
        state.n_active[0] += 1


@compiled
def death(data: Surrogate, prior: Prior, state: State, a: int, rng: Generator) -> None:
    """Propose that slot a's coefficient becomes zero."""
    last = state.n_active[0] - 1
    j = state.column[a]
    if try_change(data, state, j, -state.coef[a], -birth_log_ratio(prior, state, j, last), rng):
        state.slot_of[state.column[last]] = a
        state.slot_of[j] = NONE
        state.column[a] = state.column[last]
        state.coef[a] = state.coef[last]
        state.n_active[0] = last


@compiled
def random_walk(data: Surrogate, slab: Slab, state: State, a: int, rng: Generator) -> None:
    """Propose a step for slot a's coefficient."""
    step = rng.standard_normal() * rng.random() * np.sqrt(slab.variance[WIDE])
    before = slab_density(slab, state.coef[a], state.kind_weights)
    after = slab_density(slab, state.coef[a] + step, state.kind_weights)
    if try_change(data, state, state.column[a], step, np.log(after / before), rng):
        state.coef[a] += step


@compiled
def single_moves(data: Surrogate, prior: Prior, slab: Slab, state: State, rng: Generator) -> None:
    """Births, deaths and steps. They leave the kinds and the surrogate's posterior out of date."""
    log_likelihood_gap(data, state.column, state.coef[: state.n_active[0]], state.log_odds)
    state.fit[0] = log_likelihood(data.y, state.log_odds)
    for _ in range(max(SINGLE_MOVES * SINGLE_MOVE_ROWS // max(len(data.y), SINGLE_MOVE_ROWS), 4)):
        free = state.n_active[0] - prior.n_fixed
        a = prior.n_fixed + int(rng.random() * free)
        choice = rng.random()
        if choice < 0.4:
            birth(data, prior, slab, state, rng)
        elif free > 0 and choice < 0.8:
            death(data, prior, state, a, rng)
        elif free > 0:
            random_walk(data, slab, state, a, rng)
    state.gap[0] = log_likelihood_gap(data, state.column, state.coef[: state.n_active[0]], state.log_odds)


@entry_point
def advance(data: Surrogate, prior: Prior, slab: Slab, state: State, trace: Floats, rng: Generator) -> None:
    """Run a sweep for each row of `trace`, which must be zero, and leave the coefficients there."""
    for sweep in range(len(trace)):
        if sweep % SWEEPS == 0:
            single_moves(data, prior, slab, state, rng)
            update_slab(prior, slab, state, rng)
            update_coefficients(data, prior, slab, state, rng)
            rebuild(data, slab, state)
        scan(data, prior, slab, state, rng)
        if state.n_active[0] > prior.n_fixed:
            for _ in range(SWAPS):
                swap(data, prior, slab, state, rng)
        for a in range(state.n_active[0]):
            trace[sweep, state.column[a]] = state.coef[a]
