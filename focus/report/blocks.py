"""The parts that every page is made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = str | int | float | None

# Formats of a column's numbers. Files of data get the numbers unformatted.
SHARE = ".1%"
COEFFICIENT = ".3f"
COUNT = ",d"
UNDEFINED = "–"


def shown(cell: Cell, number_format: str = "") -> str:
    if cell is None:
        return UNDEFINED
    return cell if isinstance(cell, str) else format(cell, number_format)


def shown_interval(bounds: tuple[float, float] | None, number_format: str) -> str:
    return UNDEFINED if bounds is None else " to ".join(format(b, number_format) for b in bounds)


@dataclass(frozen=True)
class Table:
    name: str  # the stem of its files, unique on a page
    caption: str
    columns: dict[str, str]  # each title with its number format, or "" for text
    rows: Sequence[Sequence[Cell]]

    def shown_rows(self) -> list[list[str]]:
        formats = self.columns.values()
        return [[shown(*pair) for pair in zip(row, formats, strict=True)] for row in self.rows]

    def without_empty_columns(self) -> "Table":
        used = [
            index
            for index in range(len(self.columns))
            if not index or any(row[index] not in (None, "") for row in self.rows)
        ]
        columns = list(self.columns.items())
        return replace(
            self,
            columns=dict(columns[index] for index in used),
            rows=[[row[index] for index in used] for row in self.rows],
        )


@dataclass(frozen=True)
class Plot:
    name: str  # the stem of its files, unique on a page
    caption: str
    figure: "Figure"


@dataclass(frozen=True)
class Headlines:
    """A row of large figures, each as (label, value, small print)."""

    figures: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Caution:
    """A paragraph that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Html:
    """Markup from one of the project's templates, in which users' text is already escaped."""

    markup: str


Block = str | Table | Plot | Headlines | Caution | Html


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]  # a plain string is a paragraph
