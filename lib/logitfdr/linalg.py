"""Gram matrices and Cholesky factors, straight from LAPACK, in the precision that they are given."""

import numpy as np
from scipy.linalg import get_lapack_funcs

from .checks import Floats


def aligned_zeros(rows: int, columns: int, dtype: type) -> Floats:
    """Zeros that start on a line of the cache, so that a vector register loads from one line and not two."""
    size = rows * columns * np.dtype(dtype).itemsize
    space = np.zeros(size + 64, np.uint8)
    start = -space.ctypes.data % 64
    return space[start : start + size].view(dtype).reshape(rows, columns)


def cholesky(symmetric: Floats) -> Floats:
    """The lower factor L of L·Lᵀ. Raises LinAlgError unless the matrix is positive definite."""
    potrf = get_lapack_funcs("potrf", (symmetric,))
    factor, failed = potrf(symmetric.T, lower=True)  # the transpose is in LAPACK's order already
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return factor


def whiten(factor: Floats, columns: Floats) -> Floats:
    """L⁻¹·columns."""
    return get_lapack_funcs("trtrs", (factor, columns))(factor, columns, lower=True)[0]


def solve(factor: Floats, target: Floats) -> Floats:
    """(L·Lᵀ)⁻¹·target."""
    return get_lapack_funcs("potrs", (factor, target))(factor, target, lower=True)[0]


def invert_factor(factor: Floats) -> Floats:
    """L⁻¹. For many columns, a product with it is faster than `whiten`."""
    trtri = get_lapack_funcs("trtri", (factor,))
    inverted, _ = trtri(factor, lower=True)
    return inverted


def inverse(factor: Floats) -> Floats:
    """(L·Lᵀ)⁻¹."""
    root = invert_factor(factor)
    return root.T @ root


def products(these: Floats, those: Floats) -> Floats:
    """The inner product of each column with its counterpart."""
    return np.einsum("ij,ij->j", these, those)


def squares(columns: Floats) -> Floats:
    """Each column's sum of squares."""
    return products(columns, columns)
