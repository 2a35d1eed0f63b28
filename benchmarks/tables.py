"""Results as Markdown tables, ready for the docs."""

from collections.abc import Iterable

import pandas as pd


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    columns = list(header)
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def print_frame(title: str, table: pd.DataFrame, digits: int) -> None:
    """The index becomes the first columns. A gap is shown as a dash."""
    cells = table.map(lambda value: f"{value:.{digits}f}" if isinstance(value, float) else value)
    shown = cells.where(table.notna(), "–").reset_index().astype(str)
    print_table(title, map(str, shown.columns), shown.to_numpy())
