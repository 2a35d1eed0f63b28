"""The bookkeeping that every strategy shares: places, caps, budget and test items."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from focus._util.arrays import Bools, Floats, Ints
from focus._util.errors import InputError, counted, quoted
from focus._util.seeded_random import draw
from focus.consensus.choices import JUDGE_AFTER
from focus.crowdwt.routing.plan import Plan
from focus.crowdwt.routing.strategies.base import NEWCOMER
from focus.data.corpus import Corpus

Pair = tuple[str, str]  # a sentence's id and an annotator

# Pilot sentences go first, then those that nobody has been asked about, then the rest.
PILOT, UNASKED, ORDINARY = range(3)
# Ten assignments at 0.1 must fit a budget of 1.
_ROUNDING = 1e-9
# Large enough to outweigh rounding, and too small to outweigh a real difference.
_NUDGE = 1e-7


class Ask(NamedTuple):
    sentence: str
    annotator: str
    reason: str


@dataclass
class Account:
    """One annotator's part of the books."""

    name: str
    column: int  # in the strategy
    lot: float
    price: float
    cap: float  # how many more assignments they may get
    seen: set[int]  # the sentences of their votes, and of pending and closed assignments
    tests: int  # the test items among those

    @property
    def asked(self) -> int:
        return len(self.seen)


class Books:
    def __init__(
        self,
        plan: Plan,
        *,
        pending: Iterable[Pair] = (),
        closed: Iterable[Pair] = (),
        excluded: Collection[str] = (),
        budget: float | None = None,
        price: float = 1.0,
        prices: Mapping[str, float] | None = None,
        caps: Mapping[str, int] | None = None,
    ) -> None:
        self.plan = plan
        self.budget = math.inf if budget is None else budget
        self._price, self._prices, self._caps = price, prices or {}, caps or {}
        self._excluded = set(excluded)
        for amount in (price, *self._prices.values()):
            if not 0 <= amount < math.inf:
                raise InputError(f"a price must be a number of 0 or more, not {amount}")
        if math.isnan(self.budget):
            raise InputError("the budget must be a number")
        self._accounts: dict[str, Account] = {}
        self._closed = positions_by_annotator(plan.corpus, closed)
        self.pending = np.zeros(len(plan.corpus), dtype=np.int64)
        for name, sentences in positions_by_annotator(plan.corpus, pending).items():
            account = self.account(name)
            for sentence in sentences.difference(plan.sentences_of(name)):
                self._hold(sentence, account)

    def account(self, name: str) -> Account:
        if name not in self._accounts:
            seen = self._closed[name].union(self.plan.sentences_of(name))
            self._accounts[name] = Account(
                name=name,
                column=self.plan.columns.get(name, NEWCOMER),
                lot=draw(self.plan.rules.seed, "annotator", name),
                price=self._prices.get(name, self._price),
                cap=0 if name in self._excluded else self._caps.get(name, math.inf),
                seen=seen,
                tests=int(self.plan.corpus.is_test[list(seen)].sum()),
            )
        return self._accounts[name]

    def can_ask(self, account: Account) -> bool:
        return account.cap >= 1 and account.price <= self.budget + _ROUNDING

    def unseen(self, account: Account) -> Bools:
        unseen = np.ones(len(self.pending), dtype=bool)
        unseen[list(account.seen)] = False
        return unseen

    def tiers(self, sentences: Ints) -> Ints:
        unasked = self.plan.strategy.votes[sentences] + self.pending[sentences] == 0
        return np.where(self.plan.is_pilot[sentences], PILOT, np.where(unasked, UNASKED, ORDINARY))

    def worth(self, sentences: Ints, columns: Ints) -> Floats:
        """The strategy's worth, with pending votes allowed for and tied sentences drawn by lot."""
        plan = self.plan
        worth = plan.strategy.worth(sentences, columns)
        nudge = 1 + _NUDGE * plan.lots[sentences]
        worth *= (nudge * plan.strategy.fading(sentences, self.pending[sentences]))[:, None]
        # A pilot stands for the whole crowd, so chance alone picks its annotators.
        if (pilot := plan.is_pilot[sentences]).any():
            asked = plan.strategy.votes[sentences] + self.pending[sentences]
            worth[pilot] = (nudge / (1 + asked))[pilot, None]
        return worth

    def fading_by_last(self, sentences: Ints) -> Floats:
        """The share of each sentence's worth that its latest pending vote has left."""
        fading, pending = self.plan.strategy.fading, self.pending[sentences]
        return fading(sentences, pending) / fading(sentences, pending - 1)

    def is_test_due(self, account: Account) -> bool:
        """One test item in each stretch of 1 / `test_share` assignments, at a drawn place."""
        rules = self.plan.rules
        if not rules.test_share:
            return False
        place = account.tests + draw(rules.seed, "place", account.name, str(account.tests))
        overdue = (account.asked + 1) * rules.test_share - place
        if overdue > 1 and account.tests >= JUDGE_AFTER:
            # Someone who was judged need not catch up for work that they did without tests.
            return draw(rules.seed, "late", account.name, str(account.asked)) < rules.test_share
        return overdue > 0

    def book_test(self, account: Account, allowed: Bools | None = None) -> Ask | None:
        """Book a test item that the annotator has not seen, if there is one."""
        tests = self.plan.corpus.is_test if allowed is None else self.plan.corpus.is_test & allowed
        unseen = [test for test in np.flatnonzero(tests).tolist() if test not in account.seen]
        if not unseen:
            return None
        drawn = np.argmax(_pair_lots(self.plan.lots[unseen], account.lot))
        return self.book(unseen[drawn], account)

    def book(self, sentence: int, account: Account) -> Ask:
        """Reserve a place on the sentence, one of the annotator's assignments, and its price."""
        ask = Ask(self.plan.corpus[sentence].id, account.name, self._reason(sentence, account))
        self._hold(sentence, account)
        account.cap -= 1
        self.budget -= account.price
        return ask

    def _hold(self, sentence: int, account: Account) -> None:
        self.pending[sentence] += 1
        if sentence not in account.seen:
            account.seen.add(sentence)
            account.tests += int(self.plan.corpus.is_test[sentence])

    def _reason(self, sentence: int, account: Account) -> str:
        plan = self.plan
        if plan.corpus.is_test[sentence]:
            return "test item"
        if plan.is_pilot[sentence]:
            return f"pilot sentence, which gets {counted(plan.rules.max_votes, 'vote')}"
        if not plan.strategy.votes[sentence]:
            return "no vote yet"
        return plan.strategy.reason(sentence, account.column)


