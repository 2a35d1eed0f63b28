"""Reading and writing files, one module a format.

The command's help imports `choices` from here, so the readers are imported on first use.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from focus._util.errors import InputError

if TYPE_CHECKING:
    from focus.data.answers import Answer
    from focus.data.corpus import Corpus
    from focus.formats.options import ReadOptions


def read(
    path: str | os.PathLike[str],
    *,
    language: str | None = None,
    format: str | None = None,
    labels: str | Sequence[str] = (),
    columns: Mapping[str, str | Sequence[str]] | None = None,
) -> "Corpus":
    """The sentences of a file or folder in any supported format.

    `language` serves a file that names none. The format is told from the file unless `format`
    names it. `labels` are those that mean focus, and `columns` names columns or fields by their
    role, as in `{"text": "Satz"}`; both are needed only where the file leaves it open.
    """
    return read_corpus(Path(path), _options(language, format, labels, columns))


def read_answers(
    path: str | os.PathLike[str],
    *,
    language: str | None = None,
    format: str | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
) -> "list[Answer]":
    """The learners' answers in an answers file, a spreadsheet, or SemEval or CREG XML."""
    return read_answer_list(Path(path), _options(language, format, (), columns))


def write(corpus: "Corpus", path: str | os.PathLike[str], *, format: str | None = None) -> None:
    """Write in the format that the extension picks. A file is replaced only once it is complete."""
    from focus.formats.writing import out_format, write_corpus

    write_corpus(corpus, path, out_format(path, format))


def read_corpus(path: Path, options: "ReadOptions") -> "Corpus":
    from focus._util.errors import located
    from focus.data.answers import answer_sentences
    from focus.formats.reading import read_content

    content = read_content(path, options)
    with located(path):
        return answer_sentences(content) if isinstance(content, list) else content


def read_answer_list(path: Path, options: "ReadOptions") -> "list[Answer]":
    from focus.formats.reading import read_content

    content = read_content(path, options, answers=True)
    if not isinstance(content, list):
        raise InputError(f"{path}: this holds marked sentences, and not learners' answers")
    return content


def _options(
    language: str | None,
    format: str | None,
    labels: str | Sequence[str],
    columns: Mapping[str, str | Sequence[str]] | None,
) -> "ReadOptions":
    from focus.formats.options import ReadOptions

    names = [labels] if isinstance(labels, str) else labels
    return ReadOptions(language=language, format=format, labels=names, columns=columns or {})
