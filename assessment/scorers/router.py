"""The Focus scorer and the Given scorer, and which answer goes to which.

A scorer is a tagged `msgspec.Struct`, so that it can be saved, with a class method
`fit(table, seed)`, a method `probability(table)` and the `feature_names` that it was fitted on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from assessment.align.parsing import ParsedAnswer
from assessment.choices import Filter, GraderName
from assessment.features.comic import comic_features
from assessment.features.default import default_features
from assessment.features.table import FeatureTable
from assessment.scorers.comic import ComicScorer
from assessment.scorers.default import DefaultScorer
from focus._util.arrays import Bools, Floats, Ints
from focus._util.errors import InputError, option
from focus._util.seeded_random import draw

Scorer = DefaultScorer | ComicScorer
_FEATURES = {GraderName.DEFAULT: default_features, GraderName.COMIC: comic_features}


@dataclass(frozen=True, eq=False)
class FilterTables:
    """The same answers under each filter, and their costs (NaN where there is none)."""

    given: FeatureTable
    focus: FeatureTable
    cost: Floats

    @classmethod
    def of(
        cls,
        answers: Sequence[ParsedAnswer],
        grader: GraderName,
        given: FeatureTable | None = None,
    ) -> "FilterTables":
        """Pass `given` to reuse it from an earlier call that differed only in the focus."""
        return cls(
            FeatureTable.of(answers, _FEATURES[grader], Filter.GIVEN) if given is None else given,
            FeatureTable.of(answers, _FEATURES[grader], Filter.FOCUS),
            np.array([parsed.cost for parsed in answers], dtype=float),
        )

    def __getitem__(self, rows: Bools | Ints) -> "FilterTables":
        return FilterTables(self.given[rows], self.focus[rows], self.cost[rows])

    def goes_to_focus(self, cutoff: float | None) -> Bools:
        """Without a cutoff all focus is used; with one, an answer with no cost goes to Given."""
        if cutoff is None:
            return self.focus.usable
        if not 0 <= cutoff <= 1:
            raise InputError(f"{option('cutoff')} must be from 0 to 1, not {cutoff}")
        return self.focus.usable & (self.cost <= cutoff)


class FocusGivenRouter(msgspec.Struct, frozen=True):
    given: Scorer
    focus: Scorer | None

    @classmethod
    def fit(
        cls, tables: FilterTables, grader: GraderName, cutoff: float | None, seed: int
    ) -> "FocusGivenRouter":
        """The Given model needs no marks, so it learns from every answer."""
        chosen = tables.focus[tables.goes_to_focus(cutoff)]
        focus = fit_scorer(chosen, grader, seed) if has_both_classes(chosen) else None
        return cls(fit_scorer(tables.given, grader, seed), focus)

    def grade(self, tables: FilterTables, cutoff: float | None) -> tuple[Floats, Bools]:
        """Each answer's probability of being correct, and whether the Focus model gave it."""
        by_focus = tables.goes_to_focus(cutoff) & (self.focus is not None)
        result = np.zeros(len(by_focus))
        result[~by_focus] = probability(self.given, tables.given[~by_focus])
        if self.focus is not None:
            result[by_focus] = probability(self.focus, tables.focus[by_focus])
        return result, by_focus


def has_both_classes(table: FeatureTable) -> bool:
    return len(np.unique(table.correct[table.usable])) == 2


def fit_scorer(table: FeatureTable, grader: GraderName, seed: int) -> Scorer:
    """Fit on the non-empty answers, in a seeded order so that row order changes nothing."""
    usable = table[table.usable]
    if not len(usable):
        raise InputError("there is nothing to learn from: every graded answer is empty")
    model = ComicScorer if grader is GraderName.COMIC else DefaultScorer
    return model.fit(usable[np.argsort([draw(seed, name) for name in usable.ids])], seed)


def probability(model: Scorer, table: FeatureTable) -> Floats:
    """An empty answer is incorrect."""
    result = np.zeros(len(table))
    if table.usable.any():
        # Format version 1 stored no names. New features are appended, so it has the first ones.
        names = model.feature_names or table.names[: len(model.scaler.mean)]
        if len(names) != len(model.scaler.mean):
            raise InputError("the saved grader is damaged: its weights do not fit the features")
        result[table.usable] = model.probability(table[table.usable].with_columns(names))
    return result
