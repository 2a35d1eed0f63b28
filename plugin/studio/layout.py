"""Where a project keeps its marks, so that a prediction looks like its annotations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from focus._util.errors import InputError, listed, quoted
from focus.data.sentence import NOT_ANSWERED, Marks, Sentence
from focus.formats.label_studio.project import find_project
from focus.formats.label_studio.tasks import span_result
from focus.formats.label_studio.types import Task
from focus.formats.label_studio.word_buttons import button_words
from focus.formats.labels import focus_labels, means_not_answered
from focus.formats.options import ReadOptions, ambiguous
from focus.formats.roles import first_named

Result = list[dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Control:
    """A control tag of the labeling XML."""

    name: str
    kind: str  # the tag, in lower case
    to_name: str
    text_key: str | None  # the data behind the Text tag that it points to
    labels: list[str]  # as results spell them: the alias, where there is one
    dynamic: bool  # whether each task brings its own choices

    @property
    def has_spans(self) -> bool:
        return self.kind == "labels" and self.text_key is not None

    @property
    def has_buttons(self) -> bool:
        return self.kind == "choices" and self.dynamic

    def choosing(self, choices: list[str]) -> Result:
        region = {"from_name": self.name, "to_name": self.to_name, "type": "choices"}
        return [region | {"value": {"choices": choices}}] if choices else []


@dataclass(frozen=True, kw_only=True)
class Layout:
    control: Control
    key: str  # of the text or of the word buttons, in a task's data
    label: str | None  # None for word buttons
    not_answered: Result  # empty in a project with no such choice

    def result(self, data: Mapping[str, Any], sentence: Sentence, marks: Marks) -> Result:
        """The marks as an annotator of this project would have submitted them."""
        if marks == NOT_ANSWERED:
            return self.not_answered
        if self.label is None:
            words = zip(button_words(data.get(self.key)) or (), marks, strict=False)
            return self.control.choosing([name for (name, _), mark in words if mark])
        return span_result(
            str(data.get(self.key, "")),
            sentence,
            marks,
            from_name=self.control.name,
            to_name=self.control.to_name,
            label=self.label,
        )


def read_controls(settings: Mapping[str, Any]) -> list[Control]:
    """The controls of a project, from the server's own reading of its XML."""
    return [
        Control(
            name=name,
            kind=tag["type"].lower(),
            to_name=to_name,
            text_key=target.get("value") if target.get("type") == "Text" else None,
            labels=tag.get("labels") or [],
            dynamic=bool(tag.get("dynamic_labels")),
        )
        for name, tag in (settings.get("parsed_label_config") or {}).items()
        for to_name, target in zip(tag["to_name"], tag["inputs"], strict=False)
    ]


def guided_by(controls: Sequence[Control], options: ReadOptions) -> ReadOptions:
    """Where the XML lets only one text be marked, the reader need not guess it."""
    texts = {control.text_key for control in controls if control.has_spans}
    if len(texts) != 1 or any(control.has_buttons for control in controls):
        return options
    return replace(options, columns={"text": texts.pop() or "", **options.columns})


def find_layout(
    controls: Sequence[Control], tasks: Sequence[Mapping[str, Any]], options: ReadOptions
) -> Layout:
    """The control and label that the annotations were read from, or else the only ones."""
    used = find_project(msgspec.convert(tasks, list[Task], strict=False), options)
    usable = {
        control.name: control
        for control in controls
        if (control.has_spans and control.text_key == used.text)
        or (control.has_buttons and used.tokens)
    }
    if not usable:
        raise InputError("its interface has neither Labels on a Text nor word buttons")
    name = used.control if used.control in usable else options.named("marks", usable)
    if name is None and len(usable) > 1:
        raise ambiguous("marks could go into several fields", usable, "marks")
    control = usable[name or next(iter(usable))]
    return Layout(
        control=control,
        key=(control.text_key if control.has_spans else used.tokens) or "",
        label=_label(control, used.labels, options) if control.has_spans else None,
        not_answered=_not_answered(controls, options),
    )


def _label(control: Control, used: set[str], options: ReadOptions) -> str:
    """Of several labels that were read as focus, the first that --label names."""
    offered = (label for label in control.labels if not means_not_answered(label))
    labels = sorted(used or focus_labels(offered, options))
    label = labels[0] if len(labels) == 1 else first_named(options.labels, labels)
    if label is None:
        raise InputError(
            f"a prediction in {quoted(control.name)} needs one label; "
            f"name it with --label NAME, from {listed(labels or control.labels, most=20)}"
        )
    return label


def _not_answered(controls: Sequence[Control], options: ReadOptions) -> Result:
    named = options.given("not_answered")
    for control in controls:
        if control.kind == "choices":
            for choice in control.labels:
                if means_not_answered(choice) or first_named(named, [choice, control.name]):
                    return control.choosing([choice])
    return []
