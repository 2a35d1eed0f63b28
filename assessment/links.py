"""Candidate links between the words of two texts."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cdist

from assessment.analysis import Text
from focus._util.arrays import Bools, Floats

Senses = Mapping[str, set[int]]

_SPELLING = 0.8
_SIMILARITY = 0.65
_STEM_LETTERS = 4
_STEM_SHARE = 0.75


class Kind(IntEnum):
    """The kinds of link, from the weakest to the strongest."""

    NONE = 0
    TYPE = 1
    SIMILARITY = 2
    SYNONYM = 3
    SPELLING = 4
    LEMMA = 5
    IDENTITY = 6


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each array has a row for each word of the answer and a column for each of the target."""

    kinds: NDArray[np.int8]  # the strongest kind that holds
    spelling: Floats  # from 0 to 1
    similarity: Floats  # the cosine of the two vectors, or 0 without vectors


def find_candidates(answer: Text, target: Text, senses: Senses) -> Candidates:
    kinds, spelling = _by_letters(answer, target)
    keywords = np.outer(answer.is_keyword, target.is_keyword)
    # Numbers have near vectors and spellings, but a near number is a wrong one.
    open_to_meaning = keywords & np.outer(~answer.is_number, ~target.is_number)
    similarity = np.zeros(kinds.shape)
    if answer.vectors and target.vectors:
        similarity += np.array(answer.vectors) @ np.array(target.vectors).T
    weaker = np.zeros_like(kinds)
    weaker[_equal(answer.types, target.types) & keywords & np.array(target.types, bool)] = Kind.TYPE
    weaker[open_to_meaning & (similarity >= _SIMILARITY)] = Kind.SIMILARITY
    if senses:
        weaker[open_to_meaning & _share_a_sense(answer, target, senses)] = Kind.SYNONYM
    return Candidates(np.maximum(kinds, weaker), spelling, similarity)


def is_given(text: Text, question: Text) -> Bools:
    """For each word, whether the question has it, in any inflection or spelling."""
    return np.asarray(_by_letters(text, question)[0].any(axis=1))


def _by_letters(first: Text, second: Text) -> tuple[NDArray[np.int8], Floats]:
    """Links by spelling, lemma and identity, and how alike each two words are spelled."""
    forms = cdist(first.plain, second.plain, scorer=Indel.normalized_similarity, dtype=np.float64)
    lemmas = cdist(
        first.lemmas, second.lemmas, scorer=Indel.normalized_similarity, dtype=np.float64
    )
    prefix = cdist(first.plain, second.plain, scorer=Prefix.similarity)
    shorter = np.minimum.outer(list(map(len, first.plain)), list(map(len, second.plain)))
    same_stem = (prefix >= _STEM_LETTERS) & (prefix >= _STEM_SHARE * shorter)
    spelling = np.maximum(np.maximum(forms, lemmas), _SPELLING * same_stem)
    spelling *= np.outer(~first.is_number, ~second.is_number)
    # Asking for the same first letter keeps "kein" from "ein" and "unable" from "able".
    same_polarity = np.equal.outer(first.is_negation, second.is_negation)
    kinds = np.zeros(forms.shape, dtype=np.int8)
    kinds[(spelling >= _SPELLING) & (prefix > 0) & same_polarity] = Kind.SPELLING
    kinds[lemmas == 1] = Kind.LEMMA
    kinds[_equal(first.forms, second.forms)] = Kind.IDENTITY
    spelling[kinds >= Kind.LEMMA] = 1
    return kinds, spelling


def _equal(first: list[str], second: list[str]) -> Bools:
    equal: Bools = np.equal.outer(np.array(first, dtype=str), np.array(second, dtype=str))
    return equal


def _share_a_sense(answer: Text, target: Text, senses: Senses) -> Bools:
    shared = np.zeros((len(answer), len(target)), dtype=bool)
    columns = [(j, senses[lemma]) for j, lemma in enumerate(target.lemmas) if lemma in senses]
    for i, lemma in enumerate(answer.lemmas):
        if own := senses.get(lemma):
            shared[i, [j for j, other in columns if not own.isdisjoint(other)]] = True
    return shared
