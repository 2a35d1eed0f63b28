"""The parts of a Label Studio task that are read. All else is skipped while decoding."""

from typing import Any

import msgspec

from focus.formats.spans import Value


class Region(msgspec.Struct, gc=False):
    from_name: str = ""
    to_name: str = ""
    type: str = ""
    value: Value = msgspec.field(default_factory=Value)


class Annotation(msgspec.Struct, gc=False):
    id: int | None = None
    completed_by: Any = None
    result: list[Region] | None = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    created_at: str | None = None
    updated_at: str | None = None
    model_version: str | None = None


class Task(msgspec.Struct, gc=False):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[Annotation] | None = None
    # What annotations were called before Label Studio 1.0.
    completions: list[Annotation] | None = None
    predictions: list[Annotation | int] | None = None
    drafts: list[Any] | None = None
