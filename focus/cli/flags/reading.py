"""The flags with which every command reads its input."""

import gc
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from focus._util.errors import InputError, quoted
from focus.formats.registry import READABLE

if TYPE_CHECKING:
    from focus import Answer, Corpus
    from focus.formats.options import ReadOptions

_PANEL = "Reading the input"
Format = StrEnum("Format", {name: name for name in READABLE})  # type: ignore[misc]


@dataclass(frozen=True)
class Reading:
    language: Annotated[
        str | None,
        typer.Option(
            help="The language, if the file names none: de, en, ...", rich_help_panel=_PANEL
        ),
    ] = None
    format: Annotated[
        Format | None,
        typer.Option(
            metavar="NAME",
            help=f"The format, if it is not recognised: {', '.join(READABLE)}.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    label: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="The label that means focus, if there are several. Repeat it, or give 'all'.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=NAME",
            help="The column or field for a role: text, marks, annotator, id, question, token, "
            "target, correct, ... Repeat it for several.",
            rich_help_panel=_PANEL,
        ),
    ] = None

    def options(self) -> "ReadOptions":
        from focus.formats.options import ReadOptions

        columns: dict[str, list[str]] = {}
        for pair in self.column or ():
            role, _, name = (part.strip() for part in pair.partition("="))
            if not name:
                raise InputError(f"--column takes ROLE=NAME, as in text=Satz, not {quoted(pair)}")
            role = role.lower().replace("-", "_")
            columns.setdefault("text" if role == "answer" else role, []).append(name)
        return ReadOptions(
            language=self.language,
            format=self.format and self.format.value,
            labels=self.label or (),
            columns=columns,
        )

    def corpus(self, path: Path) -> "Corpus":
        """The command's main input."""
        from focus.formats.reading import read_corpus

        corpus = read_corpus(path, self.options())
        gc.freeze()  # it lives as long as the command, so garbage collection can skip it
        return corpus

    def second_corpus(self, path: Path) -> "Corpus":
        """A file beside the main input, such as gold or focus. `--format` is not about it."""
        from focus.formats.reading import read_corpus

        return read_corpus(path, replace(self.options(), format=None, second_file=True))

    def answers(self, path: Path) -> "list[Answer]":
        from focus.formats.reading import read_answer_list

        return read_answer_list(path, self.options())
