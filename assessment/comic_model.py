"""CoMiC's classifier: the nearest graded answers vote."""

import msgspec
import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from assessment.choices import Unseen
from assessment.logistic import SCALE_FLOOR, fit_calibration, log_odds, tempered
from assessment.sample import Sample
from focus._util.arrays import Floats
from focus.models.model_file import require
from focus.models.scaling import Scaler, fit_scaler

_DISTANCES_AT_ONCE = 2**22
_CALIBRATING_PER_FOLD = 2_000


class ComicModel(msgspec.Struct, frozen=True, tag="comic"):
    scaler: Scaler
    features: Floats
    correct: Floats
    questions: list[str]
    for_seen: Floats
    for_unseen: Floats

    def __post_init__(self) -> None:
        shapes = self.features.shape, self.for_seen.shape, self.for_unseen.shape
        expected = (len(self.correct), len(self.scaler.mean)), (2,), (2,)
        require(shapes == expected, "the graded answers do not fit")

    @classmethod
    def fit(cls, sample: Sample, seed: int) -> "ComicModel":
        scaler = fit_scaler(sample.features, floor=SCALE_FLOOR)
        inputs, correct = scaler(sample.features), sample.correct.astype(float)

        def calibration(unseen: Unseen) -> Floats:
            tested, votes = np.zeros(len(sample), dtype=bool), np.zeros(len(sample))
            for fold in sample.folds(unseen, seed):
                some = np.flatnonzero(fold)[:_CALIBRATING_PER_FOLD]
                votes[some] = _vote(inputs[some], inputs[~fold], correct[~fold])
                tested[some] = True
            return fit_calibration(votes[tested, None], sample.correct[tested])

        questions = sorted(set(sample.questions))
        for_unseen = tempered(calibration(Unseen.QUESTIONS), len(questions))
        return cls(scaler, inputs, correct, questions, calibration(Unseen.ANSWERS), for_unseen)

    def probability(self, sample: Sample) -> Floats:
        votes = _vote(self.scaler(sample.features), self.features, self.correct)[:, None]
        known = set(self.questions)
        is_seen = [question in known for question in sample.questions]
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
