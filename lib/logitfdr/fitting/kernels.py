"""The compiled core of the lasso: an active-set quasi-Newton method.

Row j of `Z` is a column of the design. `R` is an upper Cholesky factor of the Hessian of the `active`
columns, taken at earlier log odds. It is updated as columns enter and leave, and L-BFGS (Nocedal and
Wright, Numerical Optimization, section 7.2) makes up for its age. A column's "slot" is its place among the
active ones. The kernels share one module because numba's cache does not notice changes in other files.
"""

from typing import NamedTuple

import numpy as np

from ..checks import Floats, Indices
from .compiling import compiled, entry_point

# These constants affect the speed alone, since every fit is verified. They were set on the benchmarks.
MEMORY = 24  # pairs that L-BFGS remembers
FREE_STEPS = 3  # even a fresh factor needs about so many, so they do not count against an old one
NEAR_MISS = 0.98  # an inactive column is watched once its score is this share of its penalty
LINE = 16  # single-precision numbers in a line of the cache, and in the widest vector register
BAR_GROWTH = 1.2  # of the bar that an entering column must clear, while too many clear it


class Objective(NamedTuple):
    """The sum of the rows' losses, plus penalty·Σ weights·|coef|."""

    single: Floats  # Z, each of whose rows goes on with zeros to fill whole lines of the cache
    double: Floats  # the same in double precision. One of the two is empty, so one compilation serves both
    signs: Floats  # 2y − 1, or 0 for a row that is held out
    weights: Floats
    penalty: float
    slack: Floats  # the unit in which each column's violation of the KKT conditions is measured
    longest: float  # no column of Z has a greater length


class Fit(NamedTuple):
    """A point on the way to the minimum, which the kernels move in place."""

    coef: Floats
    orthant: Floats  # the sign of an active penalised column, and 0 for any other
    score: Floats  # Zᵀ·residuals
    log_odds: Floats
    checked: Floats  # the residuals when all columns were last checked
    ceiling: Floats  # at least |Z·checked|, which spares most columns the next check


class Factor(NamedTuple):
    """RᵀR = Z·diag(curvature)·Zᵀ over the active columns, with its diagonal raised by the share `ridge`.

    R is 0 below its diagonal, and its rows are whole lines of the cache.
    """

    R: Floats
    active: Indices
    curvature: Floats
    ridge: float


class History(NamedTuple):
    """The pairs of L-BFGS, by slot: each step, and the change in the gradient that it caused."""

    steps: Floats
    changes: Floats


class Residuals(NamedTuple):
    """Each row's label less its risk, in both precisions and as long as a row of Z."""

    single: Floats
    double: Floats


# Vectors


