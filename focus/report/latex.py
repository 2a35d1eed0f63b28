"""Tables as LaTeX, for the booktabs package."""

import re

from focus.report.blocks import Table

_ROWS_ON_A_PAGE = 40
# pdfLaTeX sets Latin-1, most of Latin Extended-A and some punctuation, and stops at the rest.
_BEYOND_T1 = re.compile("[^\x00-\u017e‘’‚“”„—…‹›€]|[ĦħĸĿŀŉŦŧ]")
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        # After a row's closing backslashes, LaTeX would read these as options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "–": "--",
        "−": "$-$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "±": r"$\pm$",
    }
)


def escape(text: str) -> str:
    """The text as LaTeX that prints it as typed."""
    unligated = re.sub(r"-(?=-)", "-\0", " ".join(text.replace("\0", "").split()))
    return unligated.translate(_ESCAPES).replace("\0", "{}")


def _requirements(packages: str, text: str) -> str:
    if not _BEYOND_T1.search(text):
        return rf"Needs \usepackage{{{packages}}} and \usepackage[T1]{{fontenc}}."
    return (
        rf"Needs LuaLaTeX or XeLaTeX, \usepackage{{{packages},fontspec}}, and \setmainfont with a "
        "font that has all of this table's letters."
    )


def latex_table(table: Table, *, signature: str = "") -> str:
    def row(cells: list[str]) -> str:
        return " & ".join(map(escape, cells)) + r" \\"

    alignment = "".join("r" if number_format else "l" for number_format in table.columns.values())
    head = [r"\toprule", row(list(table.columns)), r"\midrule"]
    body = [*map(row, table.shown_rows()), r"\bottomrule"]
    caption = rf"\caption{{{escape(table.caption)}}}\label{{tab:{table.name}}}"
    if len(table.rows) > _ROWS_ON_A_PAGE:
        packages = "booktabs,longtable"
        start = [rf"\begin{{longtable}}{{{alignment}}}", caption + r" \\", *head, r"\endhead"]
        end = [r"\end{longtable}"]
    else:
        packages = "booktabs"
        start = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{alignment}}}", *head]
        end = [r"\end{tabular}", caption, r"\end{table}"]
    notes = [_requirements(packages, "".join([*start, *body, *end])), signature]
    comments = [f"% {line}" for note in notes for line in note.splitlines()]
    return "\n".join([*comments, *start, *body, *end, ""])
