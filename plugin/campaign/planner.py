"""Refitting in the background, so that the queues are served from the last plan meanwhile."""

import logging
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from focus.crowdwt.routing import Plan, make_plan
from focus.models.token_features import TokenFeatures, token_features
from plugin.campaign.folder import LEDGER
from plugin.campaign.quality import Review, review
from plugin.campaign.settings import Settings
from plugin.campaign.store.ledger import Ledger

_POLL_SECONDS = 0.2
_REST_PER_FIT = 3  # so that fitting takes a quarter of one core at most

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlanSnapshot:
    """A review of the ledger, and the plan that was fitted to it."""

    review: Review
    plan: Plan
    status: dict[str, str]  # by sentence: open, settled, expert or test
    open: frozenset[str]
    read_at: float
    features: TokenFeatures


def take_plan_snapshot(
    ledger: Ledger, settings: Settings, before: PlanSnapshot | None = None
) -> PlanSnapshot:
    """The token features of `before` are reused, since no vote changes them."""
    read_at = time.time()
    reviewed = review(ledger, settings.tests)
    features = before.features if before else token_features(reviewed.counted)
    plan = make_plan(reviewed.counted, settings.rules, features=features)
    status = {sentence: str(state) for sentence, state in plan.status().items()}
    still_open = frozenset(sentence for sentence, state in status.items() if state == "open")
    return PlanSnapshot(reviewed, plan, status, still_open, read_at, features)


class Planner(threading.Thread):
    def __init__(self, folder: Path, settings: Settings) -> None:
        super().__init__(daemon=True, name="planner")
        self._path, self._settings = folder / LEDGER, settings
        self._stopping = threading.Event()
        self._snapshot: PlanSnapshot | None = None
        self._failure: Exception | None = None

    @property
    def snapshot(self) -> PlanSnapshot | None:
        """The latest, or None before the first fit is done."""
        if self._failure:
            raise self._failure
        return self._snapshot

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        ledger, rest = Ledger(self._path), 0.0
        while not self._stopping.wait(rest):
            rest = _POLL_SECONDS
            if self._snapshot and self._snapshot.review.revision == ledger.revision:
                continue
            started = time.thread_time()
            try:
                self._snapshot = take_plan_snapshot(ledger, self._settings, self._snapshot)
            except Exception as error:
                if self._snapshot is None:
                    self._failure = error
                    break
                logger.exception("The model could not be refitted; the last plan stays in use")
                rest = 60
            rest += _REST_PER_FIT * (time.thread_time() - started)
        ledger.close()
