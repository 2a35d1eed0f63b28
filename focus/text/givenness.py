"""When two words count as the same, and so which words of an answer its question has given."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, Prefix
from rapidfuzz.process import cdist

from focus._util.arrays import Bools, Floats
from focus.text.analysis import Text

_SPELLING = 0.8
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


def is_given(text: Text, question: Text) -> Bools:
    """For each word, whether the question has it, in any inflection or spelling."""
    return np.asarray(match_words(text, question)[0].any(axis=1))


def match_words(first: Text, second: Text) -> tuple[NDArray[np.int8], Floats]:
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
    kinds[equal_pairs(first.forms, second.forms)] = Kind.IDENTITY
    spelling[kinds >= Kind.LEMMA] = 1
    return kinds, spelling


def equal_pairs(first: list[str], second: list[str]) -> Bools:
    equal: Bools = np.equal.outer(np.array(first, dtype=str), np.array(second, dtype=str))
    return equal
