"""The one rule by which spans of characters become marks on tokens, in every format."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby

from focus.text.tokens import Extent

# What word processors and treebanks make of typed quotes, hyphens and dots.
_AS_TYPED = str.maketrans(
    dict.fromkeys("`\u00b4\u2018\u2019\u201a\u2039\u203a", "'")
    | dict.fromkeys('"\u201c\u201d\u201e\u00ab\u00bb', "''")
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
    | {"\u2026": "..."}
)


def token_extents(spans: Iterable[Extent], tokens: Sequence[Extent]) -> list[Extent | None]:
    """For each span of characters, the tokens that it covers by half or more.

    A span that would get none gets the token that it overlaps most, or None if it overlaps none.

    >>> token_extents([(3, 8), (9, 10)], [(0, 3), (4, 9), (10, 12)])
    [(1, 2), None]
    """
    starts = [start for start, _ in tokens]
    ends = [end for _, end in tokens]
    extents: list[Extent | None] = []
    for start, end in spans:
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if start >= end or first > last:
            extents.append(None)
            continue
        head, tail = (min(end, ends[edge]) - max(start, starts[edge]) for edge in (first, last))
        opens = first + (2 * head < ends[first] - starts[first])
        closes = last + (2 * tail >= ends[last] - starts[last])
        if opens >= closes:
            opens = first if head >= tail else last
            closes = opens + 1
        extents.append((opens, closes))
    return extents


def spans_to_marks(spans: Iterable[Extent], tokens: Sequence[Extent]) -> list[int]:
    """Mark the tokens that `token_extents` gives for any of the spans.

    >>> spans_to_marks([(3, 8)], [(0, 3), (4, 9), (10, 12)])
    [0, 1, 0]
    """
    # Each span opens and closes a run, so that long spans on top of one another cost no more.
    changes = [0] * (len(tokens) + 1)
    for opens, closes in filter(None, token_extents(spans, tokens)):
        changes[opens] += 1
        changes[closes] -= 1
    return [int(depth > 0) for depth in accumulate(changes[:-1])]


def marked_runs(marks: Sequence[int]) -> list[Extent]:
    """The first and one past the last index of each run of marked tokens."""
    runs = []
    position = 0
    for marked, run in groupby(marks):
        length = sum(1 for _ in run)
        if marked:
            runs.append((position, position + length))
        position += length
    return runs


def marks_to_spans(marks: Sequence[int], tokens: Sequence[Extent]) -> list[Extent]:
    """One span of characters for each run of marked tokens."""
    return [(tokens[first][0], tokens[stop - 1][1]) for first, stop in marked_runs(marks)]


def letters(tokens: Sequence[str]) -> str:
    """The tokens' characters without white space: what two tokenizations of a text share."""
    return "".join("".join(tokens).split())


def spelling(tokens: Sequence[str]) -> str:
    """The letters, with one shape of quote and dash: what two copies of a text share."""
    return letters(tokens).translate(_AS_TYPED)


def move_marks(
    marks: Sequence[int], source: Sequence[str], target: Sequence[str]
) -> list[int] | None:
    """Marks on `source` as marks on `target`, or None if the two spell different texts."""
    if source == target:
        return list(marks)
    if spelling(source) != spelling(target):
        return None
    return spans_to_marks(marks_to_spans(marks, _packed(source)), _packed(target))


def move_extents(
    extents: Iterable[Extent], source: Sequence[str], target: Sequence[str]
) -> list[Extent | None]:
    """Stretches of the tokens `source` as stretches of `target`, which spells the same text."""
    if source == target:
        return list(extents)
    packed = _packed(source)
    spans = ((packed[first][0], packed[stop - 1][1]) for first, stop in extents)
    return token_extents(spans, _packed(target))


def _packed(tokens: Sequence[str]) -> list[Extent]:
    spans = []
    position = 0
    for token in tokens:
        start, position = position, position + len(spelling([token]))
        spans.append((start, position))
    return spans
