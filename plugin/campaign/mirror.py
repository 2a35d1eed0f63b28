"""Keeping the ledger equal to the server. Reading the same tasks twice changes nothing."""

import logging
import time

from focus._util.errors import InputError, counted, quoted
from plugin.campaign.contents import given_sentence
from plugin.campaign.ledger import Ledger
from plugin.campaign.records import Role, Seat, State, stored
from plugin.interface import read_result
from plugin.server.protocol import Task

BLANK = "blank"
TAKEN = "taken"  # annotated by someone else alone, and so never shown to the annotator

# A change becomes visible some time after the time that it bears.
_OVERLAP_SECONDS = 45
# The page reports the time that a task was on the screen, even if that was all night.
_LONGEST_SECONDS = 600

logger = logging.getLogger(__name__)


def read_up_to(ledger: Ledger, seat: Seat) -> float | None:
    """The server's time from which the seat's tasks need reading again."""
    latest = ledger.value("SELECT max(updated_at) FROM tasks WHERE seat = ?", seat.key)
    return latest - _OVERLAP_SECONDS if latest else None


def record_tasks(ledger: Ledger, seat: Seat, tasks: list[Task], *, complete: bool) -> None:
    """Take in tasks from the server. If they are `complete`, all others have been deleted."""
    with ledger.transaction():
        for task in tasks:
            _record_task(ledger, seat, task)
        if complete:
            known = ledger.column("SELECT id FROM tasks WHERE seat = ?", seat.key)
            before = ledger.count(seat, State.SUBMITTED)
            forget_tasks(ledger, seat, sorted(set(known) - {task.id for task in tasks}))
            if (lost := before - ledger.count(seat, State.SUBMITTED)) > 0:
                what = f"{counted(lost, 'vote')} of {quoted(seat.annotator)}"
                logger.warning("Dropped %s, whose tasks were deleted on the server.", what)


def forget_tasks(ledger: Ledger, seat: Seat, tasks: list[int]) -> None:
    with ledger.transaction():
        for task in tasks:
            delete = "DELETE FROM tasks WHERE seat = ? AND id = ? RETURNING assignment"
            for assignment in ledger.column(delete, seat.key, task):
                _update_assignment(ledger, assignment)


def forget_project(ledger: Ledger, seat: Seat) -> None:
    """The project is gone, or the server is another. Its votes are kept: they were paid for."""
    with ledger.transaction():
        ledger.run("DELETE FROM tasks WHERE seat = ?", seat.key)
        ledger.run(
            "UPDATE assignments SET state = iif(state = 'open', 'planned', 'withdrawn') "
            "WHERE annotator = ? AND role = ? AND state IN ('open', 'expired')",
            seat.annotator,
            seat.role,
        )
        ledger.update_seat(seat, project=None, user=None)


def blank_tasks(ledger: Ledger, seat: Seat) -> list[tuple[int, str, State]]:
    """The seat's queue in the order shown, as (task, assignment, its state)."""
    return ledger.rows(
        "SELECT id, key, state FROM tasks INDEXED BY by_outcome JOIN assignments "
        "ON key = assignment WHERE seat = ? AND outcome = ? ORDER BY id",
        seat.key,
        BLANK,
    )


def _record_task(ledger: Ledger, seat: Seat, task: Task) -> None:
    sentence = ledger.value(
        "SELECT sentence FROM assignments WHERE key = ? AND annotator = ? AND role = ?",
        task.assignment,
        seat.annotator,
        seat.role,
    )
    if sentence is None:
        return
    updated_at = max([task.updated_at, *(note.updated_at for note in task.annotations)]).timestamp()
    row = (task.assignment, *_outcome(ledger, seat, task, sentence), updated_at)
    columns = "assignment, outcome, judgement, seconds, updated_at"
    query = f"SELECT {columns} FROM tasks WHERE seat = ? AND id = ?"
    if ledger.rows(query, seat.key, task.id) != [row]:
        insert = f"INSERT OR REPLACE INTO tasks (seat, id, {columns}) VALUES (?, ?, ?, ?, ?, ?, ?)"
        ledger.run(insert, seat.key, task.id, *row)
        _update_assignment(ledger, task.assignment)


def _outcome(
    ledger: Ledger, seat: Seat, task: Task, sentence: str
) -> tuple[str, str | None, float | None]:
    """What the seat's own annotator made of a task: their latest submission, if any."""
    own = [note for note in task.annotations if note.completed_by == seat.user]
    if not own:
        return TAKEN if task.annotations else BLANK, None, None
    latest = max(own, key=lambda note: (not note.was_cancelled, note.updated_at, note.id))
    if latest.was_cancelled:
        return State.SKIPPED, None, None
    try:
        judgement = read_result(latest.result, len(given_sentence(ledger, sentence).tokens))
    except InputError as error:
        logger.debug("Task %d of %s counts as skipped: %s", task.id, quoted(seat.annotator), error)
        return State.SKIPPED, None, None
    return (
        State.SUBMITTED,
        stored(judgement),
        min(max(latest.lead_time or 0.0, 0.0), _LONGEST_SECONDS),
    )


def _update_assignment(ledger: Ledger, key: str) -> None:
    """Derive an assignment's state and its one vote from its tasks."""
    tasks = ledger.rows(
        "SELECT outcome, judgement, seconds FROM tasks WHERE assignment = ? "
        "ORDER BY outcome = 'submitted' DESC, outcome = 'skipped' DESC, outcome = 'blank' DESC, "
        "updated_at DESC LIMIT 1",
        key,
    )
    outcome, judgement, seconds = tasks[0] if tasks else (TAKEN, None, None)
    [(before, role)] = ledger.rows("SELECT state, role FROM assignments WHERE key = ?", key)
    if outcome == TAKEN:
        state = State.WITHDRAWN
        if role != Role.CROWD and not tasks:  # nobody else could take an expert's task
            state = State.PLANNED if before in (State.OPEN, State.SUBMITTED) else State.WITHDRAWN
    elif outcome == BLANK:
        state = before if before in (State.EXPIRED, State.WITHDRAWN) else State.OPEN
    else:
        state = State(outcome)
    if before == State.WITHDRAWN and state != before:
        _make_room_for(ledger, key)
    update = "UPDATE assignments SET state = ?, judgement = ?, seconds = ?, since = ? WHERE key = ?"
    ledger.run(update, state, judgement, seconds, time.time(), key)


def _make_room_for(ledger: Ledger, key: str) -> None:
    """A withdrawn assignment was answered after all. If it was offered anew, the later counts."""
    ledger.run(
        "UPDATE assignments SET state = 'withdrawn', judgement = NULL WHERE key != ? AND "
        "(annotator, role, sentence) = "
        "(SELECT annotator, role, sentence FROM assignments WHERE key = ?)",
        key,
        key,
    )
