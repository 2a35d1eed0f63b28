"""What a grader says about a set of answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assessment.align.parsing import ParsedAnswer
from assessment.choices import Filter
from assessment.metrics import Scores, is_unsure, score, verdict
from focus._util.arrays import Bools, Floats
from focus._util.errors import InputError, counted
from focus._util.files import AnyPath, extension
from focus._util.notebook import html_view
from focus.formats.records.json_lines import write_records
from focus.formats.sheets.tables import write_table

_TABLES = (".csv", ".tsv", ".xlsx")
_LINES = (".jsonl", ".ndjson")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Grades:
    """A grader's results. Each array has one value per answer, in the order of the input.

    Attributes:
        cases: The parsed answers. Each has its `focus.Answer` as `source`.
        probability: The probability of being correct.
        by_focus: Whether the Focus model graded the answer, and not the Given model.
        seen_question: Whether the grader was trained on answers to the same question.
        seen_answer: Whether it was trained on this very answer.
        min_confidence: A verdict with a lower probability than this is `unsure`.
        cautions: What a reader should know before relying on these grades.
    """

    cases: Sequence[ParsedAnswer]
    probability: Floats
    by_focus: Bools
    seen_question: Bools
    seen_answer: Bools
    min_confidence: float
    cautions: list[str]

    def __repr__(self) -> str:
        return (
            f"<Grades of {counted(len(self.cases), 'answer')}: {self.correct.sum():,} correct, "
            f"{self.unsure.sum():,} unsure>"
        )

    def _repr_html_(self) -> str:
        return html_view(repr(self), self.to_frame(), cautions=self.cautions)

    @property
    def correct(self) -> Bools:
        return verdict(self.probability)

    @property
    def unsure(self) -> Bools:
        """Whether a person should check the grade."""
        return is_unsure(self.probability, self.min_confidence)

    @property
    def is_labelled(self) -> Bools:
        return np.array([parsed.source.correct is not None for parsed in self.cases])

    @property
    def scores(self) -> Scores | None:
        """Against the answers' own labels, where they have any."""
        if not (labelled := self.is_labelled).any():
            return None
        labels = np.array([bool(parsed.source.correct) for parsed in self.cases])
        return score(self.probability[labelled], labels[labelled], self.min_confidence)

    def records(self) -> list[dict[str, Any]]:
        """One dictionary per answer, as in the JSON Lines output."""
        columns = self.correct, self.probability, self.unsure, self.by_focus
        return [
            {
                "id": parsed.source.id,
                "correct": correct,
                "probability": probability,
                "unsure": unsure,
                "filter": (Filter.FOCUS if by_focus else Filter.GIVEN).value,
                "question_id": parsed.source.question_id,
                "answer": parsed.source.answer,
            }
            for parsed, correct, probability, unsure, by_focus in zip(
                self.cases, *(column.tolist() for column in columns), strict=True
            )
        ]

    def write(self, path: AnyPath) -> None:
        """Write the grades to a file.

        Args:
            path: Its extension picks the format: .jsonl, .csv, .tsv or .xlsx.
        """
        check_grades_path(path)
        if extension(path) in _TABLES:
            write_table(path, *self._sheet())
        else:
            write_records(self.records(), path)

    def to_frame(self) -> pd.DataFrame:
        """One row per answer, with the columns of the sheet."""
        header, rows = self._sheet()
        return pd.DataFrame(rows, columns=header)

    def _sheet(self) -> tuple[list[str], list[list[object]]]:
        """For a person: also the question, and the input's other columns, such as a name."""
        rows = []
        for record, parsed in zip(self.records(), self.cases, strict=True):
            row = record | {"question": parsed.source.question}
            rows.append(row | {k: v for k, v in plain_extras(parsed).items() if k not in row})
        header = list(dict.fromkeys(key for row in rows for key in row))
        return header, [[row.get(key) for key in header] for row in rows]


def plain_extras(parsed: ParsedAnswer) -> dict[str, object]:
    """The input's other keys that fit into a cell."""
    return {k: v for k, v in parsed.source.extra.items() if isinstance(v, str | int | float)}


def check_grades_path(path: AnyPath) -> None:
    if extension(path) not in (*_TABLES, *_LINES):
        raise InputError(f"{path}: grades are written as .jsonl, .csv, .tsv or .xlsx")
