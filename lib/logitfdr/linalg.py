"""Gram matrices and Cholesky factors, straight from LAPACK, in the precision that they are given."""

import numpy as np
from scipy.linalg import get_lapack_funcs, solve_triangular

from .checks import Floats


def cholesky(symmetric: Floats) -> Floats:
    """The lower factor L of L·Lᵀ. Raises LinAlgError unless the matrix is positive definite."""
    factor, failed = get_lapack_funcs("potrf", (symmetric,))(symmetric.T, lower=True)
    if failed:
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return factor


def whiten(factor: Floats, columns: Floats) -> Floats:
    """L⁻¹·columns."""
    return solve_triangular(factor, columns, lower=True, check_finite=False)


def invert_factor(factor: Floats) -> Floats:
    """L⁻¹. For many columns, a product with it is faster than `whiten`."""
    return get_lapack_funcs("trtri", (factor,))(factor, lower=True)[0]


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
