"""The compiled core of the lasso: an active-set quasi-Newton method.

Row j of `Z` is a column of the design. `R` is an upper Cholesky factor of the Hessian of the `active`
columns, taken at earlier log odds. It is updated as columns enter and leave, and L-BFGS makes up for its
age. The kernels share one module because numba's cache does not notice changes in other files.
"""

import numpy as np

from ..checks import Floats, Indices
from .compiling import compiled

MEMORY = 24  # pairs that L-BFGS remembers
FREE_STEPS = 3  # even a fresh factor needs about so many, so they do not count against an old one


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
def correlate(Z: Floats, columns: Indices, vector: Floats, out: Floats) -> None:
    """out[j] = Z[j]·vector for the given columns, four at a time to share the loads of `vector`."""
    last = len(columns) - 1
    for k in range(0, len(columns), 4):
        a, b, c, d = (
            columns[k],
            columns[min(k + 1, last)],
            columns[min(k + 2, last)],
            columns[min(k + 3, last)],
        )
        sum_a = sum_b = sum_c = sum_d = Z.dtype.type(0)
        for i in range(len(vector)):
            sum_a += Z[a, i] * vector[i]
            sum_b += Z[b, i] * vector[i]
            sum_c += Z[c, i] * vector[i]
            sum_d += Z[d, i] * vector[i]
        out[a], out[b], out[c], out[d] = sum_a, sum_b, sum_c, sum_d


@compiled
def combine(Z: Floats, columns: Indices, coef: Floats, out: Floats) -> None:
    """out = Σ coef[j]·Z[j] over the given columns, four at a time to share the stores."""
    real = Z.dtype.type
    out[:] = 0
    whole = len(columns) - len(columns) % 4
    for k in range(0, whole, 4):
        a, b, c, d = columns[k], columns[k + 1], columns[k + 2], columns[k + 3]
        of_a, of_b, of_c, of_d = real(coef[a]), real(coef[b]), real(coef[c]), real(coef[d])
        for i in range(len(out)):
            out[i] += of_a * Z[a, i] + of_b * Z[b, i] + of_c * Z[c, i] + of_d * Z[d, i]
    for j in columns[whole:]:
        add_multiple(out, real(coef[j]), Z[j])


@compiled
def decay(x: float) -> float:
    """exp(−x) for x ≥ 0, as a Taylor series to the power 256: unlike the C library's, it vectorises."""
    x = min(x, 100.0) / -256
    value = 1.0
    for order in range(9, 0, -1):
        value = 1 + value * x * (1 / order)
    for _ in range(8):
        value *= value
    return value


@compiled
def evaluate(signs: Floats, log_odds: Floats, shift: Floats, length: float, residual: Floats) -> float:
    """The loss at log_odds + length·shift, and its residuals. A row whose sign is 0 is held out."""
    loss = 0.0
    for start in range(0, len(signs), 512):  # one logarithm serves a product of 512 terms of at most 2
        block = slice(start, start + 512)
        sign, base, move, out = signs[block], log_odds[block], shift[block], residual[block]
        product = 1.0
        for i in range(len(sign)):
            margin = sign[i] * (base[i] + length * move[i])
            tail = decay(abs(margin))
            out[i] = sign[i] * (max(tail, 1e-20) if margin > 0 else 1.0) / (1 + tail)
            product *= 1 + tail
            loss += max(-margin, 0.0)
        loss += np.log(product)
    return loss


@compiled
def solve_forward(R: Floats, x: Floats) -> None:
    """x ← R⁻ᵀx, by blocks of four rows: a loop for each row would spend its time starting up."""
    for k in range(0, len(x), 4):
        end = min(k + 4, len(x))
        for row in range(k, end):
            for above in range(k, row):
                x[row] -= R[above, row] * x[above]
            x[row] /= R[row, row]
        if end < len(x):
            rest, a, b, c, d = x[end:], R[k, end:], R[k + 1, end:], R[k + 2, end:], R[k + 3, end:]
            of_a, of_b, of_c, of_d = x[k], x[k + 1], x[k + 2], x[k + 3]
            for i in range(len(rest)):
                rest[i] -= of_a * a[i] + of_b * b[i] + of_c * c[i] + of_d * d[i]


