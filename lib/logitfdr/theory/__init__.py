"""The limits of Zhou and Claeskens, computed with NumPy and SciPy alone."""
