"""A conditional random field over three states: before any focus, in focus, and after some.

Telling "before" from "after" lets it learn that an answer has a focus, and seldom two.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix

from focus._util.arrays import Bools, Floats, Ints
from focus.models.linear import fit_linear

# What can happen at a token. Each event has a weight for each feature.
EVENTS = IN_FOCUS, OPENS, CLOSES, OPENS_FIRST = range(4)
_LARGEST_SCORE = 30


@dataclass(frozen=True, eq=False)
class Inputs:
    """A matrix with a row for each token, kept as its sparse columns and then its dense ones."""

    sparse: csr_matrix
    dense: Floats

    __array_ufunc__ = None  # NumPy then leaves `array @ inputs` to `__rmatmul__`.

    def __matmul__(self, weights: Floats) -> Floats:
        first, rest = np.split(weights, [self.sparse.shape[1]])
        scores: Floats = self.sparse @ first + self.dense @ rest
        return scores

    def __rmatmul__(self, per_token: Floats) -> Floats:
        return np.hstack([per_token @ self.sparse, per_token @ self.dense])


def gold_events(marks: Bools, starts: Ints) -> Floats:
    """For each token, which events its marks amount to."""
    previous = np.roll(marks, 1)
    previous[starts[:-1]] = False
    so_far: Ints = np.cumsum(marks) - marks
    none_yet: Bools = so_far == np.repeat(so_far[starts[:-1]], np.diff(starts))
    events = marks, marks & ~previous, previous & ~marks, marks & none_yet
    return np.column_stack(events).astype(float)


def expected_events(scores: Floats, starts: Ints) -> tuple[Floats, float]:
    """Each event's probability at each token, and the log partition function (forward-backward).

    All sentences take their k-th step together, the longest first.
    """
    focus, opens, closes, first = np.exp(scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE)).T
    reopen = focus * opens
    enter = reopen * first
    lengths = np.diff(starts)
    openings = starts[:-1][np.argsort(-lengths, kind="stable")]
    steps = [openings[: (lengths > k).sum()] + k for k in range(lengths.max())]

    arriving, totals = np.zeros((3, len(scores))), np.zeros(len(scores))
    state: Floats = np.zeros((3, len(lengths)))
    state[0] = 1
    for at in steps:
        before, inside, after = arriving[:, at] = state[:, : len(at)]
        now_inside = before * enter[at] + inside * focus[at] + after * reopen[at]
        state = np.stack([before, now_inside, inside * closes[at] + after])
        totals[at] = state.sum(axis=0)
        state /= totals[at]

    leaving, state = np.zeros((3, len(scores))), np.ones((3, len(lengths)))
    for at in reversed(steps):
        before, inside, after = leaving[:, at] = state[:, : len(at)] / totals[at]
        state[0, : len(at)] = before + enter[at] * inside
        state[1, : len(at)] = focus[at] * inside + closes[at] * after
        state[2, : len(at)] = after + reopen[at] * inside

    entered = arriving[0] * enter * leaving[1]
    opened = entered + arriving[2] * reopen * leaving[1]
    in_focus = opened + arriving[1] * focus * leaving[1]
    closed = arriving[1] * closes * leaving[2]
    return np.column_stack([in_focus, opened, closed, entered]), float(np.log(totals).sum())


def fit_chain(inputs: Inputs, marks: Bools, starts: Ints, penalty: float) -> Floats:
    """The chain's weights, with a column for each event."""
    observed = gold_events(marks, starts)
    return fit_linear(inputs, observed, partial(expected_events, starts=starts), penalty=penalty)
