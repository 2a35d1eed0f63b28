"""Label Studio's JSON_MIN, CSV and TSV: one row per annotation, with the task's data in each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from focus._util.errors import InputError, located
from focus.formats.collector import Collector
from focus.formats.label_studio.export import collect_tasks
from focus.formats.label_studio.types import Annotation, Region, Task
from focus.formats.label_studio.word_buttons import BETWEEN, button_words, is_button
from focus.formats.labels import means_not_answered
from focus.formats.options import ReadOptions
from focus.formats.passages import spelling
from focus.formats.records.json_lines import decode
from focus.formats.roles import first_named, usual_keys
from focus.formats.sheets.tables import Table, column_key
from focus.formats.spans import Value
from focus.formats.values import as_id

_OWN = {
    column_key(name): name
    for name in ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
}
_OWN_NAMES = frozenset(_OWN.values())
_OPINIONS = ("questionform", "answertype")
NumberedRecord = tuple[int, dict[str, Any]]


def table_records(table: Table) -> Iterator[NumberedRecord]:
    """A CSV export's rows as JSON_MIN has them. Rows share the values that they repeat."""
    names = [_OWN.get(column_key(name), name) for name in table.header]
    values: dict[str, Any] = {}
    for number, cells in table.exact_rows():
        record = {}
        for name, cell in zip(names, cells, strict=True):
            if not name or not cell.strip():
                continue
            if name in _OWN_NAMES:
                record[name] = cell.strip().removesuffix(".0")
                continue
            if cell not in values:
                with located(f"row {number}, column {name!r}"):
                    values[cell] = _value(cell)
            record[name] = values[cell]
        yield number, record


def _value(cell: str) -> Any:
    start = "".join(cell[:40].split())
    if start.startswith(('[{"', '{"choices"')):
        return decode(cell)
    if start.startswith('["'):
        with suppress(InputError):
            return decode(cell)
    return cell


def collect_rows(records: Sequence[NumberedRecord], collector: Collector) -> None:
    collect_tasks(_tasks(records, collector.options), collector, {})
    collector.title = "Label Studio's rows (only its JSON export marks ground truth)"


def _tasks(records: Sequence[NumberedRecord], options: ReadOptions) -> list[Task]:
    """A task for each id, with an annotation for each of its rows that has one."""
    controls = _controls([record for _, record in records], options)
    tasks: dict[str, Task] = {}
    for number, record in records:
        try:
            id = as_id(record.get("id"), "the task's id")
            if id not in tasks:
                data = {
                    k: v for k, v in record.items() if k not in controls and k not in _OWN_NAMES
                }
                tasks[id] = Task(data, id, annotations=[])
            annotations = tasks[id].annotations
            if annotations is not None and (record.get("annotation_id") or record.get("annotator")):
                annotations.append(_annotation(record, controls))
        except (InputError, msgspec.ValidationError) as error:
            raise InputError(f"row {number}: {error}") from None
    return list(tasks.values())


def _controls(records: Sequence[Mapping[str, Any]], options: ReadOptions) -> list[str]:
    """The keys that hold results. A single choice is a bare string, just as data is."""
    values: dict[str, dict[int, Any]] = {}
    for record in records:
        for key, value in record.items():
            if key not in _OWN_NAMES and value not in (None, ""):
                values.setdefault(key, {})[id(value)] = value
    has_buttons = any(button_words(next(iter(found.values()))) for found in values.values())
    named = {first_named(options.given(role), values) for role in ("marks", "not_answered")}

    def is_control(key: str) -> bool:
        found = values[key].values()
        if key in named or column_key(key) in _OPINIONS or any(map(_is_result, found)):
            return True
        is_data = column_key(key) in (*usual_keys("id"), *usual_keys("text"), "question", "group")
        return not is_data and all(_is_our_choice(value, has_buttons) for value in found)

    return sorted({*filter(is_control, values), *_varying(records)})


def _varying(records: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """A task's data is the same in all its rows."""
    first: dict[str, Mapping[str, Any]] = {}
    for record in records:
        earlier = first.setdefault(str(record.get("id")), record)
        for key, value in record.items():
            if key not in _OWN_NAMES and earlier.get(key) != value and isinstance(value, str):
                known = earlier.get(key)
                if not (isinstance(known, str) and spelling(known) == spelling(value)):
                    yield key


def _is_result(value: object) -> bool:
    return _is_regions(value) or (isinstance(value, dict) and "choices" in value)


def _is_regions(value: object) -> bool:
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return False
    return "start" in value[0] and any(key.endswith("labels") for key in value[0])


def _is_our_choice(value: object, has_buttons: bool) -> bool:
    choice = value.strip() if isinstance(value, str) else ""
    return means_not_answered(choice) or (has_buttons and (is_button(choice) or choice == BETWEEN))


def _annotation(record: Mapping[str, Any], controls: Sequence[str]) -> Annotation:
    result = []
    for name in controls:
        value = record.get(name)
        if _is_regions(value):
            spans = msgspec.convert(value, list[Value], strict=False)
            result += [Region(name, name, "labels", span) for span in spans]
        elif isinstance(value, dict):
            result.append(Region(name, name, "choices", msgspec.convert(value, Value)))
        elif value:
            result.append(Region(name, name, "choices", Value(choices=(str(value).strip(),))))
    return Annotation(
        id=msgspec.convert(record.get("annotation_id") or 0, int, strict=False),
        completed_by=record.get("annotator"),
        result=result,
        updated_at=str(record.get("updated_at") or record.get("created_at") or ""),
    )
