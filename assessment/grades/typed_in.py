"""Keeps a command from replacing a sheet into which a teacher has typed grades."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from focus._util.errors import InputError, counted
from focus._util.files import extension
from focus._util.inputs import sparing_inputs
from focus.formats.registry import TABLE_EXTENSIONS
from focus.formats.sheets.tables import reading_table


def spare_typed_grades(path: Path, kept: Iterable[str]) -> None:
    """`kept` are the ids of the answers whose given grades the new sheet will have."""
    if path.is_file() and extension(path) in TABLE_EXTENSIONS:
        with sparing_inputs():  # in a scope of its own, so that this look does not make it an input
            lost = _typed_in(path).difference(kept)
        if lost:
            raise InputError(
                f"{path}: this holds {counted(len(lost), 'grade')} of yours that would be lost; "
                "train on this sheet first, or choose another name"
            )


def _typed_in(path: Path) -> set[str]:
    """The ids of the answers that were graded after `assess start` or `assess grade` wrote them."""
    with suppress(InputError), reading_table(path, "id", "grade", "alike_examples") as table:
        id, grade = table.column("id"), table.column("grade")
        return {cells[id] for _, cells in table if cells[grade]}
    names = "id", "given_grade", "final_grade", "check"
    with suppress(InputError), reading_table(path, *names) as table:
        columns = list(map(table.column, names))
        rows = ([cells[at] for at in columns] for _, cells in table)
        return {id for id, given, final, check in rows if given and (check or given != final)}
    return set()
