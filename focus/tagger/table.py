"""The features of every token of a corpus."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np
from numpy.typing import DTypeLike

from focus._util.arrays import Bools, Floats, Ints, offsets
from focus.data.corpus import Corpus
from focus.tagger.features import describe
from focus.tagger.parsing import parse

_BLOCK_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class TokenTable:
    """A row for each token of some sentences."""

    starts: Ints
    measures: Floats
    measure_names: list[str]
    categories: Ints  # a column for each kind of category
    numbers: dict[str, dict[str, int]]  # for each kind, its values with their numbers
    rows: Ints  # those that belong to the sentences of `starts`

    @classmethod
    def of(cls, corpus: Corpus, pipeline: str | None, precision: DTypeLike = float) -> "TokenTable":
        starts, next_number = corpus.token_starts, count().__next__
        numbers: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(next_number))
        table = None
        for place, text, question in parse(corpus, pipeline):
            names, measures, columns = describe(text, question, corpus[place].form)
            table = table or cls(
                starts,
                np.empty((starts[-1], len(names)), dtype=precision),
                names,
                np.empty((starts[-1], len(columns)), dtype=np.int32),
                numbers,
                np.arange(starts[-1]),
            )
            rows = slice(starts[place], starts[place + 1])
            table.measures[rows] = measures
            numbered = (map(numbers[kind].__getitem__, values) for kind, values in columns.items())
            flat = np.fromiter(chain.from_iterable(numbered), dtype=np.int32)
            table.categories[rows] = flat.reshape(len(columns), -1).T
        assert table, "the corpus is empty"
        return table

    @property
    def category_count(self) -> int:
        return sum(map(len, self.numbers.values()))

    def select(self, sentences: Bools) -> "TokenTable":
        """The same table with fewer sentences. The rows are copied only when they are encoded."""
        lengths = np.diff(self.starts)
        rows = np.flatnonzero(np.repeat(sentences, lengths))
        return replace(self, starts=offsets(lengths[sentences]), rows=self.rows[rows])

    def blocks(self) -> Iterator[tuple[Floats, Ints]]:
        """The measures and categories, in parts that need little memory."""
        for rows in np.array_split(self.rows, len(self.rows) // _BLOCK_ROWS + 1):
            yield self.measures[rows], self.categories[rows]
