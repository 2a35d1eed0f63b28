"""An answer beside its target as numbers: CoMiC's thirteen, and the default grader's.

Saved graders hold weights for these lists, so a change to one needs a new format version.
"""

from collections import Counter
from math import log1p

import numpy as np
from rapidfuzz.distance import Indel, LCSseq

from assessment.alignment import View, align_chunks, align_triples, align_words
from assessment.cases import Case
from assessment.choices import Filter
from focus._util.arrays import Bools, Floats
from focus.text.analysis import Text
from focus.text.givenness import Kind

_SMALL_WORD = 0.15
_CLAUSES = frozenset(["advcl", "ccomp", "conj", "cj", "rc"])
# How much of a word each kind of link finds. A word of the same type, or with a near vector,
# is as often the wrong word as the right one.
_CREDIT = np.array([0, 0, 0, 0.8, 1, 1, 1])


def comic_features(case: Case, word_filter: Filter) -> dict[str, float]:
    """The thirteen features of Meurers, Ziai, Ott and Kopp (2011), in their order."""
    _, view = case.closest(word_filter)
    links = align_words(view)
    chunks, triples = align_chunks(view, links), align_triples(view, links)
    keywords = view.target.is_keyword & view.in_target
    kinds = Counter(link.kind for link in links)
    return {
        "keywords": _share(sum(keywords[link.target] for link in links), keywords.sum()),
        "target_tokens": _share(len(links), view.in_target.sum()),
        "answer_tokens": _share(len(links), view.in_answer.sum()),
        "target_chunks": _share(chunks.aligned, chunks.in_target),
        "answer_chunks": _share(chunks.aligned, chunks.in_answer),
        "target_triples": _share(triples.aligned, triples.in_target),
        "answer_triples": _share(triples.aligned, triples.in_answer),
        "identity": _share(kinds[Kind.IDENTITY] + kinds[Kind.SPELLING], len(links)),
        "similarity": _share(kinds[Kind.SIMILARITY], len(links)),
        "type": _share(kinds[Kind.TYPE], len(links)),
        "lemma": _share(kinds[Kind.LEMMA], len(links)),
        "synonym": _share(kinds[Kind.SYNONYM], len(links)),
        "variety": len({Kind.IDENTITY if kind is Kind.SPELLING else kind for kind in kinds}),
    }


def default_features(case: Case, word_filter: Filter) -> dict[str, float]:
    """Unfiltered and Given features side by side, and with the Focus filter its own as well."""
    target, view = case.closest(word_filter)
    answer = case.answer
    credit = _CREDIT[view.candidates.kinds]
    filters = {
        "all": (np.ones_like(answer.given), np.ones_like(target.given)),
        "new": (~answer.given, ~target.given),
    }
    if word_filter is Filter.FOCUS:
        filters["focus"] = view.in_answer, view.in_target
    features = _polarity(view) | _order(view, credit) | _places(view, credit, target.given)
    features |= _parsed(view, credit)
    features["question_length"] = log1p(len(case.question))
    for name, kept in filters.items():
        overlap = _overlap(View(view.answer, view.target, view.candidates, *kept), credit)
        features |= {f"{name}_{key}": value for key, value in overlap.items()}
    return features


def _overlap(view: View, credit: Floats) -> dict[str, float]:
    """How much of each side the other has, among the words that the filter leaves."""
    answer, target, open_pairs = view.answer, view.target, view.open_pairs
    in_answer = _weights(answer.is_keyword) * view.in_answer
    in_target = _weights(target.is_keyword) * view.in_target
    answer_size, target_size = in_answer.sum(), in_target.sum()
    near = np.maximum(credit, (view.candidates.spelling - 0.4) / 0.6)
    features = {}
    for name, scores in (("linked", credit * open_pairs), ("near", near * open_pairs)):
        found, used = in_target @ scores.max(axis=0), in_answer @ scores.max(axis=1)
        recall, precision = _share(found, target_size), _share(used, answer_size)
        features[f"{name}_recall"], features[f"{name}_precision"] = recall, precision
        features[f"{name}_f"] = _share(2 * recall * precision, recall + precision)
        features[f"{name}_found"] = log1p(found)
        features[f"{name}_missing"] = log1p(target_size - found)
    features["extra"] = log1p(answer_size - used)
    ours, theirs = answer.letter_runs(view.in_answer), target.letter_runs(view.in_target)
    features["letters_recall"] = _share(len(ours & theirs), len(theirs))
    features["letters_precision"] = _share(len(ours & theirs), len(ours))
    return features


