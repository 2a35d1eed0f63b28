"""The default classifier: one model for all questions, corrected by each question's memory."""

import msgspec
import numpy as np
from scipy.special import expit

from assessment.choices import Unseen
from assessment.logistic import SCALE_FLOOR, fit_calibration, fit_with_prior, log_odds, tempered
from assessment.memory import Memory
from assessment.sample import Sample
from focus._util.arrays import Bools, Floats
from focus.models.model_file import require
from focus.models.scaling import Scaler, fit_scaler

# Answers to one question are much alike, so the weights need a firm pull towards zero.
_PRECISION = 4.0
# Fewer answers than this get no weaker a pull, or a handful would give sure verdicts.
_FEW = 100
# Near one half, this is what a change in probability is in log odds.
_ERROR_SLOPE = 4.0


class DefaultModel(msgspec.Struct, frozen=True, tag="default"):
    scaler: Scaler
    weights: Floats
    memories: dict[str, Memory]
    for_seen: Floats
    for_unseen: Floats

    def __post_init__(self) -> None:
        width = len(self.scaler.mean)
        shapes = self.weights.shape, self.for_seen.shape, self.for_unseen.shape
        require(shapes == ((width + 1,), (3,), (2,)), "the weights do not fit")
        require(all(m.features.shape[1] == width for m in self.memories.values()), "a bad memory")

    @classmethod
    def fit(cls, sample: Sample, seed: int) -> "DefaultModel":
        scaler = fit_scaler(sample.features, floor=SCALE_FLOOR)
        inputs, correct = scaler(sample.features), sample.correct
        _, new_answer = _held_out(sample, inputs, Unseen.ANSWERS, seed)
        tested, new_question = _held_out(sample, inputs, Unseen.QUESTIONS, seed)
        errors, corrections = correct - expit(new_answer), np.zeros(len(sample))
        memories = {}
        for question, rows in sample.by_question().items():
            memories[question], corrections[rows] = Memory.fit(
                sample.words[rows].tolist(), inputs[rows], errors[rows]
            )
        both = np.column_stack([new_answer, corrections])
        return cls(
            scaler=scaler,
            weights=_fit_general(inputs, correct),
            memories=memories,
            for_seen=fit_calibration(both, correct, (1, _ERROR_SLOPE)),
            for_unseen=tempered(
                fit_calibration(new_question[tested, None], correct[tested]), len(memories)
            ),
        )

    def probability(self, sample: Sample) -> Floats:
        inputs = self.scaler(sample.features)
        general = log_odds(self.weights, inputs)
        odds = log_odds(self.for_unseen, general[:, None])
        for question, rows in sample.by_question().items():
            if memory := self.memories.get(question):
                correction = memory.predict(sample.words[rows].tolist(), inputs[rows])
                odds[rows] = log_odds(self.for_seen, np.column_stack([general[rows], correction]))
        probability: Floats = expit(odds)
        return probability


def _fit_general(inputs: Floats, correct: Bools) -> Floats:
    precision = np.full(inputs.shape[1] + 1, _PRECISION * np.sqrt(max(len(inputs), _FEW)))
    precision[0] = 1
    return fit_with_prior(inputs, correct, np.zeros(len(precision)), precision)


def _held_out(sample: Sample, inputs: Floats, unseen: Unseen, seed: int) -> tuple[Bools, Floats]:
    """Which answers could be held out, and the general model's log odds for them."""
    tested, odds = np.zeros(len(sample), dtype=bool), np.zeros(len(sample))
    for fold in sample.folds(unseen, seed):
        weights = _fit_general(inputs[~fold], sample.correct[~fold])
        odds[fold] = log_odds(weights, inputs[fold])
        tested |= fold
    return tested, odds
