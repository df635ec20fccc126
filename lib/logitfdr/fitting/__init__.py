"""Fits to data: the lasso path, the choice of its penalty, the MLE and the debiased lasso."""
