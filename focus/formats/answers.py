"""The format `answers`: learners' answers as JSON records or as a spreadsheet."""

from collections.abc import Sequence

from focus._util.files import AnyPath, extension
from focus.data.answers import Answer
from focus.formats.collector import Collector
from focus.formats.fields import warn_of_lost_keys
from focus.formats.records.answers_file import read_answer_lines, write_answer_lines
from focus.formats.registry import TABLE_EXTENSIONS, Container
from focus.formats.sheets.answers_sheet import (
    read_answers_sheet,
    target_columns,
    write_answers_sheet,
)
from focus.formats.sheets.layouts import has_token_rows, is_sheet
from focus.formats.sheets.sentence_sheet import SentenceSheet
from focus.formats.source import Source


def holds_answers(source: Source) -> bool:
    """Where sentences are wanted, a sheet holds answers if it has targets and no marks."""
    options = source.options
    if source.container is Container.JSON:
        keys = source.first_record.keys()
        return "answer" in keys and (options.wants_answers or not keys & {"text", "tokens"})
    if not is_sheet(source):
        return False
    return options.wants_answers or (
        bool(target_columns(source.table, options))
        and not has_token_rows(source)
        and not options.field_for("annotator", source.table.header)
        and not SentenceSheet(source.table, Collector(options)).has_marks
    )


def read_answers(source: Source, collector: Collector) -> list[Answer]:
    if source.container is Container.JSON:
        return read_answer_lines(source.records(), language=source.options.language)
    answers = read_answers_sheet(source.table, source.options, collector)
    return collector.answers(answers)


def write_answers(answers: Sequence[Answer], path: AnyPath) -> None:
    if extension(path) in TABLE_EXTENSIONS:
        write_answers_sheet(answers, path)
        warn_of_lost_keys(path, {key for answer in answers for key in answer.extra})
    else:
        write_answer_lines(answers, path)
