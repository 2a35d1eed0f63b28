"""What the graded answers to a question say about a new answer to it.

A Gaussian process predicts how far the general model errs, from its errors on similar answers.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from focus._util.arrays import Floats, Ints
from focus.models.model_file import require
from focus.text.words import letter_runs

# Per question, since inverting the kernel takes cubic time.
MAX_REMEMBERED = 1_500
_NOISE = 0.6
_OVERLAP_WEIGHT = 0.3


class Memory(msgspec.Struct, frozen=True):
    words: list[str]
    features: Floats
    weights: Floats

    def __post_init__(self) -> None:
        sizes = {len(self.words), len(self.features), len(self.weights)}
        require(len(sizes) == 1 and self.features.ndim == 2, "the remembered answers do not fit")

    @classmethod
    def fit(cls, words: Sequence[str], features: Floats, errors: Floats) -> tuple["Memory", Floats]:
        """The memory, and for each answer the error that the others predict for it.

        The leave-one-out formula is Eq. 5.12 of Rasmussen and Williams (2006).
        """
        kept, rest = slice(MAX_REMEMBERED), slice(MAX_REMEMBERED, None)
        known, rounded = list(words[kept]), features[kept].round(2)
        kernel = _kernel(known, rounded, known, rounded)
        inverse = np.linalg.inv(kernel + _NOISE * np.eye(len(known)))
        memory = cls(known, rounded, inverse @ errors[kept])
        left_out = errors[kept] - memory.weights / inverse.diagonal()
        return memory, np.concatenate([left_out, memory.predict(words[rest], features[rest])])

    def predict(self, words: Sequence[str], features: Floats) -> Floats:
        errors = np.zeros(len(words))
        for start in range(0, len(words), MAX_REMEMBERED):
            rows = slice(start, start + MAX_REMEMBERED)
            kernel = _kernel(words[rows], features[rows], self.words, self.features)
            errors[rows] = kernel @ self.weights
        return errors


def _kernel(words: Sequence[str], features: Floats, known: Sequence[str], theirs: Floats) -> Floats:
    """Answers are similar if they share character n-grams and have similar features."""
    runs, known_runs = list(map(_runs, words)), list(map(_runs, known))
    sizes, known_sizes = list(map(len, runs)), list(map(len, known_runs))
    vocabulary = np.unique(np.concatenate(known_runs))
    incidence = _incidence(known_runs, vocabulary)
    own = incidence if words is known else _incidence(runs, vocabulary)
    shared = (own @ incidence.T).astype(float)
    letters = shared / np.mean(known_sizes) + shared**2 / np.outer(sizes, known_sizes)
    overlap = np.exp(-cdist(features, theirs, "sqeuclidean") / (2 * features.shape[1]))
    kernel: Floats = letters + _OVERLAP_WEIGHT * overlap
    return kernel


@lru_cache(maxsize=2**14)
def _runs(words: str) -> Ints:
    return np.array(list(set(chain.from_iterable(map(letter_runs, words.split(" "))))))


def _incidence(runs: list[Ints], vocabulary: Ints) -> NDArray[np.float32]:
    flat = np.concatenate(runs)
    rows = np.repeat(np.arange(len(runs)), list(map(len, runs)))
    columns = np.searchsorted(vocabulary, flat).clip(max=len(vocabulary) - 1)
    is_known = vocabulary[columns] == flat
    table = np.zeros((len(runs), len(vocabulary)), dtype=np.float32)
    table[rows[is_known], columns[is_known]] = 1
    return table
