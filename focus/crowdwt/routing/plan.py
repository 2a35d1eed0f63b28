"""The slow step: a strategy fitted to the votes so far, and where each sentence stands."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csc_array

from focus._util.arrays import Bools, Floats, Ints
from focus._util.errors import InputError
from focus._util.seeded_random import draw
from focus.consensus.gate import Gate
from focus.crowdwt.routing.rules import Rules, StrategyName
from focus.crowdwt.routing.strategies.base import CostStrategy, RandomStrategy, Strategy
from focus.crowdwt.routing.strategies.gain import GainStrategy
from focus.crowdwt.routing.strategies.published import PublishedStrategy
from focus.data.corpus import Corpus
from focus.models.token_features import TokenFeatures, token_features

Status = Literal["open", "settled", "expert", "test"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """Never changes once made, so one thread can make the next while another uses this one."""

    corpus: Corpus
    rules: Rules
    strategy: Strategy
    # Per sentence:
    room: Ints  # how many more votes it may get; 0 unless it is open
    is_pilot: Bools
    needs_expert: Bools
    lots: Floats  # breaks ties, whatever the order of the rows
    # Per annotator with a vote:
    columns: dict[str, int]
    voted: csc_array

    def status(self) -> dict[str, Status]:
        """By sentence id. "expert" means that the cost is above the cutoff at `max_votes`."""
        names: tuple[Status, ...] = ("settled", "test", "open", "expert")
        codes = np.select([self.corpus.is_test, self.room > 0, self.needs_expert], [1, 2, 3])
        return {s.id: names[code] for s, code in zip(self.corpus, codes.tolist(), strict=True)}

    def sentences_of(self, annotator: str) -> list[int]:
        """The positions of the sentences that have this annotator's vote."""
        if annotator not in self.columns:
            return []
        column = self.columns[annotator]
        start, stop = self.voted.indptr[column : column + 2]
        return list(self.voted.indices[start:stop].tolist())


def make_plan(corpus: Corpus, rules: Rules, *, features: TokenFeatures | None = None) -> Plan:
    """Fit the strategy. Every vote in `corpus` counts, so apply the gate first.

    No gold but the test items' is looked at. Whoever refits often can pass the corpus's
    `token_features`, which no vote changes.
    """
    if not len(corpus):
        raise InputError("there are no sentences")
    decided = np.array([sentence.adjudicated is not None for sentence in corpus])
    is_pilot = np.array([sentence.pilot for sentence in corpus])
    strategy = _fit_strategy(corpus, rules, features)
    votes = corpus.votes
    full = votes.per_sentence >= rules.max_votes
    closed = full | decided | corpus.is_test | (strategy.is_enough() & ~is_pilot)
    return Plan(
        corpus=corpus,
        rules=rules,
        strategy=strategy,
        room=np.where(closed, 0, rules.max_votes - votes.per_sentence),
        is_pilot=is_pilot,
        needs_expert=full & ~decided & (strategy.cost > rules.cutoff),
        lots=np.array([draw(rules.seed, "order", sentence.id) for sentence in corpus]),
        columns={name: column for column, name in enumerate(votes.annotators)},
        voted=csc_array(
            (np.ones(len(votes), dtype=bool), (votes.sentence, votes.annotator)),
            shape=(len(corpus), len(votes.annotators)),
        ),
    )


def gated_out(corpus: Corpus, gate: Gate) -> list[str]:
    """Who fails on the test items. No other sentence is looked at."""
    if not corpus.is_test.any():
        return []
    standings = gate.judge(corpus.select(corpus.is_test))
    return [name for name, standing in standings.items() if not standing.passed]


def draw_pilot(corpus: Corpus, share: float, seed: int = 0) -> set[str]:
    """The ids of a random share of the sentences, test items aside."""
    if not 0 <= share <= 1:
        raise InputError(f"the pilot's share must be from 0 to 1, not {share}")
    ids = sorted((s.id for s in corpus if not s.test), key=lambda name: draw(seed, "pilot", name))
    return set(ids[: round(share * len(ids))])


def _fit_strategy(corpus: Corpus, rules: Rules, features: TokenFeatures | None) -> Strategy:
    if rules.strategy == StrategyName.RANDOM:
        return RandomStrategy(corpus, rules)
    if rules.strategy == StrategyName.COST:
        return CostStrategy(corpus, rules)
    modelled = GainStrategy if rules.strategy == StrategyName.CROWDWT else PublishedStrategy
    return modelled(corpus, rules, features or token_features(corpus))
