"""Sentences with their marks and gold: the one type that every stage takes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Final, Literal, overload

import msgspec
import numpy as np
from msgspec.structs import replace

from focus._util.arrays import Bools, Ints, flatten_marks, offsets
from focus._util.errors import InputError, counted, listed, quoted
from focus._util.limits import MAX_TOKENS
from focus._util.seeded_random import draw
from focus.data.votes import Votes
from focus.text.questions import question_form
from focus.text.tokens import Span, is_punctuation, locate_tokens

NOT_ANSWERED: Final = "not_answered"
Marks = list[int] | Literal["not_answered"]


class Sentence(msgspec.Struct, kw_only=True, frozen=True):
    """One answer or target, with the fields of a line of the marks file."""

    id: str
    language: str | None = None
    question: str | None = None
    question_form: str | None = None
    reading: str | None = None
    text: str | None = None
    tokens: list[str]
    group: str | None = None
    marks: dict[str, Marks] = {}
    gold: Marks | None = None
    experts: dict[str, Marks] = {}
    answer_type: str | None = None
    adjudicated: Marks | None = None
    pilot: bool = False
    test: bool = False
    # Every other key, carried through untouched. A consensus file's own keys are among them.
    extra: dict[str, Any] = {}
    # Keys that the file spelled out with an empty value, so that they are written back.
    empty_keys: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        size = len(self.tokens)
        if not 0 < size <= MAX_TOKENS:
            raise InputError(
                f"sentence {quoted(self.id)} has {counted(size, 'token')}; "
                f"it must have between 1 and {MAX_TOKENS:,}"
            )
        for row in (self.gold, self.adjudicated, *self.marks.values(), *self.experts.values()):
            if row is not None and len(row) != size and row != NOT_ANSWERED:
                named = [("gold", self.gold), ("adjudicated", self.adjudicated)]
                named += [*self.marks.items(), *self.experts.items()]
                name = next(name for name, marks in named if marks is row)
                raise InputError(
                    f"sentence {quoted(self.id)} has {counted(size, 'token')}, "
                    f"but {quoted(name)} has {counted(len(row), 'mark')}"
                )
        if self.test and self.gold is None:
            raise InputError(f"sentence {quoted(self.id)} is a test item, but has no gold")

    @property
    def form(self) -> str:
        """The question form: as given, or else derived from the question."""
        return self.question_form or question_form(self.question or "", self.language)

    @property
    def focus(self) -> list[int] | None:
        """The labels that `consensus` or the tagger wrote, if the sentence has any."""
        labels = self._extra_as("focus", list[Literal[0, 1]] | None)
        if labels is not None and len(labels) != len(self.tokens):
            raise InputError(
                f"sentence {quoted(self.id)} has {counted(len(self.tokens), 'token')}, "
                f"but its focus has {counted(len(labels), 'mark')}"
            )
        return None if labels is None else list(labels)

    @property
    def cost(self) -> float | None:
        """The Consensus Cost that `consensus` wrote, if the sentence has one."""
        cost: float | None = self._extra_as("cost", float | None)
        return cost

    def surface(self) -> tuple[str, list[Span]]:
        """The text and each token's offsets in it. Without a text, spaces join the tokens."""
        return locate_tokens(self.tokens, self.text)

    def per_token(self, marks: Marks) -> list[int]:
        """0 or 1 for each token: "not answered" is background throughout."""
        return [0] * len(self.tokens) if marks == NOT_ANSWERED else marks

    def _extra_as(self, key: str, kind: Any) -> Any:
        try:
            return msgspec.convert(self.extra.get(key), kind)
        except msgspec.ValidationError as error:
            raise InputError(f"sentence {quoted(self.id)}, key {key!r}: {error}") from None


class Corpus(Sequence[Sentence]):
    """An unchanging sequence of sentences, and the same data as flat arrays.

    Arrays "per token" hold every sentence's tokens end to end, cut by `token_starts`.

    >>> corpus = Corpus([Sentence(id="s1", tokens=["in", "Köln"], marks={"a1": [1, 1]})])
    >>> corpus.votes.focus_counts.tolist()
    [1, 1]
    """

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._sentences = tuple(sentences)
        self.positions = {sentence.id: index for index, sentence in enumerate(self._sentences)}
        if len(self.positions) < len(self._sentences):
            uses = Counter(sentence.id for sentence in self._sentences)
            repeated = (name for name, count in uses.items() if count > 1)
            raise InputError(f"more than one sentence has the id {listed(repeated)}")

    def __len__(self) -> int:
        return len(self._sentences)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self._sentences)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "Sentence | Corpus":
        if isinstance(index, slice):
            return Corpus(self._sentences[index])
        return self._sentences[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Corpus) and self._sentences == other._sentences

    def __repr__(self) -> str:
        return f"<Corpus of {counted(len(self), 'sentence')}>"

    @cached_property
    def token_starts(self) -> Ints:
        return offsets([len(sentence.tokens) for sentence in self])

    @cached_property
    def votes(self) -> Votes:
        return Votes.from_marks([sentence.marks for sentence in self], self.token_starts)

    @cached_property
    def gold(self) -> Bools:
        """Per token; background where `has_gold` is false."""
        return flatten_marks(sentence.per_token(sentence.gold or NOT_ANSWERED) for sentence in self)

    @cached_property
    def has_gold(self) -> Bools:
        return np.array([sentence.gold is not None for sentence in self], dtype=bool)

    @cached_property
    def is_test(self) -> Bools:
        return np.array([sentence.test for sentence in self], dtype=bool)

    def counted_tokens(self, *, ignore_punctuation: bool) -> Bools:
        """Per token, whether it counts towards cost and agreement."""
        if not ignore_punctuation:
            return np.ones(self.token_starts[-1], dtype=bool)
        words = [not is_punctuation(token) for sentence in self for token in sentence.tokens]
        return np.array(words, dtype=bool)

    def select(self, keep: Iterable[bool] | Bools) -> "Corpus":
        return Corpus(sentence for sentence, kept in zip(self, keep, strict=True) if kept)

    def with_tests(self, count: int | Literal["all"], *, seed: int = 0) -> "Corpus":
        """Flag gold sentences, drawn by seed, until there are `count` test items."""
        gold = [sentence for sentence in self if sentence.gold is not None]
        wanted = len(gold) if count == "all" else count
        if not 0 <= wanted <= len(gold):
            raise InputError(
                f"{counted(wanted, 'test item')} cannot be drawn "
                f"from {counted(len(gold), 'sentence')} with gold"
            )
        gold.sort(key=lambda sentence: (not sentence.test, draw(seed, "test", sentence.id)))
        drawn = {sentence.id for sentence in gold[:wanted]}
        return Corpus(replace(s, test=True) if s.id in drawn else s for s in self)

    def without_annotators(self, names: Iterable[str]) -> "Corpus":
        dropped = set(names)
        if not dropped:
            return self
        return Corpus(
            replace(s, marks={name: row for name, row in s.marks.items() if name not in dropped})
            for s in self
        )

    def blind(self) -> "Corpus":
        """What a model of the crowd may see: the votes, and gold on test items alone."""
        return Corpus(
            replace(
                s,
                gold=s.gold if s.test else None,
                experts={},
                adjudicated=None,
                answer_type=None,
                extra={},
            )
            for s in self
        )
