"""The tagger's model: the mean of a chain over the sentence and a regression on each token."""

from dataclasses import dataclass

import msgspec
import numpy as np
from scipy import sparse
from scipy.special import expit

from focus._util.arrays import Bools, Floats, Ints, offsets
from focus._util.errors import InputError
from focus.data.corpus import Corpus
from focus.models.model_file import require
from focus.tagger.chain import EVENTS, IN_FOCUS, Inputs, expected_events, fit_chain, fit_tokens
from focus.tagger.features import describe
from focus.tagger.parsing import parse

_MIN_COUNT = 3
_MEASURE_SCALE = 0.3
_CHAIN_PENALTY = 20.0
_TOKEN_PENALTY = 25.0
# A large constant input is in effect an intercept that the penalty spares.
_CONSTANT = 3.0


@dataclass(frozen=True, eq=False)
class Described:
    """A row for each token of some sentences."""

    starts: Ints
    measures: Floats
    categories: Ints  # places in `names`
    names: list[str]

    @classmethod
    def of(cls, corpus: Corpus, pipeline: str | None) -> "Described":
        numbers: dict[str, int] = {}
        measures, categories = {}, {}
        for place, words, question in parse(corpus, pipeline):
            measures[place], columns = describe(words, question, corpus[place].form)
            numbered = [
                [numbers.setdefault(f"{name}={value}", len(numbers)) for value in column]
                for name, column in columns.items()
            ]
            categories[place] = np.array(numbered).T
        places = range(len(corpus))
        return cls(
            corpus.token_starts,
            np.vstack([measures[place] for place in places]),
            np.vstack([categories[place] for place in places]),
            list(numbers),
        )

    def select(self, sentences: Bools) -> "Described":
        lengths = np.diff(self.starts)
        rows = np.repeat(sentences, lengths)
        starts = offsets(lengths[sentences])
        return Described(starts, self.measures[rows], self.categories[rows], self.names)


class Encoder(msgspec.Struct, frozen=True):
    """Turns measures and the categories that training has seen into a model's inputs."""

    names: list[str]
    mean: Floats
    scale: Floats

    @classmethod
    def fit(cls, tokens: Described) -> "Encoder":
        common = np.flatnonzero(np.bincount(tokens.categories.ravel()) >= _MIN_COUNT)
        scale = np.maximum(tokens.measures.std(axis=0), 0.05) / _MEASURE_SCALE
        return cls(sorted(tokens.names[i] for i in common), tokens.measures.mean(axis=0), scale)

    def __call__(self, tokens: Described) -> Inputs:
        if tokens.measures.shape[1] != len(self.mean):
            raise InputError("the tagger's weights do not fit this pipeline; train it again")
        known = {name: column for column, name in enumerate(self.names)}
        columns = np.array([known.get(name, -1) for name in tokens.names])[tokens.categories]
        seen = columns >= 0
        categories = sparse.csr_matrix(
            (np.ones(seen.sum()), columns[seen], offsets(seen.sum(axis=1))),
            shape=(len(columns), len(known)),
        )
        measures = (tokens.measures - self.mean) / self.scale
        dense = np.column_stack([measures, np.full(len(measures), _CONSTANT)])
        return Inputs(categories, dense)


class Model(msgspec.Struct, frozen=True):
    encoder: Encoder
    chain: Floats
    token: Floats

    def __post_init__(self) -> None:
        encoder = self.encoder
        width = len(encoder.names) + len(encoder.mean) + 1
        shapes = self.chain.shape, self.token.shape, encoder.scale.shape
        expected = (width, len(EVENTS)), (width,), encoder.mean.shape
        require(shapes == expected and encoder.scale.all(), "the weights do not fit")

    @classmethod
    def fit(cls, tokens: Described, marks: Bools) -> "Model":
        encoder = Encoder.fit(tokens)
        inputs = encoder(tokens)
        chain = fit_chain(inputs, marks, tokens.starts, _CHAIN_PENALTY)
        return cls(encoder, chain.round(5), fit_tokens(inputs, marks, _TOKEN_PENALTY).round(5))

    def probability(self, tokens: Described) -> Floats:
        inputs = self.encoder(tokens)
        in_chain = expected_events(inputs.scores(self.chain), tokens.starts)[0][:, IN_FOCUS]
        mean: Floats = (in_chain + expit(inputs.scores(self.token))) / 2
        return mean
