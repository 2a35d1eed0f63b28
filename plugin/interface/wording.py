"""The kinds of screen, and the fixed words on them in German and English."""

import tomllib
from enum import StrEnum
from functools import cache
from importlib.resources import files
from statistics import mode
from typing import Any

from focus.data.corpus import Corpus
from focus.text.pipelines import language_code


class Screen(StrEnum):
    ANNOTATOR = "annotator"
    EXPERT = "expert"  # marks blind, with the focus paper's whole scheme
    DECIDER = "decider"  # an expert who sees others' marks and a proposal


def screen_language(language: str | None) -> str:
    """German for German, and English for every other language."""
    return "de" if language_code(language) == "de" else "en"


def main_language(corpus: Corpus) -> str:
    """The screen language for the commonest language of the sentences."""
    return screen_language(mode(language_code(sentence.language) for sentence in corpus))


def wording(language: str | None) -> dict[str, Any]:
    return _words(screen_language(language))


@cache
def _words(code: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "texts" / f"words.{code}.toml").read_text("utf-8"))
