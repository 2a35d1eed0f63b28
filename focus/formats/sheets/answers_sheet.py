"""Learners' answers in a spreadsheet, as a teacher keeps them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from focus._util.errors import InputError, listed, located, quoted
from focus._util.files import AnyPath
from focus.data.answers import Answer
from focus.formats.collector import Account
from focus.formats.highlights import structured
from focus.formats.options import ReadOptions
from focus.formats.roles import first_named, usual_keys
from focus.formats.sheets.sheet_columns import Columns, is_total
from focus.formats.sheets.tables import Table, column_key, write_table
from focus.formats.values import question_id

_VERDICTS = {
    **dict.fromkeys(
        ["1", "1.0", "1,0", "true", "wahr", "yes", "y", "ja", "j", "+", "✓", "✔"], True
    ),
    **dict.fromkeys(["correct", "right", "richtig", "r", "korrekt", "ok"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "no", "n", "nein", "✗", "✘"], False),
    **dict.fromkeys(["incorrect", "wrong", "falsch", "f", "inkorrekt"], False),
    # SemEval's finer kinds of wrong answer.
    **dict.fromkeys(["contradictory", "irrelevant", "non_domain"], False),
    "partially_correct_incomplete": False,
}
_OPTIONAL = ("language", "question_form", "reading")


def target_columns(table: Table, options: ReadOptions) -> list[int]:
    """A column of targets, or several that are numbered: "Musterantwort 1", "Musterantwort 2"."""
    if options.named("target", table.header):
        names = {first_named([name], table.header) for name in options.given("target")}
        return [at for at, name in enumerate(table.header) if name in names]
    keys = [column_key(name) for name in table.header]
    found = [at for at, key in enumerate(keys) if key.rstrip("0123456789") in usual_keys("target")]
    return sorted(found, key=lambda at: (len(keys[at]), keys[at]))


@dataclass
class _Question:
    id: str = ""
    text: str = ""
    targets: list[str] = field(default_factory=list)
    described: dict[str, str] = field(default_factory=dict)


def read_answers_sheet(table: Table, options: ReadOptions, account: Account) -> list[Answer]:
    columns = Columns(table, options, ("text", "question", "question_id", "id", "correct"))
    for role, what in (("text", "the answer"), ("question", "the question")):
        if role not in columns.at:
            raise columns.missing(role, what)
    targets = target_columns(table, options)
    carried = _carried_columns(columns, targets, account)
    answers: list[Answer] = []
    first_rows: dict[str, int] = {}
    known: dict[tuple[str, str], _Question] = {}
    question = _Question()
    for number, cells in table:
        if is_total(cells):
            account.leave_out("row", "of totals")
            continue
        with located(f"row {number}"):
            question = _question(cells, columns, targets, question, known)
            if not columns.cell("question", cells):
                account.remark("row", "with no question took the one above")
            answer = _answer(cells, columns, question, str(len(answers) + 1), options)
            first = first_rows.setdefault(answer.id, number)
            if first != number:
                raise InputError(
                    f"the id {quoted(answer.id)} is already used in row {first}; give each answer "
                    "its own, or rename the column to have the answers numbered"
                )
        answers.append(replace(answer, extra={name: cells[at] for name, at in carried.items()}))
    return answers


def _carried_columns(columns: Columns, targets: Sequence[int], account: Account) -> dict[str, int]:
    """The columns with no role, such as the learner's name, go along with each answer."""
    carried: dict[str, int] = {}
    for at in columns.others():
        name = columns.header[at]
        if at in targets:
            continue
        if name in carried or name in Answer.__struct_fields__:
            account.pass_over("column", name)
        else:
            carried[name] = at
    account.remark("column", f"carried along unread ({listed(carried)})", len(carried))
    return carried


def _question(
    cells: Sequence[str],
    columns: Columns,
    target_columns: Sequence[int],
    above: _Question,
    known: dict[tuple[str, str], _Question],
) -> _Question:
    """A question and its targets are often typed only once, or in merged cells."""
    id, text = columns.cell("question_id", cells), columns.cell("question", cells)
    targets = [t for at in target_columns for t in _targets(cells[at], columns.header[at])]
    if id or text:
        earlier = known.get((id, "") if id else ("", " ".join(text.split())), _Question())
        if not id and earlier.text and "question_id" in columns.at:
            id = earlier.id
    else:
        earlier = above
        id = above.id if not targets or targets == above.targets else ""
    text, targets = text or earlier.text, targets or earlier.targets
    if not text:
        raise InputError("there is no question in this row or above it")
    described = {role: cell for role in _OPTIONAL if (cell := columns.cell(role, cells))}
    id = id or question_id(text, *targets)
    question = _Question(id, text, targets, earlier.described | described)
    known[id, ""] = known["", " ".join(text.split())] = question
    return question


def _targets(cell: str, name: str) -> list[str]:
    """A numbered column has one target. Another may have several, between bars or as JSON."""
    if not name[-1].isdigit():
        value = structured(cell)
        is_list = isinstance(value, list) and all(isinstance(part, str) for part in value)
        parts = value if is_list else re.split(r"(?<=\s)\|\|?(?=\s)", cell)
        return [part.strip() for part in parts if part.strip()]
    return [cell] if cell else []


def _answer(
    cells: Sequence[str], columns: Columns, question: _Question, count: str, options: ReadOptions
) -> Answer:
    id = columns.cell("id", cells) if "id" in columns.at else count
    if not id:
        raise InputError("the id is empty")
    verdict = columns.cell("correct", cells)
    if verdict and verdict.lower() not in _VERDICTS:
        raise InputError(
            f"{quoted(verdict)} in column {quoted(columns.header[columns.at['correct']])} is not "
            "a verdict; write 1 or 0, correct or incorrect, richtig or falsch, or leave it empty"
        )
    return Answer(
        id=id,
        question_id=question.id,
        question=question.text,
        targets=question.targets,
        answer=columns.cell("text", cells),
        correct=_VERDICTS.get(verdict.lower()),
        language=question.described.get("language", options.language),
        question_form=question.described.get("question_form"),
        reading=question.described.get("reading"),
    )


def write_answers_sheet(answers: Sequence[Answer], path: AnyPath) -> None:
    most = max(1, *(len(answer.targets) for answer in answers))
    optional = [key for key in _OPTIONAL if any(getattr(answer, key) for answer in answers)]

    def rows() -> Iterator[list[object]]:
        for a in answers:
            targets = [*a.targets, *[None] * (most - len(a.targets))]
            described = (getattr(a, key) for key in optional)
            yield [a.id, a.question_id, a.question, *targets, a.answer, a.correct, *described]

    names = [f"target{k}" for k in range(1, most + 1)]
    header = ["id", "question_id", "question", *names, "answer", "correct", *optional]
    write_table(path, header, rows(), bom=True)
