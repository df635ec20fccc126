"""The penalty that cross-validation tends to, which minimises the log loss on new rows and not the MSE."""

import numpy as np

import logitfdr as lf
from logitfdr import logistic
from logitfdr.theory.tuning import best_penalty

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(60)  # ample for a κ² of a few units
WEIGHTS /= WEIGHTS.sum()


def limiting_log_loss(model, lam):
    """E[ρ(h) − yh] on a new row, where h = καZ₁ + σZ₂, for a model with no intercept."""
    fit = lf.solve(model, lam)
    truth = np.sqrt(model.kappa2) * NODES[:, None]
    predicted = fit.alpha * truth + fit.sigma * NODES
    loss = np.logaddexp(0, predicted) - logistic.risk(truth) * predicted
    return WEIGHTS @ loss @ WEIGHTS


def tuned_for_log_loss(model):
    """The lasso's limit at the penalty with the least such loss."""
    excess = np.vectorize(lambda lam: limiting_log_loss(model, lam) - np.log(2))
    return lf.solve(model, best_penalty(model, excess))
