"""The loop between the ledger and the server: read what was done, and fill the queues.

The ledger is written before the server is told, and the server is read before anything is sent
again. So either process may die between any two steps.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, takewhile
from typing import Any

from focus._util.errors import counted, quoted
from plugin.campaign import experts, gold, people, sync
from plugin.campaign.display import display_for
from plugin.campaign.folder import Campaign
from plugin.campaign.hosts.base import Host
from plugin.campaign.places import Places
from plugin.campaign.planner import PlanSnapshot
from plugin.campaign.quality import record_stops
from plugin.campaign.queues import Queues
from plugin.campaign.store.database import BrokenReference
from plugin.campaign.store.records import Role, Seat, State
from plugin.client import ServerError
from plugin.interface import make_task
from plugin.server.protocol import ASSIGNMENT_KEY

SWEEP_SECONDS = 10  # one seat is read in full this often, for changes that sent no update
_ROUND_LIMIT_SECONDS = 2
_RETRY_SECONDS = 2
_TASKS_PER_PUSH = 200

logger = logging.getLogger(__name__)


def _within_round(seats: list[Seat]) -> Iterator[Seat]:
    """As many as fit into one round, so that a rush of arrivals lets no queue run dry."""
    deadline = time.monotonic() + _ROUND_LIMIT_SECONDS
    yield from takewhile(lambda _: time.monotonic() < deadline, seats)


class Dispatcher:
    """For one connection to the server. After a lost connection, make a new one."""

    def __init__(self, campaign: Campaign, host: Host) -> None:
        self.campaign, self.ledger, self.host = campaign, campaign.ledger, host
        self.ended = False
        self._certain: set[str] = set()  # seats with no push whose outcome is unknown
        self._prepared: set[str] = set()
        self._on_screen: set[int] = set()
        self._retry_at: dict[str, float] = {}
        self._complaints: set[str] = set()
        self._unswept: list[str] = []
        self._sweep_at = time.monotonic() + SWEEP_SECONDS
        self._check_projects()
        self._unread: dict[str, float] = {}  # seats with an update, and its time
        self._arrivals: set[str] = set()  # participants who hold no share of the budget yet
        self._reviewed = -1  # the revision for which the third expert's tasks are right
        # A change may have been stored just before the server died, with no update.
        self._behind = {seat.key for seat in self.ledger.seats.all() if seat.project}

    def run_round(self, snapshot: PlanSnapshot | None) -> None:
        seats = self.read_updates()
        self._catch_up(seats)
        if snapshot:
            record_stops(self.ledger, snapshot.review)
        if (revision := self.ledger.revision) != self._reviewed:
            gold.update_disputes(self.ledger, self.campaign.settings.pay.price_of)
            self._reviewed = revision
        queues = Queues(self.ledger, self.campaign.settings, snapshot, seats)
        queues.expire()
        for seat in reversed(seats):
            if seat.key in self._arrivals:
                queues.check_arrival(seat)
        self._arrivals.clear()
        wanting = [seat for seat in seats if self._wants_work(seat, queues)]
        for seat in wanting:
            self._renew_expired(seat, queues)
        queues.refill(wanting)
        newcomers = [seat for seat in wanting if not seat.project]
        for seat in chain([seat for seat in wanting if seat.project], _within_round(newcomers)):
            with self._isolating(seat):
                self._serve(seat, queues)
        self._maintain(seats, queues)
        self.ended = self._has_ended(seats, queues)

    def read_updates(self) -> list[Seat]:
        """Read whatever has happened on the server. Returns all seats."""
        updates = self.host.updates()
        seats = {seat.key: seat for seat in self.ledger.seats.all()}
        places = Places(self.ledger, self.campaign.settings, [])
        with self.ledger.transaction(write=bool(updates)):
            for update in updates:
                if update.key not in seats and (new := people.admit(self.campaign, update)):
                    seats[new.key] = new
                    self._arrivals.add(new.key)
                if seat := seats.get(update.key):
                    if seat.participant and places.has_left(seat):
                        self._arrivals.add(seat.key)
                    self.ledger.seats.update(seat, seen_at=max(seat.seen_at, update.seen_at))
                    if update.changed_at != seat.changed_at:
                        self._unread[seat.key] = update.changed_at
        for key in self._unread.keys() & seats.keys():
            with self._isolating(seats[key]):
                self._read(seats[key])
                self.ledger.seats.update(seats[key], changed_at=self._unread.pop(key))
        return list(seats.values())

    def read_everything(self) -> None:
        for seat in self.read_updates():
            with self._isolating(seat):
                self._read(seat, complete=True)

    def _catch_up(self, seats: list[Seat]) -> None:
        """Read every seat in full once, the most recently active first."""
        behind = [seat for seat in seats if seat.key in self._behind]
        self._behind = {seat.key for seat in behind}
        for seat in _within_round(sorted(behind, key=lambda seat: -seat.seen_at)):
            with self._isolating(seat):
                self._read(seat, complete=True)
                self._behind.remove(seat.key)

    def _read(self, seat: Seat, *, complete: bool = False) -> None:
        if seat.project and seat.user:
            since = None if complete else sync.read_up_to(self.ledger, seat)
            tasks = self.host.tasks(seat, since)
            sync.record_tasks(self.ledger, seat, tasks, complete=since is None)
            self._certain.add(seat.key)

    def _wants_work(self, seat: Seat, queues: Queues) -> bool:
        if seat.annotator in queues.barred or self._retry_at.get(seat.key, 0) > time.monotonic():
            return False
        if queues.present(seat) or seat.role == Role.THIRD:  # whose tasks can become outdated
            return True
        if self.host.guarded:
            return False
        # A stock server reports no arrivals, so work must be waiting there beforehand.
        return seat.role != Role.CROWD or not self.ledger.tasks.blank(seat)

    def _renew_expired(self, seat: Seat, queues: Queues) -> None:
        for _, assignment, state in self.ledger.tasks.blank(seat)[:1]:
            if state == State.EXPIRED:
                queues.renew(seat, assignment)

    def _serve(self, seat: Seat, queues: Queues) -> None:
        if self.ledger.assignments.count(seat, State.PLANNED):
            if seat.key not in self._prepared:
                self.ledger.seats.update(seat, project=self.host.open_project(seat))
                self._prepared.add(seat.key)
            self._show_state(seat, queues)
            self._push(seat, queues)
        self._withdraw_surplus(seat)
        self._show_state(seat, queues)

    def _push(self, seat: Seat, queues: Queues) -> None:
        if seat.key not in self._certain:
            self._read(seat)
        planned = self.ledger.assignments.planned(seat, _TASKS_PER_PUSH)
        if planned and (seat.role == Role.CROWD or queues.snapshot):
            tasks = [self._task(seat, key, sentence, queues.snapshot) for key, sentence in planned]
            self._certain.discard(seat.key)
            self.host.push(seat, tasks)
            self._read(seat)

    def _task(
        self, seat: Seat, key: str, sentence: str, snapshot: PlanSnapshot | None
    ) -> dict[str, Any]:
        given = self.ledger.sentences.get(sentence)
        votes, proposal = experts.shown_to(self.campaign, seat.role, given, snapshot)
        reading = self.campaign.settings.show_reading or seat.role != Role.CROWD
        data = {ASSIGNMENT_KEY: key}
        return make_task(given, data, reading=reading, votes=votes, proposal=proposal)

    def _withdraw_surplus(self, seat: Seat) -> None:
        """Delete stale and doubled tasks, except one that may be on the screen.

        Our server knows which that is; on a stock server, it is taken to be the first. The third
        expert's goes too, since it shows marks that have been corrected.
        """
        surplus, kept, third = [], set(), seat.role == Role.THIRD
        for place, (task, assignment, state) in enumerate(self.ledger.tasks.blank(seat)):
            if state == State.OPEN and assignment not in kept:
                kept.add(assignment)
            elif task not in self._on_screen and (place or third or self.host.guarded):
                surplus.append(task)
        if surplus:
            gone = self.host.withdraw(seat, surplus, on_screen=third)
            with self.ledger.transaction():
                self.ledger.tasks.forget(seat, gone)
            self._on_screen.update(set(surplus) - set(gone))

    def _show_state(self, seat: Seat, queues: Queues) -> None:
        display = display_for(seat, queues)
        state, user = display.state, self.host.update_seat(seat, display)
        if state != seat.state and state == "stopped":
            self._withdraw_surplus(seat)
            logger.info("%s gets no more work", quoted(seat.annotator))
        self.ledger.seats.update(seat, state=state, user=user)

    def _maintain(self, seats: list[Seat], queues: Queues) -> None:
        if queues.link and queues.snapshot:
            self.host.set_open_link(queues.link, queues.places.free(queues.link, queues.snapshot))
        for key in self.ledger.seats.to_erase()[:1]:
            self.host.erase(key)
            self.ledger.seats.mark_erased(key)
        for seat in _within_round(seats):
            if self._retry_at.get(seat.key, 0) < time.monotonic():
                with self._isolating(seat):
                    self._show_state(seat, queues)
        if time.monotonic() >= self._sweep_at:
            self._sweep({seat.key: seat for seat in seats if seat.project})

    def _sweep(self, seats: dict[str, Seat]) -> None:
        started = time.monotonic()
        self._unswept = self._unswept or sorted(seats, key=lambda key: seats[key].seen_at)
        if self._unswept and (seat := seats.get(self._unswept.pop())):
            with self._isolating(seat):
                self._read(seat, complete=True)
        # A large project on a stock server takes seconds, which must stay a small share.
        self._sweep_at = started + SWEEP_SECONDS * max(1, time.monotonic() - started)

    def _has_ended(self, seats: list[Seat], queues: Queues) -> bool:
        """Whether all that can be done has been, unless more annotators are invited."""
        unfinished = (seat for seat in seats if seat.state not in ("finished", "stopped"))
        busy = any(not (seat.participant and queues.places.has_left(seat)) for seat in unfinished)
        if busy or self._behind or self.ledger.seats.to_erase() or not queues.snapshot:
            return False
        free = queues.link and queues.places.free(queues.link, queues.snapshot)
        return queues.over or (queues.up_to_date and bool(seats) and not free)

    def _check_projects(self) -> None:
        seats = [seat for seat in self.ledger.seats.all() if seat.project]
        listed = {(key, project.id) for key, project in self.host.listed_projects()}
        lost = [seat for seat in seats if (seat.key, seat.project) not in listed]
        for seat in lost:
            with self.ledger.transaction():
                self.ledger.tasks.forget_project(seat)
                self.ledger.seats.update(seat, project=None, user=None)
            self._prepared.discard(seat.key)
        if lost:
            logger.warning(
                "The server no longer has %s of this campaign. The votes are kept.",
                counted(len(lost), "project"),
            )

    @contextmanager
    def _isolating(self, seat: Seat) -> Iterator[None]:
        """Trouble at one seat must not hold up the others."""
        try:
            yield
        except BrokenReference:
            if self.ledger.seats.of(seat.annotator):  # else they were removed a moment ago
                raise
        except ServerError as error:
            if error.status in (None, 401, 403):
                raise
            self._retry_at[seat.key] = time.monotonic() + _RETRY_SECONDS
            if error.status == 404:
                self._check_projects()
            elif (complaint := f"{quoted(seat.annotator)}: {error}") not in self._complaints:
                self._complaints.add(complaint)
                logger.warning("%s; trying again", complaint)
