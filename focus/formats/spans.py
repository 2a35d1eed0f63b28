"""A labelled span as Label Studio and the crowd platforms store it."""

from typing import Any

import msgspec

from focus._util.errors import InputError
from focus.formats.passages import composed_units, holds, in_code_points, utf16_units
from focus.text.tokens import Extent

UNFIT = "read by offsets that do not fit the stored text"


class Value(msgspec.Struct, gc=False):
    # Not whole numbers where the span is in HTML, paragraphs or a recording.
    start: int | float | str | None = None
    end: int | float | str | None = None
    text: Any = None
    labels: tuple[str, ...] = ()
    choices: tuple[str | int, ...] = ()


def located_span(value: Value, text: str) -> tuple[Extent, str | None]:
    """The span in code points, and a remark if its stored text shows that it was not."""
    if not (isinstance(value.start, int) and isinstance(value.end, int)):
        raise InputError("only spans on plain Text are read, not on HyperText or Paragraphs")
    span = value.start, value.end
    stored = value.text
    if not isinstance(stored, str) or holds(text, span, stored):
        return span, None
    # Label Studio stores a line break as the two characters \n.
    stored = stored.replace("\\n", " ").replace("\\r", " ")
    if holds(text, span, stored):
        return span, None
    for unit, name in ((utf16_units, "UTF-16"), (composed_units, "composed")):
        moved = in_code_points(span, text, unit)
        if moved and holds(text, moved, stored):
            return moved, f"read with {name} offsets, which alone fit the stored text"
    # Across a CRLF the stored text is known to be wrong, and the offsets right.
    return span, None if "\r\n" in text else UNFIT
