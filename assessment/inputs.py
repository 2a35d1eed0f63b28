"""Check what the public functions are given."""

from collections.abc import Iterable, Sequence

import pandas as pd

import focus
from focus._util.errors import InputError, located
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