@compiled
def solve_backward(R: Floats, x: Floats) -> None:
    """x ← R⁻¹x, by the same blocks."""
    for k in range((len(x) - 1) // 4 * 4, -1, -4):
        end = min(k + 4, len(x))
        if end < len(x):
            rest, a, b, c, d = x[end:], R[k, end:], R[k + 1, end:], R[k + 2, end:], R[k + 3, end:]
            at_a, at_b, at_c, at_d = x[k], x[k + 1], x[k + 2], x[k + 3]
            for i in range(len(rest)):
                at_a -= a[i] * rest[i]
                at_b -= b[i] * rest[i]
                at_c -= c[i] * rest[i]
                at_d -= d[i] * rest[i]
            x[k], x[k + 1], x[k + 2], x[k + 3] = at_a, at_b, at_c, at_d
        for row in range(end - 1, k - 1, -1):
            for below in range(row + 1, end):
                x[row] -= R[row, below] * x[below]
            x[row] /= R[row, row]


@compiled
def append(Z: Floats, curvature: Floats, ridge: float, R: Floats, active: Indices, scratch: Floats) -> None:
    """Extend the factor to the last of the active columns."""
    size, j = len(active) - 1, active[-1]
    weighted, border = np.empty_like(curvature), np.empty(size, R.dtype)
    for i in range(len(weighted)):
        weighted[i] = curvature[i] * Z[j, i]
    correlate(Z, active, weighted, scratch)
    for k in range(size):
        border[k] = scratch[active[k]]
    solve_forward(R, border)
    for k in range(size):
        R[k, size] = border[k]
    R[size, size] = np.sqrt(max(scratch[j] - dot(border, border), 0) + ridge * scratch[j] + 1e-20)


@compiled
def close_up(row: Floats) -> None:
    for i in range(len(row) - 1):
        row[i] = row[i + 1]


@compiled
def remove(R: Floats, active: Indices, slot: int) -> None:
    """Take one column out of the factor, and restore its triangle by Givens rotations."""
    size = len(active)
    spill = R[slot, :size].copy()
    for k in range(slot):
        close_up(R[k, slot:size])
    for k in range(slot + 1, size):
        active[k - 1] = active[k]
        old, new, rest = R[k, k:size], R[k - 1, k - 1 :], spill[k:]
        length = np.sqrt(old[0] * old[0] + rest[0] * rest[0])
        cosine, sine = old[0] / length, rest[0] / length
        for i in range(len(old)):
            new[i], rest[i] = cosine * old[i] + sine * rest[i], cosine * rest[i] - sine * old[i]


@compiled
def direction(R: Floats, x: Floats, scale: float, steps: Floats, changes: Floats, pairs: int) -> None:
    """Multiply x by the inverse Hessian of L-BFGS, whose first guess is scale·(RᵀR)⁻¹."""
    shares = np.empty(pairs, x.dtype)
    for m in range(pairs - 1, -1, -1):
        shares[m] = dot(x, steps[m])
        add_multiple(x, -shares[m], changes[m])
    solve_forward(R, x)
    solve_backward(R, x)
    for k in range(len(x)):
        x[k] *= scale
    for m in range(pairs):
        add_multiple(x, shares[m] - dot(x, changes[m]), steps[m])


@compiled
def first_zero(active: Indices, coef: Floats, step: Floats, x: Floats, orthant: Floats) -> tuple[int, float]:
    """The slot whose coefficient first reaches 0 on the way from coef + step along x, or −1, and how far."""
    slot, reach = -1, 1.0
    for k, j in enumerate(active):
        room, speed = max((coef[j] + step[j]) * orthant[j], 0.0), -x[k] * orthant[j]
        if speed > 0 and room < reach * speed:
            slot, reach = k, room / speed
    return slot, reach


@compiled
def extrapolate(
    R: Floats, active: Indices, size: int, coef: Floats, previous: Floats, orthant: Floats, momentum: float
) -> int:
    """Carry the coefficients on along the path, drop those that reach 0, and return how many are left."""
    for slot in range(size - 1, -1, -1):
        j = active[slot]
        coef[j] += momentum * (coef[j] - previous[j])
        if orthant[j] != 0 and coef[j] * orthant[j] <= 0:
            coef[j] = orthant[j] = 0
            remove(R, active[:size], slot)
            size -= 1
    return size


@compiled
def outside(score: Floats, weights: Floats, orthant: Floats, least: float) -> Indices:
    """The inactive columns whose score, over their weight, is at least `least`."""
    found, count = np.empty(len(score), np.int64), 0
    for j in range(len(score)):
        found[count] = j
        count += (orthant[j] == 0) & (weights[j] > 0) & (abs(score[j]) >= least * weights[j])
    return found[:count]


@compiled
def worst_excess(columns: Indices, score: Floats, weights: Floats, slack: Floats, penalty: float) -> float:
    """By how many times its slack the worst of some inactive columns exceeds its penalty."""
    worst = 0.0
    for j in columns:
        worst = max(worst, (abs(score[j]) - penalty * weights[j]) / slack[j])
    return worst


@compiled
def admission(
    columns: Indices,
    score: Floats,
    weights: Floats,
    slack: Floats,
    orthant: Floats,
    penalty: float,
    bar: float,
    most: int,
) -> float:
    """Raise `bar` until it admits about `most` inactive columns: of a crowd, most would leave again."""
    while True:
        count = 0
        for j in columns:
            count += orthant[j] == 0 and abs(score[j]) - penalty * weights[j] > 1.2 * bar * slack[j]
        if count < most:
            return bar
        bar *= 1.2


@compiled
def descend(
    Z: Floats,
    signs: Floats,
    weights: Floats,
    slack: Floats,
    penalty: float,
    tolerance: float,
    screen: float,
    coef: Floats,
    orthant: Floats,
    score: Floats,
    log_odds: Floats,
    curvature: Floats,
    ridge: float,
    R: Floats,
    active: Indices,
    size: int,
    scale: float,
    patience: int,
) -> tuple[bool, int, float, int]:
    """Minimise loss + penalty·Σ weights·|coef|, until no column's KKT violation is above tolerance·slack.

    `orthant` holds the signs of the active penalised columns, and `score` is Zᵀ·residual. Columns whose
    last score was below `screen` are checked only at the end. Returns whether it converged, and the new
    size, scale and patience. If it did not, it wants a fresh factor, or room for a larger one.
    """
    shift, residual = np.empty(len(signs), Z.dtype), np.empty(len(signs), Z.dtype)
    steps, changes = np.empty((MEMORY, len(active)), R.dtype), np.empty((MEMORY, len(active)), R.dtype)
    step, pull, scratch = np.empty(len(coef)), np.empty(len(coef)), np.empty(len(coef))
    combine(Z, active[:size], coef, log_odds)
    shift[:] = 0
    loss = evaluate(signs, log_odds, shift, 0.0, residual)
    candidates = outside(score, weights, orthant, screen)
    pairs, taken = np.int64(0), 0
    while True:
        # Measure how far the active columns, the likely ones and at last all others are from optimal.
        correlate(Z, active[:size], residual, score)
        correlate(Z, candidates, residual, score)
        worst, bend, stretch = worst_excess(candidates, score, weights, slack, penalty), 0.0, 0.0
        for k, j in enumerate(active[:size]):
            now = score[j] - penalty * weights[j] * orthant[j]
            worst = max(worst, abs(now) / slack[j])
            if taken:
                steps[pairs, k], changes[pairs, k] = step[j], pull[j] - now
                bend, stretch = bend + step[j] * (pull[j] - now), stretch + step[j] * pull[j]
            pull[j] = now
        if worst <= tolerance:
            candidates = outside(score, weights, orthant, 0.0)
            correlate(Z, candidates, residual, score)
            worst = worst_excess(candidates, score, weights, slack, penalty)
            if worst <= tolerance:
                return True, size, scale, patience
            candidates = outside(score, weights, orthant, 0.98 * penalty)
        taken += 1
        patience -= taken > FREE_STEPS
        if patience < 0:
            return False, size, scale, patience

        if bend > 1e-6 * stretch > 0:
            if pairs == 0:
                scale *= min(max(stretch / bend, 0.5), 2.0)
            for k in range(size):
                steps[pairs, k] /= np.sqrt(bend)
                changes[pairs, k] /= np.sqrt(bend)
            pairs = (pairs + 1) % MEMORY

        # Let in the columns that break their bound by most.
        bar = admission(
            candidates, score, weights, slack, orthant, penalty, max(tolerance, worst / 8), 8 + size // 8
        )
        for j in candidates:
            if orthant[j] == 0 and abs(score[j]) - penalty * weights[j] > bar * slack[j]:
                if size == len(active):
                    return False, size, scale, patience
                active[size], orthant[j] = j, 1.0 if score[j] > 0 else -1.0
                pull[j] = score[j] - penalty * weights[j] * orthant[j]
                steps[:pairs, size] = changes[:pairs, size] = 0
                size += 1
                append(Z, curvature, ridge, R, active[:size], scratch)

        # Follow the quasi-Newton direction. Where a coefficient reaches 0, drop it and turn.
        moved, remaining = active[:size].copy(), 1.0
        for j in moved:
            step[j] = 0
        while True:
            x = np.empty(size, R.dtype)
            for k in range(size):
                x[k] = remaining * pull[active[k]]
            direction(R, x, scale, steps, changes, pairs)
            slot, reach = first_zero(active[:size], coef, step, x, orthant)
            for k in range(size):
                step[active[k]] += reach * x[k]
            if slot < 0:
                break
            step[active[slot]] = -coef[active[slot]]
            remove(R, active[:size], slot)
            size, remaining = size - 1, remaining * (1 - reach)
            for m in range(pairs):
                close_up(steps[m, slot : size + 1])
                close_up(changes[m, slot : size + 1])

        # Shorten the step until the objective falls.
        combine(Z, moved, step, shift)
        growth, length = 0.0, 1.0
        for j in moved:
            growth += penalty * weights[j] * orthant[j] * step[j]
        trial = evaluate(signs, log_odds, shift, length, residual)
        while trial + length * growth > loss + 1e-12 * len(signs) and length > 1e-12:
            length /= 3
            trial = evaluate(signs, log_odds, shift, length, residual)
        loss = trial
        for i in range(len(signs)):
            log_odds[i] += length * shift[i]
        for j in moved:
            coef[j] += length * step[j]
        if length < 1:
            return False, size, scale, patience
        if size < len(moved):
            kept = 0
            for j in moved:
                if kept < size and active[kept] == j:
                    kept += 1
                else:
                    orthant[j] = 0
            candidates = outside(score, weights, orthant, min(screen, 0.98 * penalty))
