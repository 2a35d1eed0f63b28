"""Columns with a tag for each token, in CoNLL files and in spreadsheets."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from focus._util.errors import InputError, quoted
from focus.data.sentence import NOT_ANSWERED, Marks
from focus.formats.collector import Collector, Draft
from focus.formats.labels import means_focus, means_not_answered, named_labels
from focus.formats.options import label_option

_BACKGROUND, _FOCUS, _BLANK, _UNSEEN, _UNANSWERED = range(5)
_WORDS = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "wahr", "yes", "ja", "x", "✓", "f"], _FOCUS),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "falsch", "no", "nein", "o"], _BACKGROUND),
    **dict.fromkeys(["-", "–", "_", "bg", "background", "hintergrund"], _BACKGROUND),
    **dict.fromkeys(["?", "na", "n/a", "nan"], _UNSEEN),
    "": _BLANK,
}
# IOB1, IOB2, BILOU and IOBES differ only in where spans meet, which marks do not record.
_SPAN_TAG = re.compile(r"[BILUES](?:[-_](.+))?|[bi]")
_CHUNKS = re.compile("[NVP][PC]|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST")


@dataclass(slots=True)
class Block:
    """One sentence: the number of each token's line or row, and its tags column by column."""

    draft: Draft
    numbers: Sequence[int]
    columns: Sequence[Sequence[str]]


@lru_cache(maxsize=4096)
def _meaning(tag: str) -> int | None:
    if tag.lower() in _WORDS:
        return _WORDS[tag.lower()]
    if _SPAN_TAG.fullmatch(tag) or (tag.isalpha() and means_focus(tag)):
        return _FOCUS
    return _UNANSWERED if tag[0].isalpha() and means_not_answered(tag) else None


def is_tag(tag: str) -> bool:
    return _meaning(tag) is not None


def _label(tag: str) -> str | None:
    match = _SPAN_TAG.fullmatch(tag)
    return match[1] if match else None


def collect_tags(
    blocks: Sequence[Block], names: Sequence[str], collector: Collector, *, place: str
) -> dict[int, list[Marks | None]]:
    """Each block's marks, for each column that holds some. `place` is "line" or "row"."""
    counts = [Counter[str]() for _ in names]
    for block in blocks:
        for count, column in zip(counts, block.columns, strict=True):
            if any(column):
                count.update(column)
    kept = [at for at, count in enumerate(counts) if _holds_marks(count)]
    collector.pass_over(
        "column", *(names[at] for at in set(range(len(names))) - set(kept) if counts[at])
    )
    found = {label for at in kept for tag in counts[at] if (label := _label(tag))}
    labels = _labels(found, collector)
    marks = {}
    for at in kept:
        meanings = _meanings(counts[at], labels)
        # Where only focus is ever entered, an empty cell is background.
        sparse = _BACKGROUND not in {_meaning(tag) for tag in counts[at]}
        marks[at] = [_marks(b, at, meanings, sparse, collector, place, names[at]) for b in blocks]
    return marks


def _holds_marks(counts: Counter[str]) -> bool:
    """Mostly tags, and not the phrase chunks that CoNLL-2003 has beside its names."""
    filled = counts.total() - counts[""]
    labels = {label for tag in counts if (label := _label(tag))}
    is_chunks = bool(labels) and all(map(_CHUNKS.fullmatch, labels))
    tags = sum(count for tag, count in counts.items() if tag and is_tag(tag))
    return 2 * tags > filled and not is_chunks and set(counts) != {"_"}


def _labels(found: set[str], collector: Collector) -> set[str]:
    named = named_labels(found, collector.options)
    labels = named or set(filter(means_focus, found)) or found
    collector.pass_over("label", *(found - labels))
    if named is None and len(labels) > 1:
        names = ", ".join(sorted(labels)[:8])
        collector.remark("label", f"({names}) read as one; {label_option()} picks", len(labels))
    return labels


def _meanings(tags: Iterable[str], labels: set[str]) -> dict[str, int | None]:
    meanings = {tag: _meaning(tag) for tag in tags} | {"": _BLANK}
    has_f = "F" in meanings or "f" in meanings
    for tag in meanings:
        # Beside F for focus, a bare B is background and not a beginning.
        if _label(tag) not in {None, *labels} or (has_f and tag in ("B", "b")):
            meanings[tag] = _BACKGROUND
    return meanings


def _marks(
    block: Block,
    at: int,
    meanings: Mapping[str, int | None],
    sparse: bool,
    collector: Collector,
    place: str,
    name: str,
) -> Marks | None:
    column = block.columns[at]
    codes = list(map(meanings.__getitem__, column))
    present = set(codes)
    if None in present:
        bad = codes.index(None)
        raise InputError(
            f"{place} {block.numbers[bad]}, column {quoted(name)}: {quoted(column[bad])} is not a "
            "mark; write 1 or 0, a tag such as B, I or O, ? for no vote, or not_answered"
        )
    if _UNANSWERED in present:
        return NOT_ANSWERED
    if present <= {_BLANK, _UNSEEN}:
        if sparse and _UNSEEN not in present:
            collector.remark("sentence", "left empty in a column, read as no vote there")
        return None
    if _UNSEEN in present or (_BLANK in present and not sparse):
        collector.leave_out("vote", "with marks for only some of the tokens")
        return None
    return [int(code == _FOCUS) for code in codes]
