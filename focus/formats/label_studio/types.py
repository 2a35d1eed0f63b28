"""The parts of a Label Studio task that are read. All else is skipped while decoding."""

from typing import Any

import msgspec

from focus.formats.spans import Value


class Region(msgspec.Struct, gc=False):
    from_name: str = ""
    to_name: str = ""
    type: str = ""
    value: Value = msgspec.field(default_factory=Value)


class Review(msgspec.Struct, gc=False):
    id: int | None = None
    accepted: bool | None = None


class Annotation(msgspec.Struct, gc=False):
    id: int | None = None
    completed_by: Any = None
    result: list[Region] | None = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    # Before Label Studio 1.0, times were numbers and a skip had another name.
    created_at: str | float | None = None
    updated_at: str | float | None = None
    skipped: bool | None = None
    last_action: str | None = None
    reviews: list[Review | int] | None = None
    model_version: str | None = None

    @property
    def fault(self) -> str | None:
        """What this is, if it is no vote."""
        if self.was_cancelled or self.skipped:
            return "skip"
        if self.last_action in ("rejected", "accepted", "fixed_and_accepted", "updated"):
            is_rejected = self.last_action == "rejected"
        else:
            reviews = [review for review in self.reviews or () if isinstance(review, Review)]
            is_rejected = max(reviews, key=lambda r: r.id or 0, default=Review()).accepted is False
        return "rejected annotation" if is_rejected else None


class Task(msgspec.Struct, gc=False):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[Annotation] | None = None
    # What annotations were called before Label Studio 1.0.
    completions: list[Annotation] | None = None
    predictions: list[Annotation | int] | None = None
    drafts: list[Any] | None = None


def choices_region(control: str, choices: list[str], to_name: str = "question") -> dict[str, Any]:
    """The region of a result that says what is chosen in one `Choices` control."""
    value = {"choices": choices}
    return {"from_name": control, "to_name": to_name, "type": "choices", "value": value}
