"""Tells a file's format from its content, and hands it to that format's reader.

Readers are imported where they are needed, so that the marks file does not wait for them.
"""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TextIO, cast

from focus._util.errors import InputError, located
from focus._util.files import bounded_lines, extension, files_in, reading_text
from focus.data.answers import Answer
from focus.data.corpus import Corpus
from focus.formats.choices import Format
from focus.formats.collector import Collector
from focus.formats.options import ReadOptions
from focus.formats.records.answers_file import read_answer_lines
from focus.formats.records.json_documents import json_records, with_line_numbers
from focus.formats.records.json_lines import decode, decode_object, numbered_lines
from focus.formats.records.marks_file import read_marks
from focus.formats.sheets.tables import SPREADSHEETS, finding_table, first_lines, table_in_lines

Content = Corpus | list[Answer]

_JSON = (".json", ".jsonl", ".ndjson")
_TEXT_TABLES = (".csv", ".tsv")
_CONLL = (".conll", ".bio", ".iob")
_JSON_DOCUMENT = re.compile(rb'\[\s*[{\]]|\{\s*(\n|"(tasks|total\w*)")')
_XML = re.compile(rb"<(\?xml|!DOCTYPE|!--|question|CAMCorpus)")


def read_content(path: Path, options: ReadOptions, *, answers: bool = False) -> Content:
    """What a file or folder holds. With `answers`, one that could be either is read as answers."""
    collector = Collector(options, path)
    answers = answers or options.format == Format.ANSWERS
    suffix = extension(path)
    is_brat = suffix == ".ann" or (suffix == ".txt" and path.with_suffix(".ann").exists())
    if options.is_format(Format.BRAT, is_brat) or path.is_dir():
        with located(path):
            return _folder(path, collector)
    if suffix == ".zip":
        raise InputError(f"{path}: unpack this archive, and give its folder")
    if suffix in SPREADSHEETS:
        from focus.formats.sheets.table_kinds import header_score, table_content

        with finding_table(path, header_score(options)) as table:
            return table_content(table, collector, answers=answers)
    with reading_text(path) as stream:
        return _stream(stream, path, collector, answers)


def _folder(path: Path, collector: Collector) -> Content:
    from focus.formats.records import answers_xml
    from focus.formats.standoff import brat, webanno

    options = collector.options
    if options.is_format(Format.BRAT, not path.is_dir() or bool(files_in(path, ".ann"))):
        brat.collect_brat(path, collector)
        return collector.corpus("brat")
    if options.is_format(Format.WEBANNO, bool(files_in(path, ".tsv"))):
        webanno.collect_folder(path, collector)
        return collector.corpus("WebAnno TSV")
    if options.format in (None, Format.SEMEVAL, Format.CREG) and files_in(path, ".xml"):
        return collector.answers(answers_xml.read_xml_folder(path, options, collector), "XML")
    raise InputError(
        "a folder is read if it has brat's .ann files, WebAnno .tsv files, "
        "or SemEval or CREG .xml files; give any other file by its own name"
    )


def _stream(stream: TextIO, path: Path, collector: Collector, answers: bool) -> Content:
    options, suffix = collector.options, extension(path)
    buffer = cast(io.BufferedReader, stream.buffer)
    start = buffer.peek(4096)[:4096].removeprefix(codecs.BOM_UTF8).lstrip()
    if options.is_format(Format.SPACY, suffix == ".spacy"):
        from focus.formats.standoff.docbin import collect_docbin

        collect_docbin(buffer.read(), collector)
        return collector.corpus("a spaCy DocBin")
    is_xml = suffix == ".xml" or bool(_XML.match(start))
    if options.is_format(Format.SEMEVAL, is_xml) or options.format == Format.CREG:
        from focus.formats.records.answers_xml import read_xml

        return collector.answers(read_xml(buffer, options, collector), "XML")
    if options.format in (None, Format.MARKS, Format.ANSWERS, Format.LABEL_STUDIO):
        if _JSON_DOCUMENT.match(start) or (suffix == ".json" and start.startswith(b"[")):
            content = buffer.read().removeprefix(codecs.BOM_UTF8)
            records = with_line_numbers(json_records(content), content)
            # The first rows of a Label Studio export may be tasks that nobody has annotated.
            return _records(records, collector, answers, has_rows=b'"annotation_id":' in content)
        if options.format == Format.MARKS or suffix in _JSON or re.match(rb'\{\s*"', start):
            return _records(numbered_lines(stream), collector, answers)
    return _lines(bounded_lines(stream), path, collector, answers)


def _records(
    lines: Iterator[tuple[int, str]], collector: Collector, answers: bool, *, has_rows: bool = False
) -> Content:
    options = collector.options
    first = next(lines, None)
    if first is None:
        raise InputError("the file is empty")
    with located(f"line {first[0]}"):
        record = decode_object(first[1])
    keys, lines = record.keys(), chain([first], lines)
    is_sentence = bool(keys & {"text", "tokens"})
    is_task = isinstance(record.get("data"), dict) and not is_sentence
    is_row = (has_rows or "annotation_id" in keys) and "marks" not in keys
    if options.is_format(Format.LABEL_STUDIO, is_task or is_row):
        return _label_studio(lines, collector, is_task)
    if options.is_format(Format.ANSWERS, "answer" in keys and (answers or not is_sentence)):
        return read_answer_lines(lines, language=options.language)
    return read_marks(lines, language=options.language)


def _label_studio(lines: Iterable[tuple[int, str]], collector: Collector, is_task: bool) -> Corpus:
    from focus.formats.label_studio.export import collect_tasks
    from focus.formats.label_studio.rows import read_rows
    from focus.formats.label_studio.types import Task

    records: list[Any] = []
    for count, (number, line) in enumerate(lines, 1):
        with located(f"line {number}, record {count}"):
            records.append(decode(line, Task) if is_task else decode_object(line))
    if not is_task:
        return read_rows(list(enumerate(records, 1)), collector)
    collect_tasks(records, collector, {})
    return collector.corpus("Label Studio")


def _lines(lines: Iterator[str], path: Path, collector: Collector, answers: bool) -> Content:
    from focus.formats.sheets.table_kinds import header_score, is_header_line, table_content
    from focus.formats.standoff import conll, documents, webanno

    options, suffix = collector.options, extension(path)
    head = first_lines(lines)
    lines = chain(head, lines)
    if options.is_format(Format.WEBANNO, "".join(head).lstrip().startswith("#FORMAT=WebAnno")):
        webanno.collect_file(lines, path, collector)
        return collector.corpus("WebAnno TSV")
    is_table = any(is_header_line(line, options) for line in head)
    is_conll = suffix in _CONLL or (not is_table and conll.looks_like_conll(head))
    if options.is_format(Format.CONLL, is_conll):
        conll.collect_conll(lines, collector)
        return collector.corpus("CoNLL columns")
    if (
        not options.format
        and suffix not in _TEXT_TABLES
        and any(map(documents.QUESTION.match, head))
    ):
        documents.collect_list("".join(lines), collector)
        return collector.corpus("a list of questions and answers")
    return table_content(table_in_lines(lines, header_score(options)), collector, answers=answers)
