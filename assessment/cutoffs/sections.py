"""The experiment as sections of a report."""

import re

from assessment.cutoffs.result import CutoffExperiment, CutoffTable, Row
from assessment.cutoffs.trial import Subset
from focus._util.errors import InputError
from focus.report.blocks import (
    COUNT,
    SHARE,
    Block,
    Caution,
    Cell,
    Plot,
    Section,
    Table,
)

TITLE = "Grading with focus, by cost cutoff"
_P_VALUE = ".2g"
_METHOD = (
    "Answers whose cost is at or under the cutoff train and test a model that aligns the words in "
    "focus. The others train and test a model that aligns the words not given in the question. "
    "The base row uses that second model for all."
)


def cutoff_sections(experiment: CutoffExperiment) -> list[Section]:
    """The experiment as sections of a report, one per test set.

    Args:
        experiment: The result of `run_cutoffs`.
    """
    if not isinstance(experiment, CutoffExperiment):
        raise InputError(f"experiment must come from run_cutoffs, not {type(experiment).__name__}")
    opening: list[Block] = [f"{_METHOD} The grader is '{experiment.grader}'."]
    opening += map(Caution, experiment.cautions)
    sections: list[Section] = []
    stems: list[str] = []
    for table in experiment.tables:
        stem = "cutoffs-" + "-".join(re.findall(r"[a-z0-9]+", table.name.lower()))
        stems.append(f"{stem}-{len(stems) + 1}" if stem in stems else stem)
        blocks = [
            *([] if sections else opening),
            recommendation(table),
            *map(Caution, fallbacks(table)),
            accuracy_table(table, stems[-1]),
            _plot(table, stems[-1]),
            comparison_table(table, stems[-1]),
        ]
        sections.append(Section(f"Grading: {table.name}", blocks))
    return sections


def recommendation(table: CutoffTable) -> str:
    base = table.rows[0]
    if base.training_accuracy is None:
        return "The training set is too small to recommend a cutoff."
    if table.recommended_cutoff is None:
        return "Recommended: no focus. No cutoff beats the base row inside the training set."
    row = next(row for row in table.rows if row.cutoff == table.recommended_cutoff)
    return (
        f"Recommended cutoff: {row.cutoff}, chosen inside the training set. On the test set it "
        f"gives {row.accuracy:.1%}, against {base.accuracy:.1%} for the base row "
        f"(p = {row.p_base:{_P_VALUE}}) and {row.control:.1%} for the control "
        f"(p = {row.p_control:{_P_VALUE}})."
    )


def fallbacks(table: CutoffTable) -> list[str]:
    subsets = [
        f"{name} in row {row.label}"
        for row in table.rows
        for name, side in (("Focus", row.focus), ("Given", row.given))
        if side and side.fell_back
    ]
    reason = "The base model graded the subsets with no correct or no incorrect training answer"
    return [f"{reason}: {', '.join(subsets)}."] if subsets else []


def accuracy_table(table: CutoffTable, stem: str = "") -> Table:
    """The paper's Table 1 or 2."""

    def cells(side: Subset | None) -> list[Cell]:
        return [side.train, side.test, side.accuracy] if side else [None] * 3

    columns = {"Cost ≤": ""}
    for name in ("Focus", "Given"):
        columns |= {f"{name} train": COUNT, f"{name} test": COUNT, name: SHARE}
    return Table(
        stem,
        f"Accuracy on {table.name}. The last column is the mean weighted by test size.",
        columns | {"Weighted": SHARE},
        [[row.label, *cells(row.focus), *cells(row.given), row.accuracy] for row in table.rows],
    )


def comparison_table(table: CutoffTable, stem: str = "") -> Table:
    return Table(
        f"{stem}-tests",
        "The control splits the answers in the same way, but uses Given on both sides. The p "
        f"values are exact, two-sided, paired by {table.unseen.removesuffix('s')}, and not "
        "corrected for the number of rows. The last column is cross-validated in the training set.",
        {
            "Cost ≤": "",
            "p against base": _P_VALUE,
            "Control": SHARE,
            "p against control": _P_VALUE,
            "In training": SHARE,
        },
        [[r.label, r.p_base, r.control, r.p_control, r.training_accuracy] for r in table.rows],
    )


def _plot(table: CutoffTable, stem: str) -> Plot:
    from focus.report.style import COLOURS, REFERENCE, new_plot

    figure, axes = new_plot("Highest cost that goes to Focus", "Weighted accuracy")
    rows: list[Row] = [row for row in table.rows if row.cutoff is not None]
    cutoffs = [row.cutoff or 0 for row in rows]
    axes.plot(cutoffs, [row.accuracy for row in rows], "o-", color=COLOURS[0], label="crowd")
    axes.plot(cutoffs, [row.control or 0 for row in rows], "s-", color=COLOURS[1], label="control")
    looks = {
        "base": (REFERENCE, "--"),
        "expert": (COLOURS[2], ":"),
        "predicted": (COLOURS[3], "-."),
    }
    for row in table.rows:
        if row.name in looks:
            colour, line = looks[row.name]
            axes.axhline(row.accuracy, color=colour, linestyle=line, label=row.name)
    axes.set_xticks(cutoffs)
    axes.use_sticky_edges = False
    axes.margins(y=0.15)
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    return Plot(f"{stem}-plot", f"Accuracy on {table.name} at each cutoff.", figure)
