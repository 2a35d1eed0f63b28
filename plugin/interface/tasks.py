"""Sentences as tasks for the labeling interface. A task holds only what is on the screen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from focus.data.sentence import NOT_ANSWERED, Sentence
from focus.formats.label_studio.word_buttons import buttons
from plugin.interface.results import Judgement, write_result
from plugin.interface.wording import wording

PROPOSAL_VERSION = "proposal"


def make_task(
    sentence: Sentence,
    data: Mapping[str, Any],
    *,
    reading: bool = False,
    votes: Sequence[Judgement] | None = None,
    proposal: Judgement | None = None,
) -> dict[str, Any]:
    """A task to import, with `data` among its own. `votes` and `proposal` are for a decider."""
    shown = {
        "question": sentence.question or "",
        "reading": (sentence.reading or "") if reading else "",
        "tokens": buttons(sentence.tokens),
    }
    if votes is not None:
        shown["votes"] = _votes_table(sentence, votes)
    task: dict[str, Any] = {"data": {**data, **shown}}
    if proposal is not None and (result := write_result(proposal)):
        task["predictions"] = [{"model_version": PROPOSAL_VERSION, "result": result}]
    return task


def notice_task(text: str, data: Mapping[str, Any]) -> dict[str, Any]:
    """A task with no words, which every screen shows as a plain message."""
    return {"data": {**data, "question": text, "reading": "", "tokens": [], "votes": ""}}


def _votes_table(sentence: Sentence, votes: Sequence[Judgement]) -> str:
    """One row per distinct vote, the commonest first, with the number of people who gave it."""
    words = wording(sentence.language)
    rows = (
        f"<tr><td>{words['share'].format(count, len(votes))}</td><td>{vote}</td></tr>"
        for vote, count in Counter(_vote_html(sentence, vote) for vote in votes).most_common()
    )
    heading = f"<tr><th>{words['people']}</th><th>{words['their_marks']}</th></tr>"
    return f"<table>{heading}{''.join(rows)}</table>"


def _vote_html(sentence: Sentence, vote: Judgement) -> str:
    words = wording(sentence.language)
    if vote.marks == NOT_ANSWERED:
        line = f"<em>{words['not_answered']}</em>"
    else:
        line = " ".join(
            f"<mark>{escape(token)}</mark>" if mark else escape(token)
            for token, mark in zip(sentence.tokens, vote.marks, strict=True)
        )
    scheme = [
        (words["question_form"], words["forms"], vote.question_form),
        (words["answer_type"], words["answer_types"], vote.answer_type),
    ]
    notes = [f"{title}: {labels.get(value, value)}" for title, labels, value in scheme if value]
    return line + (f"<small>{escape(' · '.join(notes))}</small>" if notes else "")
