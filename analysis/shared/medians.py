"""The standard error of a simulated median."""

import numpy as np


def median_error(values):
    """Half the distance between the quantiles that lie one standard deviation of a rank from the middle."""
    step = 0.5 / np.sqrt(len(values))  # the standard deviation of the share of values below the true median
    low, high = np.quantile(values, [0.5 - step, 0.5 + step])
    return (high - low) / 2
