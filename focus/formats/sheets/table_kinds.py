"""Tells from a table's header what it holds, and hands it to that layout's reader."""

import re
from collections.abc import Collection

from focus._util.errors import InputError, listed
from focus.data.answers import Answer
from focus.data.corpus import Corpus
from focus.formats.choices import Format
from focus.formats.collector import Collector
from focus.formats.label_studio import rows as label_studio_rows
from focus.formats.options import ReadOptions
from focus.formats.platforms import crowdflower, mturk
from focus.formats.roles import is_usual
from focus.formats.sheets.answers_sheet import read_answers_sheet, target_columns
from focus.formats.sheets.sentence_sheet import SentenceSheet
from focus.formats.sheets.tables import HeaderScore, Table, column_key
from focus.formats.sheets.token_sheet import collect_tokens
from focus.formats.sheets.vote_sheet import collect_votes
from focus.formats.standoff import conll
from focus.formats.tags import is_tag

_OTHER_KEYS = {"unitid", "hitid", "annotationid", "task", "gold", "cost"}
_SEPARATOR = re.compile("[\t,;|]")


def header_score(options: ReadOptions) -> HeaderScore:
    """The header is the row with the most names that mean something here."""
    given = {column_key(name) for role in options.columns for name in options.given(role)}
    known = (_OTHER_KEYS | given) - {""}

    def score(keys: Collection[str]) -> int:
        return sum(is_usual(key) or key in known for key in set(keys))

    return score


def is_header_line(line: str, options: ReadOptions) -> bool:
    """Whether this is a table's header, and not a CoNLL line whose token is "answer"."""
    cells = [cell.strip() for cell in _SEPARATOR.split(line.strip()[:2000])]
    if line.startswith("# ") or len(cells) < 2:
        return False
    score = header_score(options)(list(map(column_key, cells)))
    is_tagged = is_tag(cells[-1].rpartition(" ")[2])
    has_token_later = any(conll.is_header([cell, "name"]) for cell in cells[1:])
    return conll.is_header(cells) or has_token_later or score > (1 if is_tagged else 0)


def table_content(table: Table, collector: Collector, *, answers: bool) -> Corpus | list[Answer]:
    options, header = collector.options, table.header
    if options.is_format(Format.LABEL_STUDIO, label_studio_rows.is_flat_export(header)):
        return label_studio_rows.read_rows(list(label_studio_rows.table_records(table)), collector)
    if options.is_format(Format.CROWDFLOWER, crowdflower.is_report(header)):
        crowdflower.collect_report(table, collector)
        return collector.corpus("a CrowdFlower report")
    if options.is_format(Format.MTURK, mturk.is_batch(header)):
        mturk.collect_batch(table, collector)
        return collector.corpus("an MTurk batch")
    _check_is_sheet(table, options)
    if options.is_format(Format.TOKENS, not answers and _has_row_per_token(table, options)):
        collect_tokens(table, collector)
        return collector.corpus("a sheet with a row for each token")
    if not answers and options.field_for("annotator", header):
        collect_votes(table, collector)
        return collector.corpus("a sheet with a row for each vote")
    if not answers:
        sheet = SentenceSheet(table, collector)
        if options.format or sheet.has_marks or not target_columns(table, options):
            sheet.collect()
            return collector.corpus("a sheet with a row for each sentence")
    return collector.answers(read_answers_sheet(table, options, collector), "a spreadsheet")


def _check_is_sheet(table: Table, options: ReadOptions) -> None:
    keys = set(map(column_key, table.header))
    if options.format not in (None, Format.ANSWERS, Format.SENTENCES, Format.TOKENS):
        raise InputError(f"a spreadsheet cannot be read as {options.format}")
    if {"task", "worker", "label"} <= keys and options.field_for("text", table.header) is None:
        raise InputError("this is a votes table, which has no text; `aggregate` reads those")
    if not options.format and not header_score(options)(list(keys)):
        raise InputError(
            f"its format cannot be told; it starts with {listed(filter(None, table.header))}. "
            "A table needs a header, whose columns you can name with --column text=NAME and so "
            "on; any other format can be named with --format"
        )


def _has_row_per_token(table: Table, options: ReadOptions) -> bool:
    """A column called "tokens" may also hold a whole sentence's in each cell."""
    name = options.field_for("token", table.header)
    if name is None or column_key(name) != "tokens":
        return name is not None
    at = table.column(name)
    is_spaced = any(" " in cells[at] for _, cells in table.peek(100))
    return not is_spaced and options.field_for("text", table.header) is None
