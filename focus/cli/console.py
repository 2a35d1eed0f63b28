"""What the command shows: results on standard output, all else on standard error."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import typer

from focus._util.errors import InputError, naming_flags

_PACKAGES = ("focus", "plugin", "assessment")
# Users' text must not drive the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "") -> None:
    typer.echo(_harmless(text))


def note(text: str) -> None:
    typer.echo(_harmless(text), err=True)


def say_json(result: Mapping[str, object]) -> None:
    import msgspec

    typer.echo(msgspec.json.format(msgspec.json.encode(result)).decode())


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A plain table: the first column to the left, the others to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(_harmless(title), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_harmless(str(cell)) for cell in row))
    Console(markup=False, emoji=False, highlight=False).print(table)


@contextmanager
def speaking_to_user() -> Iterator[None]:
    """Show the library's progress and warnings as lines, and end on bad input without a trace."""
    handler = _NoteHandler()
    loggers = [logging.getLogger(package) for package in _PACKAGES]
    for logger in loggers:
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        logger.propagate = False
    try:
        with warnings.catch_warnings(), naming_flags():
            warnings.showwarning = lambda message, *_: note(f"Warning: {message}")
            yield
    except InputError as error:
        note(f"Error: {error}")
        raise SystemExit(1) from None
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
            logger.propagate = True


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


def _harmless(text: str) -> str:
    return _CONTROL_CHARACTERS.sub("\ufffd", text)