class Panel:
    """Several annotators side by side, as the columns of a table of worth."""

    def __init__(self, books: Books, accounts: list[Account]) -> None:
        self.books, self.accounts = books, accounts
        self._columns = np.array([account.column for account in accounts], dtype=np.int64)
        self._lots = np.array([account.lot for account in accounts])
        self.prices = np.ones(len(accounts))
        self.exchange_rate = 0.0
        prices = np.array([account.price for account in accounts])
        if books.plan.strategy.weighs_prices and len(set(prices)) > 1:
            # Volunteers are very cheap rather than free, so that worth per price stays finite.
            self.prices = np.maximum(prices / prices.max(), 1e-6)
            self.exchange_rate = self._usual_worth_per_price()

    def worth(self, sentences: Ints) -> Floats:
        return self.books.worth(sentences, self._columns)

    def drawn_worth(self, sentences: Ints) -> Floats:
        """The worth with a lot for each pair, which settles ties between annotators."""
        lots = _pair_lots(self.books.plan.lots[sentences, None], self._lots)
        return self.worth(sentences) * (1 + 10 * _NUDGE * lots)

    def surplus(self, sentences: Ints, worth: Floats) -> Floats:
        """Worth less what the price would buy on another sentence. A worth of 0 stays lowest."""
        if not self.exchange_rate:
            return worth
        charge = self.exchange_rate * np.outer(~self.books.plan.is_pilot[sentences], self.prices)
        return np.where(worth > 0, worth - charge, -np.inf)

    def _usual_worth_per_price(self) -> float:
        plan = self.books.plan
        sentences = np.flatnonzero((plan.room > 0) & ~plan.is_pilot)
        if not len(sentences):
            return 0.0
        sample = sentences[plan.lots[sentences] < 500 / len(sentences)]
        return float(np.median((self.worth(sample) / self.prices).max(axis=1)))


def positions_by_annotator(corpus: Corpus, pairs: Iterable[Pair]) -> defaultdict[str, set[int]]:
    sentences = defaultdict(set)
    for sentence, annotator in pairs:
        if sentence not in corpus.positions:
            raise InputError(f"no sentence has the id {quoted(sentence)}")
        sentences[annotator].add(corpus.positions[sentence])
    return sentences


def _pair_lots(sentences: Floats, annotators: Floats | float) -> Floats:
    """The late digits of a product of two lots are as good as a new lot."""
    product = 1e6 * (1 + sentences) * (1 + annotators)
    return np.asarray(product - np.floor(product))
