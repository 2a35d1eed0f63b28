"""How good a replay's labels are, and what they cost. Only this side of a replay sees gold."""

from collections.abc import Iterable, Mapping

import numpy as np

from focus._util.arrays import Floats
from focus._util.errors import InputError
from focus.consensus.choices import Method
from focus.consensus.gate import Gate, apply_gate
from focus.consensus.vote import expected_labels, vote_probability
from focus.crowdwt.replay.replayer import Replayer
from focus.crowdwt.routing.strategies.modelled import ModelledStrategy
from focus.data.corpus import Corpus
from focus.evaluation.scores import agreement, confusion, f1
from focus.models.calibrated.model import Calibrated
from focus.models.token_features import TokenFeatures

METHODS = (Method.CALIBRATED, Method.VOTE)


class Scorer:
    """Scores against gold or, where only test items have any, against the majority of all votes.

    A measurement has a row for each of `METHODS`: votes per sentence without and with those on test
    items, the price of them all, F1 and agreement.
    """

    def __init__(
        self, recorded: Corpus, features: TokenFeatures, price: float, prices: Mapping[str, float]
    ) -> None:
        self.recorded, self._features = recorded, features
        self._price, self._prices = price, prices
        votes = recorded.votes
        replayed = (votes.per_sentence > 0) & ~recorded.is_test
        self.sentences = int(replayed.sum())
        if not self.sentences:
            raise InputError("there are no votes to replay, other than on test items")
        self.recorded_votes = float(votes.per_sentence[replayed].mean())
        self._test_voters = [name for s in recorded if s.test for name in s.marks]
        self._gated = apply_gate(recorded.blind(), Gate()).corpus
        self.has_gold = bool((replayed & recorded.has_gold).any())
        scored = replayed & recorded.has_gold if self.has_gold else replayed
        self._scored = np.repeat(scored, votes.sentence_lengths)
        self._truth = recorded.gold
        if not self.has_gold:
            probability = vote_probability(self._gated.votes)
            self._truth = probability > 0.5
            self._scored &= probability != 0.5
        if not (self._truth & self._scored).any():
            raise InputError("no sentence outside the test items has focus, so F1 is undefined")

    def measure_bought(self, replayer: Replayer) -> Floats:
        strategy = replayer.plan.strategy
        model = strategy.model if isinstance(strategy, ModelledStrategy) else None
        return self._measure(replayer.plan.corpus, (name for _, name in replayer.bought), model)

    def measure_all_votes(self) -> Floats:
        voters = (name for s in self.recorded if not s.test for name in s.marks)
        return self._measure(self._gated, voters, None)

    def _measure(self, known: Corpus, voters: Iterable[str], model: Calibrated | None) -> Floats:
        paid = [*voters, *self._test_voters]
        spending = [
            (len(paid) - len(self._test_voters)) / self.sentences,
            len(paid) / self.sentences,
            sum(self._prices.get(name, self._price) for name in paid),
        ]
        model = model or Calibrated().fit(known, self._features)
        rows = []
        for labels in (
            expected_labels(model.probability_, threshold=model.threshold_),
            expected_labels(vote_probability(known.votes)),
        ):
            # As in a consensus file, a sentence with no vote has no focus.
            labels = labels * (known.votes.per_token > 0)
            counts = confusion(labels, self._truth, self._scored, known.token_starts).sum(axis=0)
            rows.append([*spending, float(f1(counts)), float(agreement(counts))])
        return np.array(rows)
