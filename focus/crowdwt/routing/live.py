"""The quick step of a live campaign: one annotator's next sentences."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from focus._util.arrays import Bools, Ints
from focus.crowdwt.routing.plan import Plan
from focus.crowdwt.routing.state import ORDINARY, Account, Ask, Books, Pair, Panel

# How many of the most useful sentences tell who else is better.
_COMPARED_ON = 50


class Router:
    """Hands out assignments from a plan. It is quick to build, so keep the truth elsewhere.

    `pending` pairs are open assignments and votes newer than the plan: they hold a place on their
    sentence. `closed` pairs hold none, and are never offered again. `budget` is the money left
    after all paid and pending work, and `caps` say how many more assignments someone may get.
    Hard sentences wait for the better of those `present`, and easy ones for the cheaper.
    """

    def __init__(
        self,
        plan: Plan,
        *,
        pending: Iterable[Pair] = (),
        closed: Iterable[Pair] = (),
        excluded: Collection[str] = (),
        present: Iterable[str] = (),
        budget: float | None = None,
        price: float = 1.0,
        prices: Mapping[str, float] | None = None,
        caps: Mapping[str, int] | None = None,
    ) -> None:
        self._books = Books(
            plan,
            pending=pending,
            closed=closed,
            excluded=excluded,
            budget=budget,
            price=price,
            prices=prices,
            caps=caps,
        )
        self._present = sorted(set(present))

    def next_for(self, annotator: str, count: int, *, among: Bools | None = None) -> list[Ask]:
        """Book up to `count` assignments, test items included; none if there is no real work.

        `among` says for each sentence whether this annotator can be asked about it.
        """
        books = self._books
        account = books.account(annotator)
        if count < 1 or not books.can_ask(account):
            return []
        work = self._best_sentences(account, count, among).tolist()
        asks: list[Ask] = []
        while work and len(asks) < count and books.can_ask(account):
            test = books.book_test(account, among) if books.is_test_due(account) else None
            asks.append(test or books.book(work.pop(0), account))
        return asks

    def _best_sentences(self, account: Account, count: int, among: Bools | None) -> Ints:
        books, plan = self._books, self._books.plan
        places = np.minimum(plan.room, plan.strategy.most_pending())
        wanted = books.pending < np.where(plan.is_pilot, plan.room, places)
        sentences = np.flatnonzero(wanted & books.unseen(account) & (among is None or among))
        others = [books.account(name) for name in self._present if name != account.name]
        others = [other for other in others if books.can_ask(other)]
        sentences = self._worth_the_price(sentences, account, others)
        worth = Panel(books, [account]).drawn_worth(sentences)[:, 0]
        sentences, worth = sentences[worth > 0], worth[worth > 0]
        tiers = books.tiers(sentences)
        urgent, ordinary = sentences[tiers < ORDINARY], sentences[tiers == ORDINARY]
        urgent = urgent[np.lexsort((-worth[tiers < ORDINARY], tiers[tiers < ORDINARY]))]
        ordinary = ordinary[np.argsort(-worth[tiers == ORDINARY])]
        held = count * self._count_better(ordinary[:_COMPARED_ON], account, others)
        # What is held for better annotators is given up before anyone is left without work.
        ranked: Ints = np.concatenate((urgent, ordinary[held:], ordinary[:held][::-1]))
        return ranked[:count]

    def _worth_the_price(self, sentences: Ints, account: Account, others: list[Account]) -> Ints:
        """Without the sentences on which a cheaper annotator is the better buy."""
        books = self._books
        cheaper = [other for other in others if other.price < account.price]
        if not cheaper or not books.plan.strategy.weighs_prices:
            return sentences
        panel = Panel(books, [account, *cheaper])
        unseen = np.column_stack([books.unseen(member)[sentences] for member in panel.accounts])
        surplus = panel.surplus(sentences, panel.worth(sentences) * unseen)
        kept: Ints = sentences[surplus.argmax(axis=1) == 0]
        return kept

    def _count_better(self, sentences: Ints, account: Account, others: list[Account]) -> int:
        totals = Panel(self._books, [account, *others]).worth(sentences).sum(axis=0)
        return int((totals[1:] > 1.05 * totals[0]).sum())
