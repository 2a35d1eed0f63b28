"""The flags with which every command reads its input."""

import gc
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from focus import formats
from focus._util.errors import InputError, quoted
from focus.formats.choices import Format

if TYPE_CHECKING:
    from focus import Answer, Corpus
    from focus.formats.options import ReadOptions

_PANEL = "Reading the input"


@dataclass(frozen=True)
class Reading:
    language: Annotated[
        str | None,
        typer.Option(help="For files that name none: de, en, ...", rich_help_panel=_PANEL),
    ] = None
    format: Annotated[
        Format | None,
        typer.Option(
            metavar="NAME",
            help=f"If it cannot be told from the file: {', '.join(Format)}.",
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
            language=self.language, format=self.format, labels=self.label or (), columns=columns
        )

    def corpus(self, path: Path) -> "Corpus":
        """The command's main input."""
        corpus = formats.read_corpus(path, self.options())
        gc.freeze()  # it lives as long as the command, so the collector need never walk it
        return corpus

    def second_corpus(self, path: Path) -> "Corpus":
        """A file beside the main input, such as gold or focus. `--format` is not about it."""
        return formats.read_corpus(path, replace(self.options(), format=None, second_file=True))

    def answers(self, path: Path) -> "list[Answer]":
        return formats.read_answer_list(path, self.options())
