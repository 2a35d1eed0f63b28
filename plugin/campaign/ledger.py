"""The campaign's SQLite ledger: every sentence, annotator, assignment and vote."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from focus._util.errors import InputError, listed, quoted
from plugin.campaign.records import PENDING, Door, Role, Seat, State
from plugin.server.protocol import new_key

SCHEMA_VERSION = 1


class Ledger:
    """One connection, for one thread. Commands may use the file while the dispatcher runs."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        if create:
            path.touch(mode=0o600)
        try:
            self._connect(create)
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path}: this is not a readable ledger ({error})") from None

    def _connect(self, create: bool) -> None:
        address = f"{self.path.resolve().as_uri()}?mode=rw"
        self._database = sqlite3.connect(address, uri=True, timeout=60, isolation_level=None)
        self._database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        if create:
            schema = files(__package__).joinpath("templates/ledger.sql").read_text("utf-8")
            self._database.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {schema}"
                f"PRAGMA user_version = {SCHEMA_VERSION}; COMMIT"
            )
        version = self.value("PRAGMA user_version")
        if version != SCHEMA_VERSION:
            self.close()
            cause = "made by a later focuscrowd; please upgrade" if version else "not a ledger"
            raise InputError(f"{self.path}: this file is {cause}")

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing, on one state of the ledger. An inner one joins the outer."""
        if self._database.in_transaction:
            yield
            return
        self._database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._database:
            yield

    def run(self, sql: str, *parameters: object) -> int:
        """Run a statement, and say how many rows it changed."""
        return self._database.execute(sql, parameters).rowcount

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self._database.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    @property
    def revision(self) -> int:
        return int(self.fact("revision"))

    @property
    def door(self) -> Door | None:
        terms = self.fact("door")
        return msgspec.json.decode(terms, type=Door) if terms else None

    def annotators(self) -> list[str]:
        return self.column("SELECT name FROM annotators ORDER BY rowid")

    def add_annotator(self, name: str) -> None:
        self.run("INSERT OR IGNORE INTO annotators (name) VALUES (?)", name)

    def check_known(self, name: str) -> None:
        if name not in (known := self.annotators()):
            others = f"; there are {listed(known)}" if known else ""
            raise InputError(f"this campaign has no annotator {quoted(name)}{others}")

    def seats(self, annotator: str | None = None) -> list[Seat]:
        fields = Seat.__struct_fields__
        rows = self.rows(
            f"SELECT {', '.join(fields)} FROM seats "
            "WHERE ? IS NULL OR annotator = ? ORDER BY rowid",
            annotator,
            annotator,
        )
        return msgspec.convert([dict(zip(fields, row, strict=True)) for row in rows], list[Seat])

    def add_seat(self, seat: Seat) -> None:
        fields = Seat.__struct_fields__
        with self.transaction():
            self.add_annotator(seat.annotator)
            self.run(
                f"INSERT INTO seats ({', '.join(fields)}) VALUES ({', '.join('?' * len(fields))})",
                *msgspec.structs.astuple(seat),
            )

    def update_seat(self, seat: Seat, **changes: object) -> None:
        """Change both the row and `seat`."""
        for field, value in changes.items():
            if getattr(seat, field) != value:
                self.run(f"UPDATE seats SET {field} = ? WHERE key = ?", value, seat.key)
                setattr(seat, field, value)

    def assign(
        self,
        sentence: str,
        annotator: str,
        role: Role,
        *,
        reason: str,
        price: float,
        state: State = State.PLANNED,
        judgement: str | None = None,
    ) -> None:
        """Record an assignment, unless the annotator already has the sentence."""
        row = (new_key(), sentence, annotator, role, state, reason, price, time.time(), judgement)
        self.run("INSERT OR IGNORE INTO assignments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", *row)

    def set_state(self, assignment: str, state: State) -> None:
        change = "UPDATE assignments SET state = ?, since = ? WHERE key = ? AND state != ?"
        self.run(change, state, time.time(), assignment, state)

    def count(self, seat: Seat, state: State) -> int:
        """How many of the seat's assignments are in a state. Votes from the file are not its."""
        query = (
            "SELECT count(*) FROM assignments "
            "WHERE annotator = ? AND role = ? AND state = ? AND price > 0"
        )
        return int(self.value(query, seat.annotator, seat.role, state))

    def spent(self) -> float:
        """What the crowd has earned, those who were removed included."""
        query = "SELECT total(price) FROM assignments WHERE role = 'crowd' AND state = 'submitted'"
        return float(self.value(query) + self.fact("erased_pay"))

    def reserved(self) -> float:
        query = f"SELECT total(price) FROM assignments WHERE role = 'crowd' AND state IN {PENDING}"
        return float(self.value(query))
