"""A project as it is on the server just now, and the corpus in it."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from focus._util.errors import InputError, located, quoted
from focus.data.corpus import Corpus
from focus.formats.label_studio.export import read_tasks
from focus.formats.options import ReadOptions
from focus.text.tokens import composed
from plugin.client import Server, ServerError, as_json
from plugin.studio.layout import Control, guided_by, read_controls

_MOST_LISTED = 10
_AUTHOR = re.compile(r"(?P<first_name>.*) (?P<email>\S+), \d+")  # "Ann Berg ann@example.org, 7"


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    id: int
    prelabels: bool  # whether annotators start from a task's prediction
    controls: list[Control]
    options: ReadOptions
    tasks: list[dict[str, Any]]
    names: dict[int, str]  # by user id
    corpus: Corpus
    sentence_ids: dict[int, str]  # by task id; a task with no text has none

    def seen(self) -> set[tuple[str, str]]:
        """Each sentence with everyone who has annotated or skipped it."""
        return {
            (self.sentence_ids[task["id"]], self.names.get(user, str(user)))
            for task in self.tasks
            if task["id"] in self.sentence_ids
            for user in (annotation["completed_by"] for annotation in task["annotations"])
        }


def take_snapshot(server: Server, project: int, options: ReadOptions) -> Snapshot:
    if options.split or options.merge_repeats:
        flag = "--split" if options.split else "--merge-repeats"
        raise InputError(
            "each of a project's tasks is one sentence here; `studio pull` them, and give "
            f"{flag} to the command that reads that file"
        )
    settings = _settings(server, project)
    controls = read_controls(settings)
    tasks = list(server.tasks(project))
    names = annotator_names(_users(server, tasks))
    options = guided_by(controls, options)
    with located(f"project {project}"):
        corpus, sentence_ids = read_tasks(tasks, options, names=names)
    return Snapshot(
        id=project,
        prelabels=bool(settings.get("show_collab_predictions")),
        controls=controls,
        options=options,
        tasks=tasks,
        names=names,
        corpus=corpus,
        sentence_ids=sentence_ids,
    )


def annotator_names(users: list[dict[str, Any]]) -> dict[int, str]:
    """By user id: the full name, or the e-mail address where that is missing or shared."""
    full = {user["id"]: _full_name(user) for user in users}
    addresses = {user["id"]: user.get("email") or str(user["id"]) for user in users}
    uses = Counter([*full.values(), *addresses.values()])
    return {
        user: name if name and uses[name] == 1 else addresses[user] for user, name in full.items()
    }


def _users(server: Server, tasks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Only administrators may list users. Everyone else learns the names from the annotations."""
    try:
        return [as_json(user) for user in server.sdk.users.list()]
    except ServerError as error:
        if error.status != 403:
            raise
    return [
        {"id": annotation["completed_by"], **author.groupdict()}
        for task in tasks
        for annotation in task["annotations"]
        if (author := _AUTHOR.fullmatch(annotation.get("created_username") or ""))
    ]


def _full_name(user: dict[str, Any]) -> str:
    parts = (user.get(key) or "" for key in ("first_name", "last_name"))
    return composed(" ".join(" ".join(parts).split()))


def _settings(server: Server, project: int) -> dict[str, Any]:
    try:
        return as_json(server.sdk.projects.get(project))
    except ServerError as error:
        if error.status != 404:
            raise
        found = server.sdk.projects.list(page_size=_MOST_LISTED).items
        known = ", ".join(f"{p.id} {quoted(p.title)}" for p in found)
        raise InputError(
            f"{server.url} has no project {project}; "
            + (f"its latest projects are {known}" if known else "it has none at all")
        ) from None
