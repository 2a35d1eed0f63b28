"""From a corpus to its consensus: the gate, then a method's labels and each sentence's cost."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from focus._util.arrays import Bools, Floats
from focus._util.errors import InputError, counted, listed, warn
from focus.consensus.choices import Method, Ties, chosen
from focus.consensus.gate import Gate, Standing
from focus.consensus.methods import estimate
from focus.consensus.vote import draw_ties, expected_labels
from focus.data.corpus import NOT_ANSWERED, Corpus, Sentence
from focus.data.cost import cost_of_votes
from focus.data.signature import sign
from focus.data.votes import Votes

_DEFAULT_GATE = Gate()


@dataclass(frozen=True, eq=False, kw_only=True)
class Consensus:
    """What the crowd says about a corpus. Arrays per token are cut by `corpus.token_starts`."""

    corpus: Corpus
    votes: Votes  # after the gate
    standings: dict[str, Standing]
    probability: Floats  # per token
    labels: Floats  # per token: 0, 1, or a half for a tie that is drawn at random
    threshold: float  # focus is above this probability: a half, or less for `calibrated`
    cost: Floats  # per sentence; NaN below two votes
    expected_agreement: Floats | None  # per sentence, from `calibrated`
    method: Method
    ties: Ties
    gate: Gate
    ignore_punctuation: bool
    pipeline: str | None
    seed: int

    @cached_property
    def focus(self) -> Bools:
        """Per token, with the ties drawn. Adjudication is left to `to_corpus`."""
        ids = [sentence.id for sentence in self.corpus]
        return draw_ties(self.labels, self.corpus.token_starts, ids, self.seed)

    def sign(self, **more_settings: object) -> str:
        """The version, the data's hash and the settings, as one line to cite."""
        gate = f"{self.gate.score}>={self.gate.threshold}@{self.gate.judge_after}"
        return sign(
            self.corpus,
            method=self.method,
            ties=self.ties,
            tests=self.corpus.is_test.sum(),
            gate=gate if self.corpus.is_test.any() else None,
            punctuation="ignored" if self.ignore_punctuation else "counted",
            pipeline=self.pipeline and Path(self.pipeline).name,
            seed=self.seed,
            **more_settings,
        )

    def to_corpus(self, *, max_cost: float | None = None) -> Corpus:
        """The lines of the consensus file: all, or those with a cost of at most `max_cost`."""
        if max_cost is not None and not 0 <= max_cost <= 1:
            raise InputError(f"the highest cost to keep must be from 0 to 1, not {max_cost}")
        starts = self.corpus.token_starts.tolist()
        focus, probability = self.focus.astype(int).tolist(), self.probability.tolist()
        votes, unanswered = (
            self.votes.per_sentence.tolist(),
            self.votes.not_answered_counts.tolist(),
        )
        costs = np.where(np.isnan(self.cost), np.array(None), self.cost).tolist()
        sentences = []
        for index, (sentence, cost) in enumerate(zip(self.corpus, costs, strict=True)):
            if max_cost is not None and (cost is None or cost > max_cost):
                continue
            tokens = slice(starts[index], starts[index + 1])
            keys = {
                "focus": focus[tokens] if votes[index] else None,
                "probability": probability[tokens] if votes[index] else None,
                "cost": cost,
                "votes": votes[index],
                "not_answered": 2 * unanswered[index] > votes[index],
            }
            if self.expected_agreement is not None:
                expected = float(self.expected_agreement[index])
                keys["expected_agreement"] = expected if votes[index] else None
            sentences.append(_with_consensus(sentence, keys))
        return Corpus(sentences)


def find_consensus(
    corpus: Corpus,
    *,
    method: str = Method.VOTE,
    ties: str = Ties.RANDOM,
    gate: Gate = _DEFAULT_GATE,
    ignore_punctuation: bool = False,
    pipeline: str | None = None,
    seed: int = 0,
) -> Consensus:
    """Gate the annotators on the test items, then label every token and cost every sentence.

    >>> from focus import Corpus, Sentence
    >>> marks = {"a1": [1, 1], "a2": [0, 1], "a3": [0, 1]}
    >>> corpus = Corpus([Sentence(id="s1", tokens=["in", "Köln"], marks=marks)])
    >>> sentence = find_consensus(corpus).to_corpus()[0]
    >>> sentence.focus, sentence.cost
    ([0, 1], 0.5)
    """
    method, ties = chosen(Method, method), chosen(Ties, ties)
    if not len(corpus):
        raise InputError("there are no sentences")
    standings = gate.judge(corpus)
    _report_standings(standings, gate)
    gated = corpus.without_annotators(name for name in standings if not standings[name].passed)
    result = estimate(gated, method, seed=seed, pipeline=pipeline)
    counted_tokens = corpus.counted_tokens(ignore_punctuation=ignore_punctuation)
    return Consensus(
        corpus=corpus,
        votes=gated.votes,
        standings=standings,
        probability=result.probability,
        labels=expected_labels(result.probability, ties, result.threshold),
        threshold=result.threshold,
        cost=cost_of_votes(gated.votes, counted_tokens),
        expected_agreement=result.expected_agreement,
        method=method,
        ties=ties,
        gate=gate,
        ignore_punctuation=ignore_punctuation,
        pipeline=pipeline,
        seed=seed,
    )


def _report_standings(standings: dict[str, Standing], gate: Gate) -> None:
    failed = [name for name, standing in standings.items() if not standing.passed]
    if failed:
        warn(
            f"left out {counted(len(failed), 'annotator')} below {gate.threshold:.0%} "
            f"on test items: {listed(failed)}"
        )
    idle = [name for name, standing in standings.items() if standing.passed and standing.habit]
    if idle:
        warn(
            f"kept {counted(len(idle), 'annotator')} marking nothing or everything: "
            f"{listed(idle)}; with test items, --gate-score balanced leaves them out"
        )


def _with_consensus(sentence: Sentence, keys: dict[str, Any]) -> Sentence:
    if sentence.adjudicated is not None:
        decided = sentence.per_token(sentence.adjudicated)
        keys["focus"], keys["probability"] = decided, [float(mark) for mark in decided]
        keys["not_answered"] = sentence.adjudicated == NOT_ANSWERED
    # An earlier run's estimate would not describe these labels.
    extra = {key: value for key, value in sentence.extra.items() if key != "expected_agreement"}
    return replace(sentence, extra=extra | keys)
