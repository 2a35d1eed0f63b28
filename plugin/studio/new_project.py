"""A new project in which several annotators mark every sentence."""

import logging
from contextlib import suppress
from typing import Any

from focus._util.errors import InputError, counted, quoted, warn
from focus.data.corpus import Corpus
from focus.data.sentence import Sentence
from focus.formats.label_studio.word_buttons import task_data
from plugin.client import Server, ServerError
from plugin.interface import Screen, project_settings, warn_of_labels
from plugin.interface.wording import main_language

# Label Studio's own limits.
SHORTEST_TITLE, LONGEST_TITLE = 3, 50
_BATCH = 1000

logger = logging.getLogger(__name__)


def create_project(
    server: Server,
    corpus: Corpus,
    *,
    title: str,
    annotations: int,
    screen: Screen = Screen.ANNOTATOR,
    language: str | None = None,
    instructions: str | None = None,
    reading: bool = False,
) -> int:
    """The new project's id. It gets every sentence, or else it is deleted again."""
    if not SHORTEST_TITLE <= len(title.strip()) <= LONGEST_TITLE:
        raise InputError(
            f"a project's title must have {SHORTEST_TITLE} to {LONGEST_TITLE} characters, "
            f"and {quoted(title)} has {len(title.strip())}"
        )
    settings = project_settings(screen, language or main_language(corpus), instructions)
    settings |= {"title": title.strip(), "maximum_annotations": annotations}
    project: int = server.sdk.projects.create(**settings).id
    try:
        for start in range(0, len(corpus), _BATCH):
            batch = corpus[start : start + _BATCH]
            tasks = [_task(sentence, screen, reading=reading) for sentence in batch]
            server.import_tasks(project, tasks)
            logger.info("Sent %s of %s", f"{start + len(batch):,}", counted(len(corpus), "task"))
    except BaseException:
        _discard(server, project)
        raise
    warn_of_labels(corpus)
    _report_unsent(corpus, reading=reading)
    return project


def _task(sentence: Sentence, screen: Screen, *, reading: bool) -> dict[str, Any]:
    data = task_data(sentence)
    if not reading:
        data["reading"] = ""
    if screen == Screen.EXPERT:  # they choose it themselves
        data.pop("question_form", None)
    return {"data": data}


def _discard(server: Server, project: int) -> None:
    with suppress(ServerError):
        server.sdk.projects.delete(project)
        return
    warn(f"project {project} did not get all its tasks; delete it in Label Studio")


def _report_unsent(corpus: Corpus, *, reading: bool) -> None:
    if marked := sum(bool(s.marks or s.experts or s.gold) for s in corpus):
        warn(
            f"the marks and gold of {counted(marked, 'sentence')} were not sent, "
            "since annotators could see them"
        )
    if not reading and any(sentence.reading for sentence in corpus):
        logger.info("The reading texts were not sent; --show-reading shows them to annotators")
