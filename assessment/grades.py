"""What a grader says about a set of answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from assessment.cases import Case
from assessment.choices import Filter
from assessment.scores import Scores, is_unsure, score, verdict
from focus._util.arrays import Bools, Floats
from focus._util.errors import InputError
from focus._util.files import AnyPath, extension
from focus.formats.records.json_lines import write_records
from focus.formats.sheets.tables import write_table

_TABLES = (".csv", ".tsv", ".xlsx")
_LINES = (".jsonl", ".ndjson")


@dataclass(frozen=True, eq=False, kw_only=True)
class Grades:
    """Each array has a value for each answer, in the order of the input."""

    cases: Sequence[Case]
    probability: Floats  # of being correct
    by_focus: Bools
    seen_question: Bools
    seen_answer: Bools
    min_confidence: float

    @property
    def correct(self) -> Bools:
        return verdict(self.probability)

    @property
    def unsure(self) -> Bools:
        """Where a person should look."""
        return is_unsure(self.probability, self.min_confidence)

    @property
    def is_labelled(self) -> Bools:
        return np.array([case.source.correct is not None for case in self.cases])

    @property
    def scores(self) -> Scores | None:
        """Against the answers' own labels, where they have any."""
        if not (labelled := self.is_labelled).any():
            return None
        labels = np.array([bool(case.source.correct) for case in self.cases])
        return score(self.probability[labelled], labels[labelled], self.min_confidence)

    def records(self) -> list[dict[str, Any]]:
        columns = self.correct, self.probability, self.unsure, self.by_focus
        return [
            {
                "id": case.source.id,
                "correct": correct,
                "probability": probability,
                "unsure": unsure,
                "filter": (Filter.FOCUS if by_focus else Filter.GIVEN).value,
                "question_id": case.source.question_id,
                "answer": case.source.answer,
            }
            for case, correct, probability, unsure, by_focus in zip(
                self.cases, *(column.tolist() for column in columns), strict=True
            )
        ]

    def write(self, path: AnyPath) -> None:
        """As JSON Lines, CSV, TSV or xlsx, by the extension."""
        check_grades_path(path)
        if extension(path) in _TABLES:
            write_table(path, *self._sheet())
        else:
            write_records(self.records(), path)

    def _sheet(self) -> tuple[list[str], list[list[object]]]:
        """For a person: also the question, and the input's other columns, such as a name."""
        rows = []
        for record, case in zip(self.records(), self.cases, strict=True):
            row = record | {"question": case.source.question}
            rows.append(row | {k: v for k, v in plain_extras(case).items() if k not in row})
        header = list(dict.fromkeys(key for row in rows for key in row))
        return header, [[row.get(key) for key in header] for row in rows]


def plain_extras(case: Case) -> dict[str, object]:
    """The input's other keys that fit into a cell."""
    return {k: v for k, v in case.source.extra.items() if isinstance(v, str | int | float)}


def check_grades_path(path: AnyPath) -> None:
    if extension(path) not in (*_TABLES, *_LINES):
        raise InputError(f"{path}: grades are written as .jsonl, .csv, .tsv or .xlsx")
