"""Answers as a table of features, which is all that a scorer sees of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assessment.align.parsing import ParsedAnswer
from assessment.choices import Filter, Unseen
from focus._util.arrays import Bools, Floats, Ints
from focus._util.errors import InputError, listed
from focus._util.folds import drawn_folds

Features = Callable[[ParsedAnswer, Filter], dict[str, float]]
Strings = NDArray[np.object_]
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Every array has one row per answer."""

    ids: Strings
    questions: Strings
    words: Strings  # the answer's, joined by spaces
    usable: Bools  # false if the answer is empty, or lacks the focus that the filter needs
    features: Floats  # zeros where it is not usable
    correct: Bools
    names: list[str]  # of the features

    @classmethod
    def of(
        cls, answers: Sequence[ParsedAnswer], features: Features, word_filter: Filter
    ) -> "FeatureTable":
        needs_focus = word_filter is Filter.FOCUS
        usable = np.array([not c.is_empty and (c.has_focus or not needs_focus) for c in answers])
        names: list[str] = []
        table = np.zeros((len(answers), 0))
        for row in np.flatnonzero(usable):
            values = features(answers[row], word_filter)
            if not names:
                names, table = list(values), np.zeros((len(answers), len(values)))
            table[row] = list(values.values())
        keys: dict[str, str] = {}  # one copy of each
        return cls(
            ids=_strings([parsed.source.id for parsed in answers]),
            questions=_strings(
                [keys.setdefault(key := parsed.question_key, key) for parsed in answers]
            ),
            words=_strings([" ".join(parsed.answer.text.forms) for parsed in answers]),
            usable=usable,
            features=table,
            correct=np.array([bool(parsed.source.correct) for parsed in answers]),
            names=names,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Bools | Ints) -> "FeatureTable":
        arrays: dict[str, Any] = {
            k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        return replace(self, **arrays)

    def with_columns(self, names: list[str]) -> "FeatureTable":
        """The table with the features that a saved scorer was trained on, in its order."""
        if unknown := [name for name in names if name not in self.names]:
            raise InputError(
                f"the saved grader uses features that this focuscrowd does not have "
                f"({listed(unknown)}); train it again"
            )
        columns = [self.names.index(name) for name in names]
        return replace(self, features=self.features[:, columns], names=names)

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


def share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def _strings(values: list[str]) -> Strings:
    return np.array(values, dtype=object)
