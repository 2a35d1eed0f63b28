"""Amazon Mechanical Turk's batch results."""

from datetime import datetime
from typing import Any

from focus._util.errors import InputError, located, quoted
from focus.formats.collector import Collector
from focus.formats.highlights import structured
from focus.formats.platforms.crowd_jobs import Submission, collect_job
from focus.formats.sheets.tables import Table, column_key
from focus.formats.source import Source


def is_batch(source: Source) -> bool:
    return {"hitid", "workerid"} <= set(map(column_key, source.table.header))


def read_batch(source: Source, collector: Collector) -> None:
    table = source.table
    hit, worker = table.column("HITId"), table.column("WorkerId")
    status, reject, submitted = map(table.find, ("AssignmentStatus", "Reject", "SubmitTime"))
    inputs, answers = _prefixed(table, "input."), _prefixed(table, "answer.")
    hits: dict[str, dict[str, str]] = {}
    submissions = []
    for number, cells in table.exact_rows():
        state, reason, time = (
            "" if at is None else cells[at].strip() for at in (status, reject, submitted)
        )
        # The column "Reject" holds a decision that has not been uploaded yet.
        rejected = column_key(state) == "rejected" or reason
        id = cells[hit].strip()
        with located(f"row {number}"):
            given = {} if rejected else _answers({name: cells[at] for name, at in answers.items()})
        submissions.append(
            Submission(
                row=number,
                unit=id,
                worker=cells[worker].strip(),
                time=_time(time),
                inputs=hits.setdefault(id, {name: cells[at] for name, at in inputs.items()}),
                answers=given,
                fault="rejected" if rejected else None,
            )
        )
    collect_job(submissions, collector)


def _prefixed(table: Table, prefix: str) -> dict[str, int]:
    names = enumerate(table.header)
    return {name[len(prefix) :]: at for at, name in names if name.lower().startswith(prefix)}


def _answers(cells: dict[str, str]) -> dict[str, Any]:
    """Crowd HTML Elements put a whole form into the one answer `taskAnswers`."""
    answers = {}
    for name, cell in cells.items():
        value = structured(cell)
        if column_key(name) != "taskanswers":
            answers[name] = value
        elif isinstance(value, list) and all(isinstance(form, dict) for form in value):
            answers |= {key: answer for form in value for key, answer in form.items()}
        else:
            raise InputError(f"Answer.taskAnswers is not a JSON list of forms: {quoted(cell)}")
    return answers


def _time(cell: str) -> datetime | None:
    """From 'Wed Jan 18 10:31:26 PST 2023'."""
    try:
        _, month, day, clock, _, year = cell.split()
        number = "JanFebMarAprMayJunJulAugSepOctNovDec".index(month) // 3 + 1
        return datetime.fromisoformat(f"{year}-{number:02}-{day:0>2}T{clock:.8}")
    except ValueError:
        return None
