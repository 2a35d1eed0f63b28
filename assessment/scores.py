"""Grades against the labels, and one grader against another."""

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


def paired_p(first: Bools, second: Bools, units: Ints) -> float:
    """The exact two-sided p of a difference in right grades, if each unit could swap its two.

    With an answer as the unit this is McNemar's exact test.
    """
    gains = np.bincount(units, first.astype(int) - second).astype(int)
    # The distribution of the sum of the gains' sizes, each counted with chance one half.
    chances: Floats = np.ones(1)
    for size in np.abs(gains[gains != 0]):
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    totals = 2 * np.arange(len(chances)) - (len(chances) - 1)
    return min(float(chances[np.abs(totals) >= abs(gains.sum())].sum()), 1.0)
