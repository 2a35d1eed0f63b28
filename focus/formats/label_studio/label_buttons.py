"""Word buttons with labels: one control for each label, named after it.

Each run of chosen words is a span. A word that is chosen in `starts` begins a new span, which
keeps touching spans apart. Where spans may overlap, each label has a `starts_` control of its own.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from focus.data.spans import Span
from focus.formats.label_studio.types import choices_region

STARTS = "starts"
# These say which label was picked last, and that nothing is marked on purpose.
TOOL, NOTHING = "tool", "nothing"
_SPANS = "spans_"


def spans_control(label: str) -> str:
    """Label Studio gives a meaning to several signs in a control's name, so all are encoded.

    >>> spans_control("Ort"), spans_control("a, b")
    ('spans_Ort', 'spans_a%2C%20b')
    """
    return _SPANS + re.sub(
        r"[^\w-]", lambda sign: "".join(f"%{byte:02X}" for byte in sign[0].encode()), label
    )


def starts_control(label: str) -> str:
    return f"{STARTS}_{spans_control(label).removeprefix(_SPANS)}"


def label_of(control: str) -> str | None:
    """The inverse of `spans_control`, and None for any other control."""
    return unquote(control[len(_SPANS) :]) or None if control.startswith(_SPANS) else None


def is_label_control(control: str) -> bool:
    return control == STARTS or control.startswith((_SPANS, f"{STARTS}_"))


def chosen_spans(chosen: Mapping[str, Collection[int]], *, between: bool = False) -> list[Span]:
    """The spans for the positions that are chosen in each control."""
    spans: list[Span] = []
    for control, positions in chosen.items():
        if positions and (label := label_of(control)):
            words = set(range(min(positions), max(positions) + 1) if between else positions)
            starts = {*chosen.get(STARTS, ()), *chosen.get(starts_control(label), ())}
            for position in sorted(words):
                is_new = position - 1 not in words or position in starts
                spans.append(Span(position if is_new else spans.pop().start, position + 1, label))
    return spans


def spans_result(spans: Iterable[Span], *, shared_starts: bool = False) -> list[dict[str, Any]]:
    """The inverse of `chosen_spans`, as a result. Overlapping spans of one label become one."""
    chosen: dict[str, set[int]] = {}
    for start, end, label in sorted(spans):
        words = chosen.setdefault(spans_control(label), set())
        if start - 1 in words and start not in words:
            chosen.setdefault(STARTS if shared_starts else starts_control(label), set()).add(start)
        words.update(range(start, end))
    return [
        choices_region(control, [f"t{position}" for position in sorted(positions)])
        for control, positions in chosen.items()
    ]
