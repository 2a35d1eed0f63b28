"""One training set and one test set, graded with a split into a Focus side and a Given side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assessment.choices import GraderName
from assessment.sample import Sample
from assessment.scores import verdict
from assessment.sides import Evidence, fit_model, has_both_classes, probability
from focus._util.arrays import Bools
from focus.data.cost import CUTOFFS


@dataclass(frozen=True)
class Side:
    train: int
    test: int
    accuracy: float | None
    # It had no correct or no incorrect answer to learn from, so the base model graded it.
    fell_back: bool


@dataclass(eq=False)
class Trial:
    """Verdicts are for the test answers alone; other arrays are for all."""

    given: Sample
    in_test: Bools
    grader: GraderName
    seed: int

    @cached_property
    def labels(self) -> Bools:
        return self.given.correct[self.in_test]

    @cached_property
    def base(self) -> Bools:
        """The verdicts of one Given model for all."""
        model = fit_model(self.given[~self.in_test], self.grader, self.seed)
        return verdict(probability(model, self.given[self.in_test]))

    def side(self, sample: Sample, members: Bools, others: Bools) -> tuple[Side, Bools]:
        """Train and test on the members alone, and put their verdicts among the others'."""
        train, test = sample[members & ~self.in_test], sample[members & self.in_test]
        tested, can_learn = members[self.in_test], has_both_classes(train)
        verdicts = np.where(tested, self.base, others)
        if can_learn and len(test):
            verdicts[tested] = verdict(probability(fit_model(train, self.grader, self.seed), test))
        accuracy = float((verdicts[tested] == test.correct).mean()) if len(test) else None
        return Side(len(train), len(test), accuracy, bool(len(test)) and not can_learn), verdicts


def right_in_fold(evidence: Evidence, fold: Bools, grader: GraderName, seed: int) -> list[int]:
    """How many of the fold's answers the base model, and then each cutoff, grades rightly."""
    trial = Trial(evidence.given, fold, grader, seed)
    verdicts = [trial.base]
    for cutoff in CUTOFFS:
        chosen = evidence.goes_to_focus(cutoff)
        _, by_given = trial.side(evidence.given, ~chosen, trial.base)
        verdicts.append(trial.side(evidence.focus, chosen, by_given)[1])
    return [int((each == trial.labels).sum()) for each in verdicts]
