"""The whole experiment in one file."""

from assessment.cutoffs.result import CutoffExperiment
from assessment.cutoffs.sections import accuracy_table, comparison_table
from focus._util.errors import InputError
from focus._util.files import AnyPath, extension, write_text
from focus.formats.sheets.tables import write_table
from focus.report.latex import latex_table

_COLUMNS = (
    *("test_set", "row", "focus_train", "focus_test", "focus_accuracy"),
    *("given_train", "given_test", "given_accuracy", "accuracy"),
    *("p_base", "control", "p_control", "training_accuracy"),
)


def check_rows_path(path: AnyPath) -> None:
    if extension(path) not in (".csv", ".tsv", ".xlsx", ".tex"):
        raise InputError(f"{path}: the rows are written as .csv, .tsv, .xlsx or .tex")


def write_rows(experiment: CutoffExperiment, path: AnyPath) -> None:
    pairs = [
        (table.name, accuracy_table(table, f"cutoffs-{k}"), comparison_table(table, f"cutoffs-{k}"))
        for k, table in enumerate(experiment.tables, 1)
    ]
    if extension(path) == ".tex":
        blocks = (block for _, *both in pairs for block in both)
        write_text(path, "\n".join(latex_table(b, signature=experiment.signature) for b in blocks))
        return
    rows = (
        (name, *left, *right[1:])
        for name, accuracies, comparisons in pairs
        for left, right in zip(accuracies.rows, comparisons.rows, strict=True)
    )
    write_table(path, _COLUMNS, rows)
