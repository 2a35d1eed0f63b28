"""Finds an input's format in the registry, and hands the input to that format's reader."""

from pathlib import Path
from typing import TYPE_CHECKING

from focus._util.errors import InputError, listed, located, option
from focus.data.answers import Answer, answer_sentences
from focus.data.corpus import Corpus
from focus.formats.collector import Collector, Content
from focus.formats.options import ReadOptions, column_option
from focus.formats.registry import FORMATS, Container
from focus.formats.source import Source

if TYPE_CHECKING:
    import pandas as pd

_FILES = (Container.TEXT, Container.JSON, Container.XML, Container.BINARY)


def read_corpus(data: "Path | pd.DataFrame", options: ReadOptions) -> Corpus:
    content = read_content(data, options)
    with located(Source(data, options).path):
        return answer_sentences(content) if isinstance(content, list) else content


def read_answer_list(data: "Path | pd.DataFrame", options: ReadOptions) -> list[Answer]:
    content = read_content(data, options.for_answers())
    if not isinstance(content, list):
        name = Source(data, options).path
        raise InputError(f"{name}: this holds marked sentences, and not learners' answers")
    return content


def read_content(data: "Path | pd.DataFrame", options: ReadOptions) -> Content:
    with Source(data, options) as source:
        entry = FORMATS[_format_of(source)]
        read, collector = entry.handlers().read, Collector(options, source.path, entry.title)
        assert read is not None
        content = read(source, collector)
        return collector.corpus() if content is None else content


def _format_of(source: Source) -> str:
    container, named = source.container, source.options.format
    if named:
        # A file's first bytes may mislead, but a folder or a workbook is what it is.
        taken = FORMATS[named].containers
        if container not in taken and (container not in _FILES or set(taken).isdisjoint(_FILES)):
            raise InputError(f"{container.value} cannot be read as {named}")
        return named
    for entry in FORMATS.values():
        if container in entry.containers:
            recognises = entry.handlers().recognises
            if recognises is None or recognises(source):
                return entry.name
    if container is Container.FOLDER:
        raise InputError(
            "a folder is read if it has brat's .ann files, WebAnno .tsv files, "
            "or SemEval or CREG .xml files; give any other file by its own name"
        )
    raise InputError(
        f"its format is not recognised; it starts with {listed(filter(None, source.table.header))}"
        f". A table needs a header, whose columns you can name with {column_option('text')} and "
        f"so on; any other format can be named with {option('format')}"
    )
