"""One cell's marks: the text with brackets, highlighted strings, spans, or a list of 0 and 1."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from focus._util.errors import InputError, counted, quoted
from focus.data.sentence import NOT_ANSWERED, Marks
from focus.formats.collector import Account
from focus.formats.labels import means_not_answered
from focus.formats.passages import Passage, check_span, moved, spelling
from focus.formats.records.json_lines import decode
from focus.formats.spans import Value, located_span
from focus.formats.values import as_flag
from focus.text.brackets import parse_brackets

_NOTHING = {"[none]", "none", "[]", "{}", "-", "–", "keine"}
_MARK_LIST = re.compile(r"\[(?:(?:[01](?:\.0)?|true|false)(?:[, ]+|(?=\])))++\]", re.IGNORECASE)
_BETWEEN_HIGHLIGHTS = re.compile(r"[\r\n|;…]|\.\.\.")


@dataclass(frozen=True, slots=True)
class Pointed:
    """What a cell points at in a text."""

    strings: tuple[str, ...] = ()
    spans: tuple[Value, ...] = ()


def cell_marks(cell: str, passage: Passage, account: Account, *, bracketed: bool) -> Marks:
    """A sheet's cell. `bracketed` says that its column repeats the text, with brackets."""
    if (marks := mark_list(cell)) and not has_brackets_around(cell, passage.text):
        if len(marks) != len(passage.tokens):
            raise InputError(
                f"there are {counted(len(marks), 'mark')} for the tokens {quoted(passage.tokens)}"
            )
        return marks
    if bracketed or means_not_answered(cell):
        return bracket_marks(cell, passage)
    pointed = pointed_at(structured(cell), passage.text)
    return pointed_marks(pointed, passage, passage.text, account)


def mark_list(cell: str) -> list[int] | None:
    """The marks in a cell such as `[0, 1, 1]`."""
    if not _MARK_LIST.fullmatch(cell):
        return None
    return [int(as_flag(mark, "a mark")) for mark in cell[1:-1].replace(",", " ").split()]


def bracket_marks(cell: str, passage: Passage) -> Marks:
    if cell == passage.text and "[" not in cell:
        return [0] * len(passage.tokens)
    if means_not_answered(cell) and not passage.spells(parse_brackets(cell)[0]):
        return NOT_ANSWERED
    text, spans = parse_brackets(cell)
    return passage.marks(spans, text)


def has_brackets_around(cell: str, text: str | None) -> bool:
    """Whether the cell is this text, or any if there is none, with focus in brackets."""
    if "[" in cell:
        with suppress(InputError):
            plain, spans = parse_brackets(cell)
            return bool(spans) and (text is None or spelling(plain) == spelling(text))
    return False


def structured(cell: str) -> Any:
    """The JSON list or object in a cell, or else its text."""
    if cell.lstrip().startswith(("[", "{")):
        with suppress(InputError):
            return decode(cell)
    return cell


def pointed_at(value: Any, text: str) -> Pointed:
    """`value` is what `structured` made of a cell."""
    if isinstance(value, dict) and "entities" in value:
        value = value["entities"] or []
    if isinstance(value, str):
        return _pointed_by_text(value.strip(), text)
    if isinstance(value, list):
        if all(isinstance(part, str) for part in value):
            return Pointed(strings=tuple(s for s in value if s.strip().lower() != "[none]"))
        if all(isinstance(part, dict) for part in value):
            return Pointed(spans=tuple(map(_span, value)))
    if value is None or value == {}:
        return Pointed()
    raise InputError(f"{quoted(value)} is neither highlighted words nor spans")


def _pointed_by_text(cell: str, text: str) -> Pointed:
    if has_brackets_around(cell, text):
        plain, spans = parse_brackets(cell)
        return Pointed(spans=tuple(Value(*moved(span, plain, text)) for span in spans))
    if cell and spelling(cell) in spelling(text):
        return Pointed(strings=(cell,))
    if cell.lower() in _NOTHING:
        return Pointed()
    return Pointed(strings=tuple(filter(str.strip, _BETWEEN_HIGHLIGHTS.split(cell))))


def _span(part: dict[str, Any]) -> Value:
    start, end = part.get("startOffset", part.get("start")), part.get("endOffset", part.get("end"))
    if not (isinstance(start, int) and isinstance(end, int)):
        raise InputError(f"{quoted(part)} has no start and end")
    labels = part.get("labels", part.get("label")) or []
    names = labels if isinstance(labels, list) else [labels]
    return Value(start, end, part.get("text"), tuple(map(str, names)))


def pointed_marks(pointed: Pointed, passage: Passage, text: str, account: Account) -> list[int]:
    if pointed.strings:
        marks, ambiguous = passage.find(pointed.strings)
        account.remark("highlight", "fitting several places took the first unused one", ambiguous)
        return marks
    spans = []
    for value in pointed.spans:
        span, remark = located_span(value, text)
        if remark:
            account.remark("span", remark)
        spans.append(check_span(span, text))
    return passage.marks(spans, text)
