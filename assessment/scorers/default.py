"""The default scorer: one model for all questions, corrected by each question's memory."""

import msgspec
import numpy as np
from scipy.special import expit

from assessment.choices import Unseen
from assessment.features.table import FeatureTable
from assessment.scorers.logistic import (
    SCALE_FLOOR,
    fit_calibration,
    fit_with_prior,
    log_odds,
    shrunk_for_few_questions,
)
from assessment.scorers.memory import Memory
from focus._util.arrays import Bools, Floats
from focus.models.model_file import require
from focus.models.scaling import Scaler, fit_scaler

# Answers to one question are strongly correlated, so the weights need strong regularisation.
_PRECISION = 4.0
# The penalty stops falling below this many answers, or a handful would give confident verdicts.
_FEW = 100
# The slope of the logit at one half, which turns a change in probability into log odds.
_ERROR_SLOPE = 4.0


class DefaultScorer(msgspec.Struct, frozen=True, tag="default"):
    scaler: Scaler
    weights: Floats
    memories: dict[str, Memory]
    for_seen: Floats
    for_unseen: Floats
    feature_names: list[str] = []

    def __post_init__(self) -> None:
        width = len(self.scaler.mean)
        shapes = self.weights.shape, self.for_seen.shape, self.for_unseen.shape
        require(shapes == ((width + 1,), (3,), (2,)), "the weights do not fit")
        require(all(m.features.shape[1] == width for m in self.memories.values()), "a bad memory")

    @classmethod
    def fit(cls, table: FeatureTable, seed: int) -> "DefaultScorer":
        scaler = fit_scaler(table.features, floor=SCALE_FLOOR)
        inputs, correct = scaler(table.features), table.correct
        _, new_answer = _held_out(table, inputs, Unseen.ANSWERS, seed)
        tested, new_question = _held_out(table, inputs, Unseen.QUESTIONS, seed)
        errors, corrections = correct - expit(new_answer), np.zeros(len(table))
        memories = {}
        for question, rows in table.by_question().items():
            memories[question], corrections[rows] = Memory.fit(
                table.words[rows].tolist(), inputs[rows], errors[rows]
            )
        both = np.column_stack([new_answer, corrections])
        return cls(
            scaler=scaler,
            weights=_fit_general(inputs, correct),
            memories=memories,
            for_seen=fit_calibration(both, correct, (1, _ERROR_SLOPE)),
            for_unseen=shrunk_for_few_questions(
                fit_calibration(new_question[tested, None], correct[tested]), len(memories)
            ),
            feature_names=table.names,
        )

    def probability(self, table: FeatureTable) -> Floats:
        inputs = self.scaler(table.features)
        general = log_odds(self.weights, inputs)
        odds = log_odds(self.for_unseen, general[:, None])
        for question, rows in table.by_question().items():
            if memory := self.memories.get(question):
                correction = memory.predict(table.words[rows].tolist(), inputs[rows])
                odds[rows] = log_odds(self.for_seen, np.column_stack([general[rows], correction]))
        probability: Floats = expit(odds)
        return probability


def _fit_general(inputs: Floats, correct: Bools) -> Floats:
    precision = np.full(inputs.shape[1] + 1, _PRECISION * np.sqrt(max(len(inputs), _FEW)))
    precision[0] = 1
    return fit_with_prior(inputs, correct, np.zeros(len(precision)), precision)


def _held_out(
    table: FeatureTable, inputs: Floats, unseen: Unseen, seed: int
) -> tuple[Bools, Floats]:
    """Which answers could be held out, and the general model's log odds for them."""
    tested, odds = np.zeros(len(table), dtype=bool), np.zeros(len(table))
    for fold in table.folds(unseen, seed):
        weights = _fit_general(inputs[~fold], table.correct[~fold])
        odds[fold] = log_odds(weights, inputs[fold])
        tested |= fold
    return tested, odds
