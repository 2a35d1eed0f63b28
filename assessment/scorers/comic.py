"""CoMiC's scorer: the nearest graded answers vote."""

import msgspec
import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from assessment.choices import Unseen
from assessment.features.table import FeatureTable
from assessment.scorers.logistic import (
    SCALE_FLOOR,
    fit_calibration,
    log_odds,
    shrunk_for_few_questions,
)
from focus._util.arrays import Floats
from focus.models.model_file import require
from focus.models.scaling import Scaler, fit_scaler

_DISTANCES_AT_ONCE = 2**22
_CALIBRATING_PER_FOLD = 2_000


class ComicScorer(msgspec.Struct, frozen=True, tag="comic"):
    scaler: Scaler
    features: Floats
    correct: Floats
    questions: list[str]
    for_seen: Floats
    for_unseen: Floats
    feature_names: list[str] = []

    def __post_init__(self) -> None:
        shapes = self.features.shape, self.for_seen.shape, self.for_unseen.shape
        expected = (len(self.correct), len(self.scaler.mean)), (2,), (2,)
        require(shapes == expected, "the graded answers do not fit")

    @classmethod
    def fit(cls, table: FeatureTable, seed: int) -> "ComicScorer":
        scaler = fit_scaler(table.features, floor=SCALE_FLOOR)
        inputs, correct = scaler(table.features), table.correct.astype(float)

        def calibration(unseen: Unseen) -> Floats:
            tested, votes = np.zeros(len(table), dtype=bool), np.zeros(len(table))
            for fold in table.folds(unseen, seed):
                some = np.flatnonzero(fold)[:_CALIBRATING_PER_FOLD]
                votes[some] = _vote(inputs[some], inputs[~fold], correct[~fold])
                tested[some] = True
            return fit_calibration(votes[tested, None], table.correct[tested])

        questions = sorted(set(table.questions))
        for_unseen = shrunk_for_few_questions(calibration(Unseen.QUESTIONS), len(questions))
        for_seen = calibration(Unseen.ANSWERS)
        return cls(scaler, inputs, correct, questions, for_seen, for_unseen, table.names)

    def probability(self, table: FeatureTable) -> Floats:
        votes = _vote(self.scaler(table.features), self.features, self.correct)[:, None]
        known = set(self.questions)
        is_seen = [question in known for question in table.questions]
        odds = np.where(is_seen, log_odds(self.for_seen, votes), log_odds(self.for_unseen, votes))
        probability: Floats = expit(odds)
        return probability


def _vote(inputs: Floats, graded: Floats, correct: Floats) -> Floats:
    """The log odds among the k = sqrt(n) nearest answers, and all that tie with the last."""
    last = max(round(np.sqrt(len(graded))), 1) - 1
    step = max(_DISTANCES_AT_ONCE // len(graded), 1)
    votes = np.zeros(len(inputs))
    for start in range(0, len(inputs), step):
        distances = cdist(inputs[start : start + step], graded, "cityblock")
        near = distances <= np.partition(distances, last)[:, [last]] + 1e-9
        votes[start : start + step] = np.log((near @ correct + 0.5) / (near @ (1 - correct) + 0.5))
    return votes
