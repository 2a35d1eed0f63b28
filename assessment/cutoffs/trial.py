"""One training set and one test set, each divided into a Focus subset and a Given subset."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assessment.choices import GraderName
from assessment.features.table import FeatureTable
from assessment.metrics import verdict
from assessment.scorers.router import FilterTables, fit_scorer, has_both_classes, probability
from focus._util.arrays import Bools
from focus.data.cost import CUTOFFS


@dataclass(frozen=True)
class Subset:
    train: int
    test: int
    accuracy: float | None
    # It had no correct or no incorrect answer to learn from, so the base model graded it.
    fell_back: bool


@dataclass(eq=False)
class Trial:
    """Verdicts are for the test answers alone; other arrays are for all."""

    given: FeatureTable
    in_test: Bools
    grader: GraderName
    seed: int

    @cached_property
    def labels(self) -> Bools:
        return self.given.correct[self.in_test]

    @cached_property
    def base(self) -> Bools:
        """The verdicts of one Given model for all."""
        model = fit_scorer(self.given[~self.in_test], self.grader, self.seed)
        return verdict(probability(model, self.given[self.in_test]))

    def subset(self, table: FeatureTable, members: Bools, others: Bools) -> tuple[Subset, Bools]:
        """Train and test on the members alone, and put their verdicts among the others'."""
        train, test = table[members & ~self.in_test], table[members & self.in_test]
        tested, can_learn = members[self.in_test], has_both_classes(train)
        verdicts = np.where(tested, self.base, others)
        if can_learn and len(test):
            verdicts[tested] = verdict(probability(fit_scorer(train, self.grader, self.seed), test))
        accuracy = float((verdicts[tested] == test.correct).mean()) if len(test) else None
        return Subset(len(train), len(test), accuracy, bool(len(test)) and not can_learn), verdicts


def hits_in_fold(tables: FilterTables, fold: Bools, grader: GraderName, seed: int) -> list[int]:
    """How many of the fold's answers the base model, and then each cutoff, grades rightly."""
    trial = Trial(tables.given, fold, grader, seed)
    verdicts = [trial.base]
    for cutoff in CUTOFFS:
        chosen = tables.goes_to_focus(cutoff)
        _, by_given = trial.subset(tables.given, ~chosen, trial.base)
        verdicts.append(trial.subset(tables.focus, chosen, by_given)[1])
    return [int((each == trial.labels).sum()) for each in verdicts]