def _parsed(view: View, credit: Floats) -> dict[str, float]:
    """What a trained pipeline adds. Without one these are constant, but for swapped numbers."""
    target, links = view.target, align_words(view)
    triples = align_triples(view, links)
    rare = np.square(target.rarity or np.zeros(len(target))) * np.where(view.in_target, 1, 0.4)
    return {
        "rare_recall": _share(rare @ credit.max(axis=0), rare.sum()),
        "triples_recall": _share(triples.aligned, triples.in_target),
        "target_clauses": log1p(sum(relation in _CLAUSES for _, relation, _ in target.triples)),
        "similar": log1p(sum(link.kind is Kind.SIMILARITY for link in links)),
        "swapped": log1p(sum(link.kind is Kind.TYPE for link in links)),
    }


def _polarity(view: View) -> dict[str, float]:
    """Small words that turn a meaning around."""
    answer, target = view.answer, view.target
    denies, should_deny = answer.is_negation.any(), target.is_negation.any()
    missed = len(target.directions - answer.directions)
    return {
        "answer_negation": float(denies),
        "target_negation": float(should_deny),
        "negation_added": float(denies and not should_deny),
        "negation_missing": float(should_deny and not denies),
        "negation_shared": float(bool(_denied(answer) & _denied(target))),
        "direction": len(answer.directions & target.directions) - missed * bool(answer.directions),
    }


def _denied(text: Text) -> set[str]:
    """The lemmas of the two words after each negation."""
    after = (i + step for i in np.flatnonzero(text.is_negation) for step in (1, 2))
    return {text.lemmas[i] for i in after if i < len(text)}


def _order(view: View, credit: Floats) -> dict[str, float]:
    """Length and word order."""
    answer, target = view.answer, view.target
    pairs = credit[1:, 1:] * credit[:-1, :-1]
    in_order = LCSseq.similarity(answer.lemmas, target.lemmas)
    return {
        "shortfall": min(log1p(len(answer)) - log1p(len(target)), 0),
        "pairs_recall": _share(pairs.max(axis=0, initial=0).sum(), len(target) - 1),
        "pairs_precision": _share(pairs.max(axis=1, initial=0).sum(), len(answer) - 1),
        "order_recall": in_order / len(target),
        "order_precision": in_order / len(answer),
        "letters_in_order": Indel.normalized_similarity(
            " ".join(answer.forms), " ".join(target.forms)
        ),
    }


def _places(view: View, credit: Floats, given: Bools) -> dict[str, float]:
    """Which parts of the target are found: each sentence of it tends to be a point to make."""
    target = view.target
    found, weights = credit.max(axis=0), _weights(target.is_keyword)
    sizes = np.bincount(target.sentences, weights)
    by_sentence = np.bincount(target.sentences, found * weights) / sizes
    late = weights * ~given * np.arange(1, len(target) + 1)
    return {
        "sentences": log1p(len(by_sentence)),
        "worst_sentence": by_sentence.min(),
        "best_sentence": by_sentence.max(),
        "first_word": found[0],
        "last_word": found[-1],
        "late_recall": _share(late @ found, late.sum()),
    }


def _weights(is_keyword: Bools) -> Floats:
    return np.where(is_keyword, 1.0, _SMALL_WORD)


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
