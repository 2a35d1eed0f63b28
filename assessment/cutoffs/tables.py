"""The rows of one table: base, the four cutoffs, and other sources of focus."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed

from assessment.choices import GraderName
from assessment.cutoffs.result import CutoffTable, Row
from assessment.cutoffs.splits import Split
from assessment.cutoffs.trial import Subset, Trial, hits_in_fold
from assessment.metrics import macro_f1, paired_p_value
from assessment.scorers.router import FilterTables
from focus._util.arrays import Ints
from focus.data.cost import CUTOFFS

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Tables:
    crowd: FilterTables
    others: dict[str, FilterTables]
    grader: GraderName
    seed: int
    jobs: int

    def of(self, split: Split) -> CutoffTable:
        log.info("Trying the cutoffs on %s", split.name)
        used = split.train | split.test
        crowd = self.crowd[used]
        trial = Trial(crowd.given, split.test[used], self.grader, self.seed)
        # Answers to one unseen question are correlated, so the tests permute whole questions.
        units = np.unique(self.crowd.given[split.test].units(split.unseen), return_inverse=True)[1]
        rows = [_base_row(trial), *(_row("cutoff", trial, crowd, c, units) for c in CUTOFFS)]
        recommended = None
        if in_training := self._training_accuracy(split):
            rows = [replace(r, training_accuracy=a) for r, a in zip(rows, in_training, strict=True)]
            recommended = rows[int(np.argmax(in_training))].cutoff
        rows += [_row(name, trial, other[used], None, units) for name, other in self.others.items()]
        return CutoffTable(split.name, split.unseen.value, rows, recommended)

    def _training_accuracy(self, split: Split) -> list[float]:
        """Of the base row and of each cutoff, by folds that hold out what the test set does."""
        training = self.crowd[split.train]
        right = Parallel(n_jobs=self.jobs)(
            delayed(hits_in_fold)(training, fold, self.grader, self.seed)
            for fold in training.given.folds(split.unseen, self.seed)
            if training.given.usable[~fold].any()
        )
        return [sum(counts) / len(training.given) for counts in zip(*right, strict=True)]


def _base_row(trial: Trial) -> Row:
    accuracy = float((trial.base == trial.labels).mean())
    given = Subset(int((~trial.in_test).sum()), len(trial.labels), accuracy, fell_back=False)
    return Row(
        name="base", given=given, accuracy=accuracy, macro_f1=macro_f1(trial.base, trial.labels)
    )


def _row(name: str, trial: Trial, tables: FilterTables, cutoff: float | None, units: Ints) -> Row:
    chosen = tables.goes_to_focus(cutoff)
    given, by_given = trial.subset(tables.given, ~chosen, trial.base)
    focus, verdicts = trial.subset(tables.focus, chosen, by_given)
    _, control = trial.subset(tables.given, chosen, by_given)
    right, right_in_control = verdicts == trial.labels, control == trial.labels
    return Row(
        name=name,
        cutoff=cutoff,
        focus=focus,
        given=given,
        accuracy=float(right.mean()),
        macro_f1=macro_f1(verdicts, trial.labels),
        p_base=paired_p_value(right, trial.base == trial.labels, units),
        control=float(right_in_control.mean()),
        p_control=paired_p_value(right, right_in_control, units),
    )
