"""Label Studio's tasks with their annotations, from a span or a word-button project."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from focus._util.errors import InputError, located, quoted
from focus.data.corpus import Corpus
from focus.data.sentence import NOT_ANSWERED, Marks
from focus.formats.collector import Collector, Draft
from focus.formats.label_studio.project import Project, find_project, submissions
from focus.formats.label_studio.tasks import MODEL_PREFIX
from focus.formats.label_studio.types import Annotation, Region, Task
from focus.formats.label_studio.word_buttons import BETWEEN, RANGE, button_words, chosen_marks
from focus.formats.labels import as_question_form, means_not_answered
from focus.formats.layers import GOLD, VOTE
from focus.formats.options import ReadOptions
from focus.formats.passages import check_span
from focus.formats.roles import first_named, usual_keys
from focus.formats.spans import located_span
from focus.formats.values import as_id

_OPINIONS = ("question_form", "answer_type")


def read_tasks(
    tasks: Iterable[Mapping[str, Any]],
    options: ReadOptions | None = None,
    *,
    names: Mapping[int, str] | None = None,
) -> tuple[Corpus, dict[int, str]]:
    """The corpus in tasks as the API gives them, and each task's sentence id by its own id.

    `names` gives annotators' names by user id.
    """
    try:
        typed = msgspec.convert(list(tasks), list[Task], strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"these are not Label Studio tasks: {error}") from None
    collector = Collector(options or ReadOptions(), title="Label Studio")
    ids = collect_tasks(typed, collector, names or {})
    return collector.corpus(), ids


def collect_tasks(
    tasks: Sequence[Task], collector: Collector, names: Mapping[int, str]
) -> dict[int, str]:
    if not tasks:
        raise InputError("there are no tasks")
    _clear_default_stars(tasks, collector)
    reader = _TaskReader(find_project(tasks, collector.options), collector, names)
    ids = {}
    for position, task in enumerate(tasks, 1):
        id = reader.read(task, str(position if task.id is None else task.id))
        if id is not None and isinstance(task.id, int):
            ids[task.id] = id
    return ids


def _clear_default_stars(tasks: Sequence[Task], collector: Collector) -> None:
    """An import flags every annotation as ground truth. By hand, a task can have only one."""
    submitted = [[a for a in submissions(task) if not a.was_cancelled] for task in tasks]
    if any(
        all(a.ground_truth for a in group) and len({str(a.completed_by) for a in group}) > 1
        for group in submitted
    ):
        starred = [a for group in submitted for a in group if a.ground_truth]
        why = "read as votes, not as gold: some tasks have several stars, as an import leaves them"
        collector.remark("starred annotation", why, len(starred))
        for annotation in starred:
            annotation.ground_truth = False


@dataclass
class _TaskReader:
    project: Project
    collector: Collector
    names: Mapping[int, str]

    def read(self, task: Task, number: str) -> str | None:
        with located(f"task {number}"):
            text = _text(task.data.get(self.project.text or ""))
            listed = task.data.get(self.project.tokens or "")
            words = button_words(listed) or []
            tokens = [word for _, word in words] or _plain_tokens(listed)
            if not tokens and not text.strip():
                self.collector.leave_out("task", "with no text")
                return None
            given = task.data.get(self.project.id or "")
            id = number if given in (None, "") else as_id(given, "the id")
            fields = {role: _text(task.data.get(key)) for role, key in self.project.fields.items()}
            draft = self.collector.sentence(id, text, tokens, **fields)
        self.collector.leave_out("draft", "that nobody submitted", len(task.drafts or ()))
        buttons = _button_positions(words)
        for annotation in submissions(task):
            if annotation.was_cancelled:
                self.collector.leave_out("skip")
                continue
            name = number
            try:
                name = self._annotator(annotation)
                marks = self._marks(annotation.result or (), draft, text, buttons)
            except InputError as error:
                raise InputError(f"task {number}, annotator {quoted(name)}: {error}") from None
            time = annotation.updated_at or annotation.created_at or "", annotation.id or 0
            self.collector.add(draft, _layer(annotation, name), marks, time)
        return id

    def _annotator(self, annotation: Annotation) -> str:
        user = annotation.completed_by
        if isinstance(user, dict):
            user = self.names.get(_number(user.get("id"))) or user.get("email") or user.get("id")
        if user is None or user == "":
            if not (annotation.ground_truth or annotation.model_version):
                self.collector.remark("annotation", "with no annotator, read as by 'unknown'")
            return "unknown"
        return self.names.get(_number(user)) or as_id(user, "the annotator").strip()

    def _marks(
        self, result: Iterable[Region], draft: Draft, text: str, buttons: dict[str, int | None]
    ) -> Marks:
        project = self.project
        spans = []
        chosen: list[str] = []
        between = unanswered = False
        for region in result:
            value = region.value
            if region.from_name == project.control and not project.targets:
                chosen += map(str, value.choices)
            elif value.labels and not project.labels.isdisjoint(value.labels):
                spans += self._span(region, text)
            elif self._says_not_answered(region):
                unanswered = True
            elif region.from_name == RANGE and BETWEEN in value.choices:
                between = True
            else:
                self._other(region, draft)
        if unanswered or any(c not in buttons and means_not_answered(c) for c in chosen):
            return NOT_ANSWERED
        if project.targets:
            return draft.passage.marks(spans, text)
        positions = [_position(choice, buttons) for choice in chosen]
        if buttons and max(positions, default=0) >= len(draft.passage.tokens):
            raise InputError("an earlier task has the same sentence with other words")
        return chosen_marks(positions, len(draft.passage.tokens), between=between)

    def _says_not_answered(self, region: Region) -> bool:
        said = [str(word) for word in (*region.value.choices, *region.value.labels)]
        named = self.collector.options.given("not_answered")
        return any(map(means_not_answered, said)) or bool(
            said and named and first_named(named, [*said, region.from_name])
        )

    def _span(self, region: Region, text: str) -> list[tuple[int, int]]:
        if region.from_name != self.project.control or region.to_name not in self.project.targets:
            self.collector.leave_out("span", "on another text or in another field")
            return []
        span, remark = located_span(region.value, text)
        if remark:
            self.collector.remark("span", remark)
        return [check_span(span, text)]

    def _other(self, region: Region, draft: Draft) -> None:
        value = region.value
        role = next((r for r in _OPINIONS if first_named(usual_keys(r), [region.from_name])), None)
        if role and value.choices:
            said = str(value.choices[0])
            if opinion := as_question_form(said) if role == "question_form" else said:
                draft.opinions.append((role, opinion))
        elif region.type.endswith("labels"):
            self.collector.leave_out("span", "with another label" if value.labels else "unlabelled")
        else:
            self.collector.pass_over("other field", region.from_name or region.type)


def _layer(annotation: Annotation, name: str) -> str:
    if annotation.model_version and annotation.completed_by is None:
        return annotation.model_version.removeprefix(MODEL_PREFIX)
    return GOLD if annotation.ground_truth else VOTE + name


def _number(user: object) -> int:
    return user if isinstance(user, int) else -1


def _text(value: object) -> str:
    return str(value) if isinstance(value, str | int | float) else ""


def _plain_tokens(value: object) -> list[str]:
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return value
    return []


def _button_positions(words: Sequence[tuple[str, str]]) -> dict[str, int | None]:
    """None for a name that several buttons share."""
    positions: dict[str, int | None] = {}
    for position, (name, _) in enumerate(words):
        positions[name] = None if name in positions else position
    return positions


def _position(choice: str, buttons: Mapping[str, int | None]) -> int:
    if choice not in buttons:
        raise InputError(f"{quoted(choice)} is not one of the task's word buttons")
    position = buttons[choice]
    if position is None:
        raise InputError(f"several buttons are called {quoted(choice)}; give each its own alias")
    return position
