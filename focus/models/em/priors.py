"""Priors over a task's class from its features (Eq. 9), always made without the task itself."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit, log_softmax

from focus._util.arrays import Bools, Floats, Ints
from focus.models.em.engine import Prior
from focus.models.feature_prior import FeaturePrior, focus_share
from focus.models.linear import logit
from focus.models.token_features import TokenFeatures

FOLDS = 5
_PENALTIES = (3000.0, 300.0, 30.0, 3.0, 0.3)
_MAX_STEPS = 50


class RegressionPrior:
    """Multinomial logistic regression in folds. The first call picks the penalty, out of fold."""

    def __init__(self, features: Floats, teaches: Bools, fold: Ints) -> None:
        self._inputs = np.vstack([np.ones(len(features)), _standardised(features).T])
        self._teaches, self._fold = teaches, fold
        self._penalty: float | None = None
        self._coefficients: dict[int, Floats] = {}

    def __call__(self, posterior: Floats) -> Floats:
        if self._penalty is not None:
            return self._out_of_fold(posterior, self._penalty)
        best_fit, best = -np.inf, np.zeros_like(posterior)
        for penalty in _PENALTIES:
            log_prior = self._out_of_fold(posterior, penalty)
            fit = (posterior * log_prior)[:, self._teaches].sum()
            if fit <= best_fit:
                break
            best_fit, best, self._penalty = fit, log_prior, penalty
        return best

    def _out_of_fold(self, posterior: Floats, penalty: float) -> Floats:
        log_prior = np.empty_like(posterior)
        for fold in range(FOLDS):
            held_out = self._fold == fold
            training = self._teaches & ~held_out
            start = self._coefficients.get(fold, np.zeros((len(posterior), len(self._inputs))))
            fitted = _fit_softmax(self._inputs[:, training], posterior[:, training], penalty, start)
            log_prior[:, held_out] = log_softmax(fitted @ self._inputs[:, held_out], axis=0)
            self._coefficients[fold] = fitted
        return log_prior


def token_prior(features: TokenFeatures, teaches: Bools) -> Prior:
    """The prior that `calibrated` uses, at full weight as the paper has it."""
    regression = FeaturePrior(features, teaches)

    def log_prior(posterior: Floats) -> Floats:
        share = focus_share(posterior[1][teaches])
        log_odds = logit(share) + regression.fit_predict(posterior[1], share)
        return np.asarray(log_expit([-log_odds, log_odds]))

    return log_prior


def _standardised(features: Floats) -> Floats:
    """Columns with mean 0 and deviation 1. A gap becomes the mean; a constant column is dropped."""
    varying = np.fmax.reduce(features, axis=0) > np.fmin.reduce(features, axis=0)
    # Scaled down first, so that squares of huge values stay finite.
    scaled = features[:, varying] / np.fmax.reduce(np.abs(features[:, varying]), axis=0)
    centred = scaled - np.nanmean(scaled, axis=0)
    return np.asarray(np.nan_to_num(centred / np.nanstd(scaled, axis=0)))


def _fit_softmax(inputs: Floats, targets: Floats, penalty: float, start: Floats) -> Floats:
    # The intercept is all but free: just enough penalty to stay finite for a class with no task.
    penalties = np.r_[0.1, np.full(len(inputs) - 1, penalty)]
    # In units of the curvature, so that the intercept and the slopes converge alike.
    scale = 1 / np.sqrt(penalties + targets.shape[1] / len(targets))

    def loss(flat: Floats) -> tuple[float, Floats]:
        coefficients = flat.reshape(start.shape) * scale
        logs = log_softmax(coefficients @ inputs, axis=0)
        value = (penalties * coefficients**2).sum() / 2 - (targets * logs).sum()
        gradient = (np.exp(logs) - targets) @ inputs.T + penalties * coefficients
        return value, (gradient * scale).ravel()

    options = {"maxiter": _MAX_STEPS, "ftol": 1e-6}
    found = minimize(loss, (start / scale).ravel(), jac=True, method="L-BFGS-B", options=options)
    return np.asarray(found.x.reshape(start.shape) * scale)
