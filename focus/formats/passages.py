"""A text with its tokens, and the several ways in which files point into it."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise

from focus._util.errors import InputError, counted, quoted
from focus._util.limits import MAX_SENTENCE_CHARACTERS, MAX_TOKENS
from focus.text.alignment import letters, marks_to_spans, spans_to_marks
from focus.text.tokens import Extent, composed, locate_tokens, token_spans

# How many units of a file's offsets one character takes up.
Unit = Callable[[str], int]


def utf16_units(character: str) -> int:
    return 2 if character > "\uffff" else 1


def composed_units(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1


@cache
def _letter_units(character: str) -> int:
    """A count that neither white space nor composing changes."""
    parts = unicodedata.normalize("NFD", character)
    return sum(not (part.isspace() or unicodedata.combining(part)) for part in parts)


@lru_cache(maxsize=8)
def _positions(text: str, unit: Unit) -> list[int]:
    return list(accumulate(map(unit, text), initial=0))


def in_code_points(span: Extent, text: str, unit: Unit) -> Extent | None:
    """A span that was counted in other units, or None if it ends past the text."""
    positions = _positions(text, unit)
    if not 0 <= span[0] <= span[1] <= positions[-1]:
        return None
    return bisect_right(positions, span[0]) - 1, bisect_right(positions, span[1]) - 1


def moved(span: Extent, source: str, target: str) -> Extent:
    """A span of one text as a span of another that has the same spelling."""
    counts, theirs = _positions(source, _letter_units), _positions(target, _letter_units)
    start, end = (bisect_right(theirs, counts[edge]) - 1 for edge in span)
    return start, start + len(target[start:end].rstrip())


@lru_cache(maxsize=16)
def spelling(text: str) -> str:
    """What stays the same however a text is spaced and its accents are stored."""
    return letters([composed(text)])


def holds(text: str, span: Extent | None, stored: str) -> bool:
    """Whether the span covers the text that was stored with it."""
    if span is None or not 0 <= span[0] <= span[1] <= len(text):
        return False
    covered = text[span[0] : span[1]]
    return covered == stored or spelling(covered) == spelling(stored)


def check_span(span: Extent, text: str) -> Extent:
    if not 0 <= span[0] <= span[1] <= len(text):
        raise InputError(
            f"the span from {span[0]} to {span[1]} does not lie within the text, "
            f"which has {counted(len(text), 'character')}"
        )
    return span


class Passage:
    """One sentence's text and tokens.

    `source` is the text as a file has it: the same letters, perhaps spaced or composed otherwise.
    """

    __slots__ = ("offsets", "text", "tokens")

    def __init__(self, text: str | None, tokens: Sequence[str] | None, language: str | None):
        text = composed(text or "")
        if tokens:
            self.tokens = [composed(token) for token in tokens]
        else:
            self.text, self.offsets = text, token_spans(text, language)
            self.tokens = [text[start:end] for start, end in self.offsets]
        if len(self.tokens) > MAX_TOKENS:
            raise InputError(
                f"the sentence has {len(self.tokens):,} tokens; the limit is {MAX_TOKENS:,}"
            )
        if tokens:
            self.text, self.offsets = locate_tokens(self.tokens, text)

    def spells(self, source: str) -> bool:
        return source == self.text or spelling(source) == spelling(self.text)

    def marks(self, spans: Iterable[Extent], source: str) -> list[int]:
        """The marks for spans of `source`."""
        if source != self.text:
            self._check(source)
            spans = (moved(span, source, self.text) for span in spans)
        return spans_to_marks(set(spans), self.offsets)

    def spans(self, marks: Sequence[int], source: str) -> list[Extent]:
        """The spans of `source` for these marks."""
        spans = marks_to_spans(marks, self.offsets)
        if source == self.text:
            return spans
        self._check(source)
        return [moved(span, self.text, source) for span in spans]

    def find(self, highlights: Iterable[str]) -> tuple[list[int], int]:
        """The marks for strings without offsets, and how many of the strings fit several places.

        Each takes the first match that no other has used. Whole words go before parts of words.
        """
        packed = letters(self.tokens)
        edges = list(accumulate((len(letters([token])) for token in self.tokens), initial=0))
        used = bytearray(len(packed))
        spans = []
        ambiguous = 0
        known: dict[str, list[Extent]] = {}
        # Long ones first, so that "die" does not take the start of "die Katze".
        for highlight in sorted(filter(str.strip, highlights), key=len, reverse=True):
            if highlight not in known:
                known[highlight] = _matches(spelling(highlight), packed, edges)
            matches = known[highlight]
            if not matches:
                raise InputError(f"the highlight {quoted(highlight)} is not in the text")
            ambiguous += len(matches) > 1
            start, end = next((m for m in matches if used.find(1, *m) < 0), matches[0])
            used[start:end] = b"\1" * (end - start)
            spans.append((start, end))
            if len(spans) > MAX_TOKENS:
                raise InputError(f"more highlights than the limit of {MAX_TOKENS:,}")
        return spans_to_marks(spans, list(pairwise(edges))), ambiguous

    def _check(self, source: str) -> None:
        if len(source) > 3 * MAX_SENTENCE_CHARACTERS or not self.spells(source):
            raise InputError(f"the text {quoted(source)} is not the sentence {quoted(self.text)}")


def _matches(wanted: str, packed: str, edges: list[int]) -> list[Extent]:
    matches = []
    start = packed.find(wanted)
    while start >= 0:
        matches.append((start, start + len(wanted)))
        start = packed.find(wanted, start + 1)
    words = [match for match in matches if all(edges[bisect_left(edges, at)] == at for at in match)]
    return words or matches
