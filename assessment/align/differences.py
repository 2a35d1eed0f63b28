"""Negations and numbers in which an answer differs from its target.

Either can reverse an answer's meaning while nearly all of its words still match.
"""

from dataclasses import dataclass

import numpy as np

from assessment.align.parsing import ParsedAnswer
from assessment.choices import Filter
from focus.text.analysis import Text

# As in "(0.5 P)", which a marking scheme puts into the target.
_POINT_WORDS = frozenset(["p", "p.", "pt", "pts", "pkt", "pkt.", "punkt", "punkte"])


@dataclass(frozen=True)
class Difference:
    """The positions of the words that differ, in the answer and in the target."""

    kind: str  # negation or number
    in_answer: list[int]
    in_target: list[int]


def find_differences(parsed: ParsedAnswer, target: Text) -> list[Difference]:
    found = [
        _negations(parsed.answer.text, target),
        _numbers(parsed.answer.text, target, parsed.question),
    ]
    return [each for each in found if each.in_answer or each.in_target]


def closest_target(parsed: ParsedAnswer) -> Text:
    is_only = len(parsed.targets) == 1
    return (parsed.targets[0] if is_only else parsed.closest(Filter.GIVEN)[0]).text


def describe_differences(parsed: ParsedAnswer) -> list[str]:
    """Each difference from the closest target, in words for a teacher."""
    if parsed.is_empty or not parsed.targets:
        return []
    target = closest_target(parsed)
    return [
        f"differs from the target in a {each.kind}: it has "
        f"{_quote(parsed.answer.text, each.in_answer)}, the target {_quote(target, each.in_target)}"
        for each in find_differences(parsed, target)
    ]


def contradicts_target(parsed: ParsedAnswer) -> bool:
    """Whether the answer is a target with nothing changed but a negation or a number's value."""
    if parsed.is_empty or not parsed.targets:
        return False
    answer, target = parsed.answer.text, closest_target(parsed)
    changed = any(
        each.in_answer and each.in_target
        if each.kind == "number"
        else not (each.in_answer and each.in_target)
        for each in find_differences(parsed, target)
    )
    return changed and _rest(answer) == _rest(target)


def _rest(text: Text) -> set[str]:
    kept = text.is_keyword & ~text.is_number & ~text.is_negation
    return {text.lemmas[i] for i in np.flatnonzero(kept)}


def _negations(answer: Text, target: Text) -> Difference:
    """They agree if there are as many, unless each text denies what the other affirms."""
    ours, theirs = (np.flatnonzero(text.is_negation).tolist() for text in (answer, target))
    by_answer, by_target = _denied(answer), _denied(target)
    only_ours, only_theirs = by_answer - by_target, by_target - by_answer
    moved = only_ours & set(target.lemmas) and only_theirs & set(answer.lemmas)
    differs = len(ours) != len(theirs) or moved
    return Difference("negation", ours if differs else [], theirs if differs else [])


def _denied(text: Text) -> set[str]:
    """The first keyword after each negation."""
    keywords = np.flatnonzero(text.is_keyword & ~text.is_negation)
    following = np.searchsorted(keywords, np.flatnonzero(text.is_negation))
    return {text.lemmas[i] for i in keywords[following[following < len(keywords)]]}


def _numbers(answer: Text, target: Text, question: Text) -> Difference:
    ours, theirs = _unmatched(answer, target), _unmatched(target, answer)
    if not (ours and theirs):
        # Without a rival, "one" is mostly a pronoun, and the question's numbers go without saying.
        ours, theirs = (
            [i for i in found if text.forms[i] != "one" and text.lemmas[i] not in question.lemmas]
            for text, found in ((answer, ours), (target, theirs))
        )
    return Difference("number", ours, theirs)


def _unmatched(text: Text, other: Text) -> list[int]:
    known, following = set(other.lemmas), [*text.forms[1:], ""]
    numbers = np.flatnonzero(text.is_number).tolist()
    return [i for i in numbers if text.lemmas[i] not in known and following[i] not in _POINT_WORDS]


def _quote(text: Text, positions: list[int]) -> str:
    words = dict.fromkeys(text.tokens[text.positions[i]].rstrip(".") for i in positions)
    return ", ".join(f"“{word}”" for word in list(words)[:3]) or "none"
