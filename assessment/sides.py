"""The Focus model and the Given model, and which answer goes to which."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from assessment.cases import Case
from assessment.choices import Filter, GraderName
from assessment.comic_model import ComicModel
from assessment.default_model import DefaultModel
from assessment.features import comic_features, default_features
from assessment.sample import Sample
from focus._util.arrays import Bools, Floats, Ints
from focus._util.errors import InputError
from focus._util.seeded_random import draw

Model = DefaultModel | ComicModel
_FEATURES = {GraderName.DEFAULT: default_features, GraderName.COMIC: comic_features}


@dataclass(frozen=True, eq=False)
class Evidence:
    """The same answers under each filter, and their costs (NaN where there is none)."""

    given: Sample
    focus: Sample
    cost: Floats

    @classmethod
    def of(
        cls, cases: Sequence[Case], grader: GraderName, given: Sample | None = None
    ) -> "Evidence":
        """`given` spares the work where only the focus differs from an earlier call's."""
        return cls(
            Sample.of(cases, _FEATURES[grader], Filter.GIVEN) if given is None else given,
            Sample.of(cases, _FEATURES[grader], Filter.FOCUS),
            np.array([case.cost for case in cases], dtype=float),
        )

    def __getitem__(self, rows: Bools | Ints) -> "Evidence":
        return Evidence(self.given[rows], self.focus[rows], self.cost[rows])

    def goes_to_focus(self, cutoff: float | None) -> Bools:
        """Without a cutoff all focus is used; with one, an answer with no cost goes to Given."""
        if cutoff is None:
            return self.focus.usable
        if not 0 <= cutoff <= 1:
            raise InputError(f"the cutoff must be from 0 to 1, not {cutoff}")
        return self.focus.usable & (self.cost <= cutoff)


class Sides(msgspec.Struct, frozen=True):
    given: Model
    focus: Model | None

    @classmethod
    def fit(
        cls, evidence: Evidence, grader: GraderName, cutoff: float | None, seed: int
    ) -> "Sides":
        """The Given model needs no marks, so it learns from every answer."""
        chosen = evidence.focus[evidence.goes_to_focus(cutoff)]
        focus = fit_model(chosen, grader, seed) if has_both_classes(chosen) else None
        return cls(fit_model(evidence.given, grader, seed), focus)

    def grade(self, evidence: Evidence, cutoff: float | None) -> tuple[Floats, Bools]:
        """Each answer's probability of being correct, and whether the Focus model gave it."""
        by_focus = evidence.goes_to_focus(cutoff) & (self.focus is not None)
        result = np.zeros(len(by_focus))
        result[~by_focus] = probability(self.given, evidence.given[~by_focus])
        if self.focus is not None:
            result[by_focus] = probability(self.focus, evidence.focus[by_focus])
        return result, by_focus


def has_both_classes(sample: Sample) -> bool:
    return len(np.unique(sample.correct[sample.usable])) == 2


def fit_model(sample: Sample, grader: GraderName, seed: int) -> Model:
    """Empty answers teach nothing, and the order of the others changes nothing."""
    usable = sample[sample.usable]
    if not len(usable):
        raise InputError("there is nothing to learn from: every graded answer is empty")
    model = ComicModel if grader is GraderName.COMIC else DefaultModel
    return model.fit(usable[np.argsort([draw(seed, name) for name in usable.ids])], seed)


def probability(model: Model, sample: Sample) -> Floats:
    """An empty answer is incorrect."""
    result = np.zeros(len(sample))
    if sample.usable.any():
        if sample.features.shape[1] != len(model.scaler.mean):
            raise InputError("the saved grader is damaged: its weights do not fit the features")
        result[sample.usable] = model.probability(sample[sample.usable])
    return result
