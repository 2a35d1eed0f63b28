"""The fewest requests that bring a project's predictions and columns up to date.

They follow from what the server has, so a push that broke off is finished by the next one.
"""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from focus._util.errors import counted, located, warn
from plugin.client import Server
from plugin.studio.layout import find_layout
from plugin.studio.snapshot import Snapshot
from plugin.studio.verdicts import Verdict

MODEL_VERSION = "focuscrowd"
_BATCH = 500
_LOG_EVERY = 100
# With `review`, the server skips columns that it would work out for every task.
_AS_REVIEW = {"request_options": {"additional_query_parameters": {"review": 1}}}

logger = logging.getLogger(__name__)


@dataclass
class Changes:
    project: int
    created: list[dict[str, Any]] = field(default_factory=list)
    updated: dict[int, dict[str, Any]] = field(default_factory=dict)  # by prediction id
    deleted: list[int] = field(default_factory=list)
    data: dict[int, dict[str, Any]] = field(default_factory=dict)  # by task id
    dropped: int = 0  # new predictions that the server did not keep

    def counts(self) -> dict[str, int]:
        return {
            "predictions_created": len(self.created) - self.dropped,
            "predictions_updated": len(self.updated),
            "predictions_deleted": len(self.deleted),
            "tasks_updated": len(self.data),
        }

    def set_prediction(self, task: Mapping[str, Any], wanted: dict[str, Any] | None) -> None:
        """Leave the task with this one prediction of ours, or with none."""
        ours = [p for p in task["predictions"] if p.get("model_version") == MODEL_VERSION]
        if wanted is not None:
            body = wanted | {"task": task["id"], "model_version": MODEL_VERSION}
            if not ours:
                self.created.append(body)
            # In place, since an annotation may point to the prediction that it started from.
            elif not wanted.items() <= (kept := ours.pop(0)).items():
                self.updated[kept["id"]] = body
        self.deleted += [prediction["id"] for prediction in ours]

    def set_columns(self, task: Mapping[str, Any], columns: dict[str, Any]) -> None:
        # The Data Manager sorts a missing value last, but a null above every number.
        data = {key: value for key, value in task["data"].items() if key not in columns}
        data |= {key: value for key, value in columns.items() if value is not None}
        if data != task["data"]:
            self.data[task["id"]] = data

    def send(self, server: Server) -> None:
        sdk = server.sdk
        batches = (self.created[at : at + _BATCH] for at in range(0, len(self.created), _BATCH))
        requests = [
            *(partial(self._create, server, batch) for batch in batches),
            *(partial(sdk.predictions.update, id, **body) for id, body in self.updated.items()),
            *(partial(sdk.predictions.delete, id) for id in self.deleted),
            *(partial(sdk.tasks.update, id, data=d, **_AS_REVIEW) for id, d in self.data.items()),
        ]
        for done, request in enumerate(requests, 1):
            request()
            if done % _LOG_EVERY == 0:
                logger.info("Sent %s of %s", f"{done:,}", counted(len(requests), "change"))
        if self.dropped:
            warn(
                f"the server dropped {counted(self.dropped, 'new prediction')} as invalid for the "
                "project's interface; its log has the reasons"
            )

    def _create(self, server: Server, batch: list[dict[str, Any]]) -> None:
        reply = server.sdk.projects.import_predictions(self.project, request=batch)
        self.dropped += len(batch) - reply.created


def plan_changes(snapshot: Snapshot, verdicts: Mapping[str, Verdict]) -> Changes:
    changes, corpus = Changes(snapshot.id), snapshot.corpus
    with located(f"project {snapshot.id}"):
        layout = find_layout(snapshot.controls, snapshot.tasks, snapshot.options)
    for task in snapshot.tasks:
        id = snapshot.sentence_ids.get(task["id"])
        if id is None or (verdict := verdicts.get(id)) is None:
            continue
        cost = None if verdict.cost is None else round(verdict.cost, 3)
        prediction = None
        if verdict.marks is not None:
            result = layout.result(task["data"], corpus[corpus.positions[id]], verdict.marks)
            prediction = {"result": result, "score": None if cost is None else round(1 - cost, 3)}
        changes.set_prediction(task, prediction)
        changes.set_columns(
            task,
            {"focus_cost": cost, "focus_votes": verdict.votes, "focus_ask_next": verdict.ask_next},
        )
    return changes
