"""From a user's X, y, covariates, groups and subjects to numbers, and back to their names."""
