"""A small logistic regression for soft targets that shrinks towards a given answer."""

import numpy as np
from scipy.special import expit

from focus._util.arrays import Floats

_MAX_STEPS = 30
_SMALL_STEP = 0.01
_DECIMALS = 6


def reported(probability: Floats) -> Floats:
    """Never certain, and rounded: sums over rows in another order differ in their last bits."""
    return probability.round(_DECIMALS).clip(10.0**-_DECIMALS, 1 - 10.0**-_DECIMALS)


def sigmoid(log_odds: Floats) -> Floats:
    probability: Floats = expit(log_odds)
    return probability


def logit(probability: Floats | float) -> Floats:
    return np.asarray(np.log(probability / (1 - probability)))


def fit_logistic(
    inputs: Floats,
    targets: Floats,
    *,
    penalty: float,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
) -> Floats:
    """Coefficients for sigmoid(offset + coefficients @ inputs), with one row for each input.

    scikit-learn's takes neither an offset nor probabilities as targets.
    """

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        log_odds = offset + coefficients @ inputs
        total = np.log1p(np.exp(-np.abs(log_odds))).sum() + log_odds @ ((log_odds > 0) - targets)
        return total + penalty * (coefficients @ coefficients) / 2, log_odds

    coefficients = np.zeros(len(inputs)) if start is None else start
    lowest, log_odds = loss(coefficients)
    for _ in range(_MAX_STEPS):
        predicted = sigmoid(log_odds)
        gradient = inputs @ (targets - predicted) - penalty * coefficients
        scaled = inputs * np.sqrt(predicted * (1 - predicted))
        step = np.linalg.solve(scaled @ scaled.T + penalty * np.eye(len(inputs)), gradient)
        # Newton's step can overshoot far.
        while (
            np.abs(step).max() >= _SMALL_STEP and (trial := loss(coefficients + step))[0] > lowest
        ):
            step = step / 2
        coefficients = coefficients + step
        if np.abs(step).max() < _SMALL_STEP:
            break
        lowest, log_odds = trial
    return coefficients