@compiled
def dot(a: Floats, b: Floats) -> np.floating:
    total = a.dtype.type(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def add_multiple(target: Floats, multiple: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += multiple * source[i]


@compiled
def whole_lines(count: int) -> int:
    """The next multiple of LINE. A loop of such a length ends with no slow steps of single numbers."""
    return (count + LINE - 1) // LINE * LINE


@compiled
def shift_left(row: Floats) -> None:
    for i in range(len(row) - 1):
        row[i] = row[i + 1]


@compiled
def correlate(Z: Floats, columns: Indices, vector: Floats, out: Floats) -> None:
    """out[j] = Z[j]·vector for the given columns, four at a time to share the loads of `vector`."""
    last = len(columns) - 1
    for k in range(0, len(columns), 4):
        a = columns[k]
        b = columns[min(k + 1, last)]
        c = columns[min(k + 2, last)]
        d = columns[min(k + 3, last)]
        sum_a = sum_b = sum_c = sum_d = Z.dtype.type(0)
        for i in range(len(vector)):
            sum_a += Z[a, i] * vector[i]
            sum_b += Z[b, i] * vector[i]
            sum_c += Z[c, i] * vector[i]
            sum_d += Z[d, i] * vector[i]
        out[a] = sum_a
        out[b] = sum_b
        out[c] = sum_c
        out[d] = sum_d


@compiled
def combine(Z: Floats, columns: Indices, coef: Floats, out: Floats) -> None:
    """out = Σ coef[j]·Z[j] over the given columns, four at a time to share the stores.

    It starts from the last, which `correlate` has just left in the cache.
    """
    real = Z.dtype.type
    out[:] = 0
    in_fours = len(columns) - len(columns) % 4
    for k in range(in_fours - 4, -1, -4):
        a = columns[k]
        b = columns[k + 1]
        c = columns[k + 2]
        d = columns[k + 3]
        coef_a = real(coef[a])
        coef_b = real(coef[b])
        coef_c = real(coef[c])
        coef_d = real(coef[d])
        for i in range(len(out)):
            out[i] += coef_a * Z[a, i] + coef_b * Z[b, i] + coef_c * Z[c, i] + coef_d * Z[d, i]
    for j in columns[in_fours:]:
        add_multiple(out, real(coef[j]), Z[j])


@compiled
def score_columns(objective: Objective, columns: Indices, residuals: Residuals, score: Floats) -> None:
    """`correlate`, in the precision that Z has."""
    if len(objective.double):
        correlate(objective.double, columns, residuals.double, score)
    else:
        correlate(objective.single, columns, residuals.single, score)


@compiled
def predict(objective: Objective, columns: Indices, coef: Floats, log_odds: Floats) -> None:
    """`combine`, in the precision that Z has."""
    if len(objective.double):
        combine(objective.double, columns, coef, log_odds)
    else:
        rounded = np.empty(objective.single.shape[1], np.float32)
        combine(objective.single, columns, coef, rounded)
        for i in range(len(log_odds)):
            log_odds[i] = rounded[i]


# The loss


@compiled
def fast_exp_minus(x: float) -> float:
    """exp(−x) for x ≥ 0, as a Taylor series to the power 2⁸: unlike the C library's, it vectorises."""
    small = min(x, 100.0) / -256
    value = 1.0
    for order in range(9, 0, -1):  # Horner's rule
        value = 1 + value * small * (1 / order)
    for _ in range(8):
        value *= value
    return value


@compiled
def evaluate(signs: Floats, log_odds: Floats, shift: Floats, length: float, residuals: Residuals) -> float:
    """The loss at log_odds + length·shift, and its residuals. A row whose sign is 0 is held out."""
    loss = 0.0
    for start in range(0, len(signs), 512):  # one logarithm serves a product of 512 terms of at most 2
        block = slice(start, start + 512)
        sign = signs[block]
        origin = log_odds[block]
        move = shift[block]
        residual = residuals.double[block]
        product = 1.0
        for i in range(len(sign)):
            margin = sign[i] * (origin[i] + length * move[i])
            tail = fast_exp_minus(abs(margin))
            numerator = max(tail, 1e-20) if margin > 0 else 1.0  # subnormal numbers would be slow
            residual[i] = sign[i] * numerator / (1 + tail)
            product *= 1 + tail
            loss += max(-margin, 0.0)
        loss += np.log(product)
    for i in range(len(signs)):
        residuals.single[i] = residuals.double[i]
    return loss


# The Cholesky factor


@compiled
def solve_forward(R: Floats, size: int, targets: Floats) -> None:
    """x ← R⁻ᵀx for each row x of `targets`, by blocks of four rows of R. Past `size`, x is spoilt."""
    in_fours = size - size % 4
    for k in range(0, in_fours, 4):
        start = k - k % LINE
        a = R[k, start:]
        b = R[k + 1, start:]
        c = R[k + 2, start:]
        d = R[k + 3, start:]
        for t in range(len(targets)):
            x = targets[t]
            x_a = x[k] / R[k, k]
            x_b = (x[k + 1] - x_a * R[k, k + 1]) / R[k + 1, k + 1]
            x_c = (x[k + 2] - x_a * R[k, k + 2] - x_b * R[k + 1, k + 2]) / R[k + 2, k + 2]
            x_d = x[k + 3] - x_a * R[k, k + 3] - x_b * R[k + 1, k + 3] - x_c * R[k + 2, k + 3]
            x_d /= R[k + 3, k + 3]
            rest = x[start:]
            for i in range(len(rest)):
                rest[i] -= x_a * a[i] + x_b * b[i] + x_c * c[i] + x_d * d[i]
            x[k] = x_a
            x[k + 1] = x_b
            x[k + 2] = x_c
            x[k + 3] = x_d
    for t in range(len(targets)):
        for row in range(in_fours, size):
            substitute(R, in_fours, row, targets[t])


@compiled
def substitute(R: Floats, start: int, row: int, x: Floats) -> None:
    """Finish x[row] in a forward substitution that has already used the rows before `start`."""
    for above in range(start, row):
        x[row] -= R[above, row] * x[above]
    x[row] /= R[row, row]


@compiled
def solve_backward(R: Floats, size: int, x: Floats) -> None:
    """x ← R⁻¹x, by the same blocks."""
    solved = np.zeros(len(x), x.dtype)
    in_fours = size - size % 4
    for row in range(size - 1, in_fours - 1, -1):
        solved[row] = (x[row] - dot(R[row, row:size], solved[row:])) / R[row, row]
    for k in range(in_fours - 4, -1, -4):
        start = k - k % LINE
        rest = solved[start:]
        a = R[k, start:]
        b = R[k + 1, start:]
        c = R[k + 2, start:]
        d = R[k + 3, start:]
        x_a = x[k]
        x_b = x[k + 1]
        x_c = x[k + 2]
        x_d = x[k + 3]
        for i in range(len(rest)):
            x_a -= a[i] * rest[i]
            x_b -= b[i] * rest[i]
            x_c -= c[i] * rest[i]
            x_d -= d[i] * rest[i]
        x_d /= R[k + 3, k + 3]
        x_c = (x_c - x_d * R[k + 2, k + 3]) / R[k + 2, k + 2]
        x_b = (x_b - x_d * R[k + 1, k + 3] - x_c * R[k + 1, k + 2]) / R[k + 1, k + 1]
        solved[k] = (x_a - x_d * R[k, k + 3] - x_c * R[k, k + 2] - x_b * R[k, k + 1]) / R[k, k]
        solved[k + 1] = x_b
        solved[k + 2] = x_c
        solved[k + 3] = x_d
    for k in range(size):
        x[k] = solved[k]


@compiled
def hessian_rows(Z: Floats, curvature: Floats, columns: Indices, out: Floats) -> None:
    """Fill `out` with the last rows of the Hessian of these columns, reading each column once for all."""
    first = len(columns) - len(out)
    weighted = np.zeros((len(out), Z.shape[1]), Z.dtype)
    for row in range(len(out)):
        j = columns[first + row]
        for i in range(len(curvature)):
            weighted[row, i] = curvature[i] * Z[j, i]
    products = np.empty(len(Z))
    for start in range(0, len(columns), 4):
        few = columns[start : start + 4]
        for row in range(len(out)):
            correlate(Z, few, weighted[row], products)
            for k in range(len(few)):
                out[row, start + k] = products[few[k]]


@compiled
def append(objective: Objective, factor: Factor, factored: int, size: int) -> None:
    """Extend the factor from the first `factored` slots to `size`."""
    R = factor.R
    count = size - factored
    borders = np.zeros((count, whole_lines(size)), R.dtype)
    if len(objective.double):
        hessian_rows(objective.double, factor.curvature, factor.active[:size], borders)
    else:
        hessian_rows(objective.single, factor.curvature, factor.active[:size], borders)

    hessian = borders.copy()
    solve_forward(R, factored, borders)
    for new in range(count):
        slot = factored + new
        border = borders[new]
        for earlier in range(new):
            row = factored + earlier
            border[row] = (hessian[new, row] - dot(border[:row], borders[earlier])) / R[row, row]
        for k in range(slot):
            R[k, slot] = border[k]
        square = hessian[new, slot]
        unexplained = max(square - dot(border[:slot], border), 0.0)
        R[slot, slot] = np.sqrt(unexplained + factor.ridge * square + 1e-20)


@compiled
def remove(R: Floats, active: Indices, slot: int) -> None:
    """Take one column out of the factor, and restore its triangle by Givens rotations."""
    size = len(active)
    removed_row = R[slot, :size].copy()
    for k in range(slot):
        shift_left(R[k, slot:size])
    for k in range(slot + 1, size):
        active[k - 1] = active[k]
        old = R[k, k:size]
        new = R[k - 1, k - 1 :]
        rest = removed_row[k:]
        length = np.sqrt(old[0] * old[0] + rest[0] * rest[0])
        cosine = old[0] / length
        sine = rest[0] / length
        for i in range(len(old)):
            kept = cosine * old[i] + sine * rest[i]
            rest[i] = cosine * rest[i] - sine * old[i]
            new[i] = kept


# Which columns are active


@compiled
def inactive_above(score: Floats, weights: Floats, orthant: Floats, least: float) -> Indices:
    """The inactive columns whose score, over their weight, is at least `least`."""
    found = np.empty(len(score), np.int64)
    count = 0
    for j in range(len(score)):
        found[count] = j  # written always and kept sometimes, since a branch would be mispredicted
        inactive = (orthant[j] == 0) & (weights[j] > 0)
        count += inactive & (abs(score[j]) >= least * weights[j])
    return found[:count]


@compiled
def worst_excess(objective: Objective, score: Floats, columns: Indices) -> float:
    """By how many times its slack the worst of some inactive columns exceeds its penalty."""
    worst = 0.0
    for j in columns:
        excess = abs(score[j]) - objective.penalty * objective.weights[j]
        worst = max(worst, excess / objective.slack[j])
    return worst


@compiled
def doubtful_columns(objective: Objective, fit: Fit, residuals: Residuals) -> Indices:
    """Score those inactive columns that may exceed their penalty, and return them.

    The residuals are a multiple of those last checked, plus a drift. By Cauchy and Schwarz's inequality,
    the drift adds at most its length times a column's to any score.
    """
    checked = fit.checked
    current = residuals.double
    ceiling = fit.ceiling
    score = fit.score
    overlap = 0.0
    square = 1e-100
    for i in range(len(checked)):
        overlap += checked[i] * current[i]
        square += checked[i] * checked[i]
    multiple = max(overlap / square, 0.0)
    drift = 0.0
    for i in range(len(checked)):
        drift += (current[i] - multiple * checked[i]) ** 2
        checked[i] = current[i]
    most_added = objective.longest * np.sqrt(drift)
    orthant = fit.orthant
    weights = objective.weights
    for j in range(len(ceiling)):
        ceiling[j] = multiple * ceiling[j] + most_added
        inactive = (orthant[j] == 0) & (weights[j] > 0)
        score[j] *= multiple if inactive else 1.0  # a guess, which only decides what is watched

    doubtful = inactive_above(ceiling, weights, orthant, objective.penalty)
    score_columns(objective, doubtful, residuals, score)
    for j in doubtful:
        ceiling[j] = abs(score[j])
    return doubtful


@compiled
def admission_bar(objective: Objective, fit: Fit, columns: Indices, bar: float, most: int) -> float:
    """Raise `bar` until it admits about `most` inactive columns: of a crowd, most would leave again."""
    while True:
        count = 0
        for j in columns:
            excess = abs(fit.score[j]) - objective.penalty * objective.weights[j]
            count += fit.orthant[j] == 0 and excess > BAR_GROWTH * bar * objective.slack[j]
        if count < most:
            return bar
        bar *= BAR_GROWTH


@compiled
def release(orthant: Floats, before: Indices, after: Indices) -> None:
    """Clear the signs of the columns that have left the active set, whose order has not changed."""
    kept = 0
    for j in before:
        if kept < len(after) and after[kept] == j:
            kept += 1
        else:
            orthant[j] = 0


@entry_point
def extrapolate(fit: Fit, factor: Factor, size: int, previous: Floats, momentum: float) -> int:
    """Carry the coefficients on along the path, drop those that reach 0, and return how many are left."""
    for slot in range(size - 1, -1, -1):
        j = factor.active[slot]
        fit.coef[j] += momentum * (fit.coef[j] - previous[j])
        if fit.orthant[j] != 0 and fit.coef[j] * fit.orthant[j] <= 0:
            fit.coef[j] = 0
            fit.orthant[j] = 0
            remove(factor.R, factor.active[:size], slot)
            size -= 1
    return size


# The quasi-Newton step


@compiled
def apply_inverse_hessian(R: Floats, scale: float, history: History, pairs: int, x: Floats) -> None:
    """x ← H·x by the two loops of L-BFGS, whose first guess at H is scale·(RᵀR)⁻¹."""
    steps = history.steps
    changes = history.changes
    shares = np.empty(pairs, x.dtype)
    for m in range(pairs - 1, -1, -1):
        shares[m] = dot(x, steps[m])
        add_multiple(x, -shares[m], changes[m])
    padded = np.zeros((1, whole_lines(len(x))), x.dtype)
    for k in range(len(x)):
        padded[0, k] = scale * x[k]
    solve_forward(R, len(x), padded)
    solve_backward(R, len(x), padded[0])
    for k in range(len(x)):
        x[k] = padded[0, k]
    for m in range(pairs):
        add_multiple(x, shares[m] - dot(x, changes[m]), steps[m])


@compiled
def first_zero(fit: Fit, active: Indices, step: Floats, x: Floats) -> tuple[int, float]:
    """The slot whose coefficient first reaches 0 on the way from coef + step along x, or −1, and how far."""
    slot = -1
    reach = 1.0
    for k, j in enumerate(active):
        room = max((fit.coef[j] + step[j]) * fit.orthant[j], 0.0)
        speed = -x[k] * fit.orthant[j]
        if speed > 0 and room < reach * speed:
            slot = k
            reach = room / speed
    return slot, reach


@compiled
def find_step(
    fit: Fit,
    factor: Factor,
    size: int,
    scale: float,
    history: History,
    pairs: int,
    downhill: Floats,
    step: Floats,
) -> int:
    """Follow the quasi-Newton direction. Where a coefficient reaches 0, drop it and turn.

    Fills `step`, and returns how many columns are still active.
    """
    active = factor.active
    for j in active[:size]:
        step[j] = 0
    remaining = 1.0
    while True:
        x = np.empty(size, factor.R.dtype)
        for k in range(size):
            x[k] = remaining * downhill[active[k]]
        apply_inverse_hessian(factor.R, scale, history, pairs, x)
        slot, reach = first_zero(fit, active[:size], step, x)
        for k in range(size):
            step[active[k]] += reach * x[k]
        if slot < 0:
            return size
        step[active[slot]] = -fit.coef[active[slot]]
        remove(factor.R, active[:size], slot)
        for m in range(pairs):
            shift_left(history.steps[m, slot:size])
            shift_left(history.changes[m, slot:size])
        size -= 1
        remaining *= 1 - reach


@compiled
def take_step(
    objective: Objective, fit: Fit, moved: Indices, step: Floats, loss: float, residuals: Residuals
) -> tuple[float, float]:
    """Shorten the step until the objective falls, and take it. Returns the share taken and the new loss."""
    signs = objective.signs
    shift = np.empty(len(signs))
    predict(objective, moved, step, shift)
    penalty_change = 0.0
    for j in moved:
        penalty_change += objective.penalty * objective.weights[j] * fit.orthant[j] * step[j]
    rounding = 1e-12 * len(signs)
    length = 1.0
    trial = evaluate(signs, fit.log_odds, shift, length, residuals)
    while trial + length * penalty_change > loss + rounding and length > 1e-12:
        length /= 3
        trial = evaluate(signs, fit.log_odds, shift, length, residuals)
    add_multiple(fit.log_odds, length, shift)
    for j in moved:
        fit.coef[j] += length * step[j]
    return length, trial


@compiled
def update_downhill(objective: Objective, fit: Fit, active: Indices, downhill: Floats) -> float:
    """Set minus the objective's gradient in the active columns, and return its largest size in slacks."""
    worst = 0.0
    for j in active:
        downhill[j] = fit.score[j] - objective.penalty * objective.weights[j] * fit.orthant[j]
        worst = max(worst, abs(downhill[j]) / objective.slack[j])
    return worst


@compiled
def record_pair(
    objective: Objective,
    fit: Fit,
    active: Indices,
    step: Floats,
    downhill: Floats,
    history: History,
    pair: int,
) -> float:
    """Write the last step into the history, given the `downhill` that it started from.

    Returns the multiple of that step which would have been best, or 0 if it showed no curvature.
    """
    curvature = 0.0
    slope = 0.0
    for k, j in enumerate(active):
        now = fit.score[j] - objective.penalty * objective.weights[j] * fit.orthant[j]
        change = downhill[j] - now
        history.steps[pair, k] = step[j]
        history.changes[pair, k] = change
        curvature += step[j] * change
        slope += step[j] * downhill[j]
    if not curvature > 1e-6 * slope > 0:
        return 0.0
    for k in range(len(active)):  # so that step·change = 1, which spares the two loops a division
        history.steps[pair, k] /= np.sqrt(curvature)
        history.changes[pair, k] /= np.sqrt(curvature)
    return slope / curvature


@entry_point
def descend(
    objective: Objective,
    fit: Fit,
    factor: Factor,
    size: int,
    scale: float,
    patience: int,
    tolerance: float,
    screen: float,
) -> tuple[bool, int, float, int]:
    """Minimise the objective, until no column's KKT violation is above tolerance·slack.

    `size` columns are active, `scale` corrects the factor's length of step, and `patience` counts the steps
    left until a fresh factor would be cheaper. Columns whose last score was below `screen` are checked only
    at the end. Returns whether it converged, and the new size, scale and patience. If it did not, it wants
    a fresh factor, or room for a larger one.
    """
    weights = objective.weights
    penalty = objective.penalty
    active = factor.active
    score = fit.score
    orthant = fit.orthant

    history = History(
        steps=np.empty((MEMORY, len(active)), factor.R.dtype),
        changes=np.empty((MEMORY, len(active)), factor.R.dtype),
    )
    pairs = np.int64(0)
    step = np.empty(len(score))
    downhill = np.empty(len(score))
    width = whole_lines(len(objective.signs))
    residuals = Residuals(single=np.zeros(width, np.float32), double=np.zeros(width, np.float64))

    predict(objective, active[:size], fit.coef, fit.log_odds)
    loss = evaluate(objective.signs, fit.log_odds, fit.log_odds, 0.0, residuals)
    watched = inactive_above(score, weights, orthant, screen)
    steps_taken = 0
    while True:
        # Measure how far the active columns, the watched ones and at last all others are from optimal.
        score_columns(objective, active[:size], residuals, score)
        score_columns(objective, watched, residuals, score)
        best_multiple = 0.0
        if steps_taken:
            best_multiple = record_pair(objective, fit, active[:size], step, downhill, history, pairs)
        worst = update_downhill(objective, fit, active[:size], downhill)
        worst = max(worst, worst_excess(objective, score, watched))
        if worst <= tolerance:
            doubtful = doubtful_columns(objective, fit, residuals)
            worst = worst_excess(objective, score, doubtful)
            if worst <= tolerance:
                return True, size, scale, patience
            watched = inactive_above(score, weights, orthant, NEAR_MISS * penalty)

        steps_taken += 1
        if steps_taken > FREE_STEPS:
            patience -= 1
        if patience < 0:
            return False, size, scale, patience
        if best_multiple > 0:
            if pairs == 0:
                scale *= min(max(best_multiple, 0.5), 2.0)
            pairs = (pairs + 1) % MEMORY

        # Let in the columns that break their bound by most.
        bar = admission_bar(objective, fit, watched, max(tolerance, worst / 8), 8 + size // 8)
        factored = size
        for j in watched:
            if orthant[j] == 0 and abs(score[j]) - penalty * weights[j] > bar * objective.slack[j]:
                if size == len(active):
                    return False, size, scale, patience
                active[size] = j
                orthant[j] = 1.0 if score[j] > 0 else -1.0
                downhill[j] = score[j] - penalty * weights[j] * orthant[j]
                history.steps[:pairs, size] = 0
                history.changes[:pairs, size] = 0
                size += 1
        if size > factored:
            append(objective, factor, factored, size)

        moved = active[:size].copy()
        size = find_step(fit, factor, size, scale, history, pairs, downhill, step)
        length, loss = take_step(objective, fit, moved, step, loss, residuals)
        if length < 1:
            return False, size, scale, patience
        if size < len(moved):
            release(orthant, moved, active[:size])
            watched = inactive_above(score, weights, orthant, min(screen, NEAR_MISS * penalty))
