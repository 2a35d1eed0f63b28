"""Picks the format that a path's extension stands for, and hands the data to its writer."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from focus._util.errors import InputError, listed, quoted, warn
from focus._util.files import AnyPath, extension
from focus.data.answers import Answer
from focus.data.corpus import Corpus
from focus.data.result import NUMBER_KEYS
from focus.formats.choices import OutFormat
from focus.formats.fields import FIELDS
from focus.formats.records.answers_file import write_answer_lines
from focus.formats.records.marks_file import sentence_record, write_marks

TABLES = (".csv", ".tsv", ".xlsx")
_BY_EXTENSION = {
    **dict.fromkeys((".jsonl", ".ndjson"), OutFormat.MARKS),
    **dict.fromkeys(TABLES, OutFormat.SENTENCES),
    **dict.fromkeys((".conll", ".bio", ".iob", ".txt"), OutFormat.CONLL),
    **dict.fromkeys((".brat", ""), OutFormat.BRAT),
    ".spacy": OutFormat.SPACY,
    ".json": OutFormat.LABEL_STUDIO,
}
_MARKS = {
    "id",
    "text",
    "tokens",
    "marks",
    "gold",
    "experts",
    "adjudicated",
    "focus",
    "not_answered",
}
_DESCRIBED = {*_MARKS, *FIELDS}
_IN_TASKS = _DESCRIBED - {"test", "pilot", "answer_type"}
# Each format's module and writer, imported on use, and the keys of the marks file that it holds.
_WRITERS = {
    OutFormat.SENTENCES: (
        "sheets.sentence_sheet",
        "write_sentence_sheet",
        {*_DESCRIBED, *NUMBER_KEYS},
    ),
    OutFormat.TOKENS: (
        "sheets.token_sheet",
        "write_token_sheet",
        {*_DESCRIBED, *NUMBER_KEYS, "probability"},
    ),
    OutFormat.CROWD_KIT: ("sheets.crowd_kit", "write_crowd_kit", {"id", "marks"}),
    OutFormat.CONLL: ("standoff.conll", "write_conll", _DESCRIBED),
    OutFormat.BRAT: ("standoff.brat_writer", "write_brat", _DESCRIBED),
    OutFormat.SPACY: ("standoff.docbin", "write_docbin", _DESCRIBED),
    OutFormat.LABEL_STUDIO: ("label_studio.tasks", "write_tasks", _IN_TASKS),
    OutFormat.LABEL_STUDIO_SPANS: ("label_studio.tasks", "write_span_tasks", _IN_TASKS),
}


def out_format(path: AnyPath, format: str | None = None) -> OutFormat:
    if format is not None:
        if format not in list(OutFormat):
            raise InputError(f"{quoted(format)} is not one of the formats: {', '.join(OutFormat)}")
        is_table = format in (OutFormat.SENTENCES, OutFormat.TOKENS, OutFormat.CROWD_KIT)
        if extension(path) == ".xlsx" and not is_table and format != OutFormat.ANSWERS:
            raise InputError(f"{path}: the format {format} cannot be written as a workbook")
        return OutFormat(format)
    suffix = "" if Path(path).is_dir() else extension(path)
    if not suffix and Path(path).suffix.lower() == ".gz":
        return OutFormat.MARKS
    if suffix not in _BY_EXTENSION:
        raise InputError(
            f"{path}: the extension picks the format, and must be one of "
            f"{', '.join(filter(None, _BY_EXTENSION))}; a name without one is a brat folder"
        )
    return _BY_EXTENSION[suffix]


def write_corpus(corpus: Corpus, path: AnyPath, format: OutFormat) -> None:
    if format == OutFormat.MARKS:
        write_marks(corpus, path)
        return
    if format == OutFormat.ANSWERS:
        raise InputError(f"{path}: sentences cannot be written as learners' answers")
    module, writer, held = _WRITERS[format]
    getattr(import_module(f"focus.formats.{module}"), writer)(corpus, path)
    keys = {key for s in corpus for key, value in sentence_record(s).items() if value}
    _tell_lost(path, keys - held)


def write_answers(answers: Sequence[Answer], path: AnyPath) -> None:
    if extension(path) in TABLES:
        from focus.formats.sheets.answers_sheet import write_answers_sheet

        write_answers_sheet(answers, path)
        _tell_lost(path, {key for answer in answers for key in answer.extra})
    else:
        write_answer_lines(answers, path)


def _tell_lost(path: AnyPath, keys: set[str]) -> None:
    if keys:
        warn(f"{path}: this format does not hold {listed(sorted(keys), most=10)}; .jsonl does")
