"""What the dispatcher and the private server tell each other. Safe to import from both."""

import hashlib
import secrets
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

API = "/focuscrowd/api"
WORK_PATH = "/focuscrowd/"
ENTER_PATH = "/focuscrowd/enter"
JOIN_PATH = "/focuscrowd/join"
LINK_KEY_LENGTH = 32
ROW_KEY_LENGTH = 24
ASSIGNMENT_KEY = "assignment"  # in a task's data: opaque, and all that ties it to the ledger

SeatState = Literal["working", "waiting", "finished", "stopped"]


def new_key() -> str:
    """For a seat or an assignment. Random, so that a task tells nothing of being a test item."""
    return secrets.token_hex(ROW_KEY_LENGTH // 2)


def digest(key: str) -> str:
    """The server keeps only digests, so its database opens no link."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def labeling_path(project: int) -> str:
    return f"/projects/{project}/data?labeling=1"


class SeatOrder(Struct, kw_only=True, frozen=True):
    """How a seat (an account, its link and its project) should be."""

    campaign: str
    link_digest: str
    language: str
    state: SeatState = "working"
    project: int | None = None
    completion_url: str = ""  # where a participant goes once finished or stopped
    ending: str = ""  # why they have finished or were stopped: a key of the notices
    total: int | None = None  # how many tasks they will do, if that is known
    max_skips: int | None = None
    contact: str = ""


class OpenLinkOrder(Struct, kw_only=True, frozen=True):
    """How a campaign's open link should be."""

    link_digest: str
    language: str
    capacity: int  # it lets people in until it has admitted this many in all
    id_parameter: str
    consent: str
    admitted: int = 0  # as far as the ledger knows, which is more on a new database
    total: int | None = None
    return_url: str = ""
    contact: str = ""


class SeatUpdate(Struct, kw_only=True, frozen=True):
    key: str
    order: SeatOrder | None = None
    user: int = 0
    participant: str | None = None
    seen_at: float = 0.0
    changed_at: float = 0.0


class Updates(Struct, kw_only=True, frozen=True):
    now: float
    seats: list[SeatUpdate]


class Annotation(Struct, kw_only=True, frozen=True):
    id: int
    completed_by: int | None = None
    result: Any = None
    was_cancelled: bool = False
    lead_time: float | None = None
    updated_at: datetime


class Task(Struct, kw_only=True, frozen=True):
    id: int
    assignment: str
    updated_at: datetime
    annotations: list[Annotation]
