"""Answers as a table of features: all that a classifier sees of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from assessment.cases import Case
from assessment.choices import Filter, Unseen
from focus._util.arrays import Bools, Floats, Ints
from focus._util.folds import drawn_folds

Features = Callable[[Case, Filter], dict[str, float]]
Strings = NDArray[np.object_]
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """Every array has a row for each answer."""

    ids: Strings
    questions: Strings
    words: Strings  # the answer's, joined by spaces
    usable: Bools  # false if the answer is empty, or lacks the focus that the filter needs
    features: Floats  # zeros where it is not usable
    correct: Bools

    @classmethod
    def of(cls, cases: Sequence[Case], features: Features, word_filter: Filter) -> "Sample":
        needs_focus = word_filter is Filter.FOCUS
        usable = np.array([not c.is_empty and (c.has_focus or not needs_focus) for c in cases])
        rows = [list(features(cases[i], word_filter).values()) for i in np.flatnonzero(usable)]
        table = np.zeros((len(cases), len(rows[0]) if rows else 0))
        table[usable] = rows or 0
        keys: dict[str, str] = {}  # one copy of each
        return cls(
            ids=_strings([case.source.id for case in cases]),
            questions=_strings([keys.setdefault(key := case.question_key, key) for case in cases]),
            words=_strings([" ".join(case.answer.text.forms) for case in cases]),
            usable=usable,
            features=table,
            correct=np.array([bool(case.source.correct) for case in cases]),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Bools | Ints) -> "Sample":
        return Sample(*(getattr(self, field.name)[rows] for field in fields(self)))

    def by_question(self) -> dict[str, Ints]:
        rows = defaultdict(list)
        for row, question in enumerate(self.questions):
            rows[question].append(row)
        return {question: np.array(members) for question, members in rows.items()}

    def units(self, unseen: Unseen) -> Strings:
        """What a split must keep together."""
        return self.ids if unseen is Unseen.ANSWERS else self.questions

    def folds(self, unseen: Unseen, seed: int) -> Iterator[Bools]:
        return drawn_folds(self.units(unseen), _FOLDS, seed)


def _strings(values: list[str]) -> Strings:
    return np.array(values, dtype=object)
