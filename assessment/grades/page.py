"""Why an answer got its grade: the answer beside its target, with their links."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from jinja2 import PackageLoader

from assessment.align.matching import align_words
from assessment.align.parsing import ParsedAnswer
from assessment.choices import Filter
from assessment.grades.result import Grades, plain_extras
from focus._util.arrays import Bools
from focus.report.blocks import SHARE, Caution, Headlines, Html, Section, shown
from focus.report.page import templates
from focus.text.analysis import Text
from focus.text.givenness import Kind

TITLE = "Grades"


@dataclass(frozen=True)
class Piece:
    """A word with its part in the alignment, or with no `role` the text between words."""

    text: str
    role: str = ""  # linked, loose, missing, extra or filtered
    link: int = 0
    kind: str = ""


@dataclass(frozen=True)
class Explanation:
    answer: list[Piece]
    target: list[Piece]

    @property
    def missing(self) -> list[str]:
        return [piece.text for piece in self.target if piece.role in ("missing", "replaced")]


def explain(parsed: ParsedAnswer, word_filter: Filter) -> Explanation:
    if parsed.is_empty:
        target = parsed.targets[0]
        return Explanation([], list(_pieces(target.text, ~target.given, {}, is_target=True)))
    _, pair = parsed.closest(word_filter)
    links = list(enumerate(align_words(pair), 1))
    in_answer = {link.answer: (number, link.kind) for number, link in links}
    in_target = {link.target: (number, link.kind) for number, link in links}
    return Explanation(
        list(_pieces(pair.answer, pair.in_answer, in_answer, is_target=False)),
        list(_pieces(pair.target, pair.in_target, in_target, is_target=True)),
    )


def _pieces(
    text: Text, kept: Bools, links: dict[int, tuple[int, Kind]], *, is_target: bool
) -> Iterator[Piece]:
    position = 0
    matters = text.is_keyword | text.is_negation
    for index, (start, end) in enumerate(text.spans):
        yield Piece(text.text[position:start])
        word, position = text.text[start:end], end
        if index in links:
            number, kind = links[index]
            loose = "replaced" if is_target else "loose"
            yield Piece(
                word, "linked" if kind >= Kind.SYNONYM else loose, number, kind.name.lower()
            )
        elif not kept[index]:
            yield Piece(word, "filtered")
        else:
            yield Piece(word, "missing" if is_target and matters[index] else "")
    yield Piece(text.text[position:])


def grade_sections(grades: Grades) -> list[Section]:
    """A summary, then the answers that a person should look at, then the others."""
    template = templates().overlay(loader=PackageLoader("assessment.grades")).get_template
    key = Html(template("key.html").render())
    sections = [Section("Summary", [_headlines(grades), *map(Caution, grades.cautions), key])]
    records, unsure, correct = grades.records(), grades.unsure, grades.correct
    groups = {"Unsure": unsure, "Incorrect": ~unsure & ~correct, "Correct": ~unsure & correct}
    for title, members in groups.items():
        by_question: dict[tuple[str, str], list[object]] = {}
        for index in np.flatnonzero(members):
            parsed, record = grades.cases[index], records[index]
            explanation = explain(parsed, Filter(record["filter"]))
            row = record, parsed.source.correct, plain_extras(parsed), explanation
            by_question.setdefault((parsed.source.question_id, parsed.question.text), []).append(
                row
            )
        if by_question:
            markup = template("grades.html").render(by_question=by_question)
            sections.append(Section(f"{title} ({members.sum():,})", [Html(markup)]))
    return sections


def _headlines(grades: Grades) -> Headlines:
    figures = [
        ("Answers", f"{len(grades.cases):,}", f"{grades.by_focus.sum():,} graded by focus"),
        ("Graded correct", f"{grades.correct.sum():,}", shown(grades.correct.mean(), SHARE)),
        ("Unsure", f"{grades.unsure.sum():,}", f"less than {grades.min_confidence:.0%} sure"),
    ]
    if scores := grades.scores:
        seen = (grades.seen_answer & grades.is_labelled).sum()
        among = f"against {scores.answers:,} labels" + (f", {seen:,} from training" if seen else "")
        figures.append(("Accuracy", shown(scores.accuracy, SHARE), among))
    return Headlines(figures)
