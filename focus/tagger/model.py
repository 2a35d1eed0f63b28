"""The tagger's model: the mean of a chain over the sentence and a regression on each token."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np
from scipy import sparse
from scipy.special import expit

from focus._util.arrays import Bools, Floats, Ints, offsets
from focus._util.errors import InputError
from focus.data.corpus import Corpus
from focus.models.linear import fit_linear, logistic
from focus.models.model_file import require
from focus.models.scaling import Scaler, fit_scaler
from focus.tagger.chain import EVENTS, IN_FOCUS, Inputs, expected_events, fit_chain
from focus.tagger.features import describe
from focus.tagger.parsing import parse

_MIN_COUNT = 3
_MEASURE_SCALE = 0.3
_CHAIN_PENALTY = 20.0
_TOKEN_PENALTY = 25.0
# A large constant input is in effect an intercept that the penalty spares.
_CONSTANT = 3.0


@dataclass(frozen=True, eq=False)
class TokenTable:
    """A row for each token of some sentences."""

    starts: Ints
    measures: Floats
    measure_names: list[str]
    categories: Ints  # places in `names`
    names: list[str]

    @classmethod
    def of(cls, corpus: Corpus, pipeline: str | None) -> "TokenTable":
        numbers: dict[str, int] = {}
        measures, categories = {}, {}
        for place, text, question in parse(corpus, pipeline):
            measure_names, measures[place], columns = describe(text, question, corpus[place].form)
            numbered = [
                [numbers.setdefault(f"{name}={value}", len(numbers)) for value in column]
                for name, column in columns.items()
            ]
            categories[place] = np.array(numbered).T
        places = range(len(corpus))
        return cls(
            corpus.token_starts,
            np.vstack([measures[place] for place in places]),
            measure_names,
            np.vstack([categories[place] for place in places]),
            list(numbers),
        )

    def select(self, sentences: Bools) -> "TokenTable":
        lengths = np.diff(self.starts)
        rows = np.repeat(sentences, lengths)
        return replace(
            self,
            starts=offsets(lengths[sentences]),
            measures=self.measures[rows],
            categories=self.categories[rows],
        )


class Encoder(Scaler, frozen=True):
    """Turns measures and the categories that training has seen into a model's inputs."""

    names: list[str]  # of the categories
    measure_names: list[str] | None = None  # Format version 1 has the measures by position alone.

    @classmethod
    def fit(cls, tokens: TokenTable) -> "Encoder":
        common = np.flatnonzero(np.bincount(tokens.categories.ravel()) >= _MIN_COUNT)
        scaler = fit_scaler(tokens.measures, floor=0.05)
        names = sorted(tokens.names[i] for i in common)
        return cls(scaler.mean, scaler.scale / _MEASURE_SCALE, names, tokens.measure_names)

    def encode(self, tokens: TokenTable) -> Inputs:
        if tokens.measures.shape[1] != len(self.mean):
            raise InputError("the tagger's weights do not fit this pipeline; train it again")
        if self.measure_names not in (None, tokens.measure_names):
            raise InputError("the tagger was trained on other features; train it again")
        known = {name: column for column, name in enumerate(self.names)}
        columns = np.array([known.get(name, -1) for name in tokens.names])[tokens.categories]
        seen = columns >= 0
        categories = sparse.csr_matrix(
            (np.ones(seen.sum()), columns[seen], offsets(seen.sum(axis=1))),
            shape=(len(columns), len(known)),
        )
        measures = self(tokens.measures)
        dense = np.column_stack([measures, np.full(len(measures), _CONSTANT)])
        return Inputs(categories, dense)


class Model(msgspec.Struct, frozen=True):
    encoder: Encoder
    chain: Floats
    token: Floats

    def __post_init__(self) -> None:
        encoder = self.encoder
        width = len(encoder.names) + len(encoder.mean) + 1
        shapes = self.chain.shape, self.token.shape
        require(shapes == ((width, len(EVENTS)), (width,)), "the weights do not fit")

    @classmethod
    def fit(cls, tokens: TokenTable, marks: Bools) -> "Model":
        encoder = Encoder.fit(tokens)
        inputs = encoder.encode(tokens)
        chain = fit_chain(inputs, marks, tokens.starts, _CHAIN_PENALTY)
        by_token = fit_linear(inputs, marks.astype(float), logistic, penalty=_TOKEN_PENALTY)
        return cls(encoder, chain.round(5), by_token.round(5))

    def probability(self, tokens: TokenTable) -> Floats:
        inputs = self.encoder.encode(tokens)
        in_chain = expected_events(inputs @ self.chain, tokens.starts)[0][:, IN_FOCUS]
        mean: Floats = (in_chain + expit(inputs @ self.token)) / 2
        return mean
