"""Check what the public functions are given."""

from collections.abc import Iterable, Sequence

import pandas as pd

import focus
from focus._util.errors import InputError, counted, listed, located, option, warn
from focus.data.answers import Answer
from focus.data.corpus import Corpus, HasCorpus

Answers = Sequence[Answer] | pd.DataFrame
Focus = Corpus | HasCorpus


def as_answers(data: Answers, argument: str) -> list[Answer]:
    if isinstance(data, pd.DataFrame):
        with located(argument):
            return focus.read_answers(data)
    found = type(data).__name__
    if isinstance(data, Iterable) and not isinstance(data, str):
        answers = list(data)
        others = [type(each).__name__ for each in answers if not isinstance(each, Answer)]
        if not others:
            return answers
        found += f" of {others[0]}"
    raise InputError(
        f"{argument} must be a list of Answer or a DataFrame, not {found}; "
        "focus.read_answers reads them from a file"
    )


def graded_only(answers: Sequence[Answer]) -> list[Answer]:
    kept = [answer for answer in answers if answer.correct is not None]
    if not kept:
        naming = option('columns={"correct": NAME}', "--column correct=NAME")
        raise InputError(
            "no answer is graded: some need `correct`, as yes or no and not as points; "
            f"if that column has another name, read it with {naming}"
        )
    if missing := [answer.id for answer in answers if answer.correct is None]:
        warn(f"left out {counted(len(missing), 'answer')} with no grade: {listed(missing)}")
    return kept
