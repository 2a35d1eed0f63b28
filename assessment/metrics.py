"""Metrics for grades against the given ones, and a paired test between two graders."""

from dataclasses import dataclass

import numpy as np

from focus._util.arrays import Bools, Floats, Ints
from focus.evaluation.scores import f1, log_losses

_BINS = 10


@dataclass(frozen=True)
class Scores:
    answers: int
    accuracy: float
    macro_f1: float
    log_loss: float
    calibration_error: float
    unsure: int
    accuracy_when_sure: float | None


def verdict(probability: Floats) -> Bools:
    return probability > 0.5


def is_unsure(probability: Floats, min_confidence: float) -> Bools:
    unsure: Bools = np.maximum(probability, 1 - probability) < min_confidence
    return unsure


def score(probability: Floats, correct: Bools, min_confidence: float) -> Scores:
    right, sure = verdict(probability) == correct, ~is_unsure(probability, min_confidence)
    of_the_label = np.where(correct, probability, 1 - probability)
    return Scores(
        answers=len(correct),
        accuracy=float(right.mean()),
        macro_f1=macro_f1(verdict(probability), correct),
        log_loss=float(log_losses(of_the_label).mean()),
        calibration_error=calibration_error(probability, correct),
        unsure=int((~sure).sum()),
        accuracy_when_sure=float(right[sure].mean()) if sure.any() else None,
    )


def macro_f1(graded: Bools, correct: Bools) -> float:
    """The mean of the two classes' F1, leaving out a class that neither side uses."""
    counts = np.bincount(2 * ~graded + ~correct, minlength=4).astype(float)
    return float(np.nanmean(f1(np.stack([counts, counts[::-1]]))))


def calibration_error(probability: Floats, correct: Bools) -> float:
    """The gap between probability and share correct, averaged over ten bins by their size."""
    bins = np.minimum((probability * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, probability - correct)).sum() / len(correct))


def paired_p_value(first: Bools, second: Bools, units: Ints) -> float:
    """The exact two-sided paired permutation test of two systems' hits, permuting whole units.

    With an answer as the unit this is McNemar's exact test.
    """
    gains = np.bincount(units, first.astype(int) - second).astype(int)
    # The distribution of the sum of the gains' sizes, each included with probability one half.
    distribution: Floats = np.ones(1)
    for size in np.abs(gains[gains != 0]):
        distribution = (np.pad(distribution, (0, size)) + np.pad(distribution, (size, 0))) / 2
    totals = 2 * np.arange(len(distribution)) - (len(distribution) - 1)
    return min(float(distribution[np.abs(totals) >= abs(gains.sum())].sum()), 1.0)
