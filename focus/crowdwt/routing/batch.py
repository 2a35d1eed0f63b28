"""A whole round of assignments at once, for collections that go in batches."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csc_array, csr_array

from focus._util.arrays import Bools, Floats, Ints, offsets
from focus.consensus.choices import JUDGE_AFTER
from focus.crowdwt.routing.state import Account, Ask, Books, Panel

# At most this share of a round goes to annotators who cannot be judged yet, whatever their worth.
_TRIAL_SHARE = 1 / 3
# Without test items a trial is slow to tell, so it pays only for those who could do this much.
_WORK_WORTH_A_TRIAL = 100
_CELLS_AT_ONCE = 2**17

# The tier, minus the worth per price, and the sentence: the smallest is served first.
Entry = tuple[int, float, int]


class Round:
    """Sentences are served in order of worth, each by the best annotator who still has room.

    `offers` names those who are there, each with the sentences that they can be asked about,
    or None for any.
    """

    def __init__(self, books: Books, offers: Mapping[str, Ints | None], count: int) -> None:
        self._books, self._offers, self._count = books, offers, count
        accounts = [account for account in map(books.account, sorted(offers)) if account.cap >= 1]
        for account in accounts:
            account.cap = min(account.cap, books.plan.strategy.most_per_round(count) or math.inf)
        self._panel = Panel(books, accounts)
        self._has_room = np.ones(len(accounts), dtype=bool)
        self._asks: list[Ask] = []
        self._out_of_tests: set[str] = set()
        # One who can take any sentence is listed with those that they cannot take.
        self._takes_any = np.array([offers[account.name] is None for account in accounts])
        self._listed = _by_sentence([self._list(account) for account in accounts], books)

    def fill(self) -> list[Ask]:
        # With no real work to hand out, nobody needs to be judged.
        if not self._panel.accounts or next(self._entries(), None) is None:
            return []
        self._try_newcomers()
        queue = list(self._entries())
        heapq.heapify(queue)
        while queue and len(self._asks) < self._count and self._has_room.any():
            if entry := self._serve(heapq.heappop(queue)[2]):
                heapq.heappush(queue, entry)
        return self._asks

    def _list(self, account: Account) -> Ints:
        offer, seen = self._offers[account.name], np.array(list(account.seen), dtype=np.int64)
        return seen if offer is None else np.setdiff1d(offer, seen)

    def _offered(self, account: Account) -> Bools | None:
        if (offer := self._offers[account.name]) is None:
            return None
        return np.bincount(offer, minlength=len(self._books.pending)) > 0

    def _entries(self) -> Iterator[Entry]:
        books = self._books
        wanted = np.flatnonzero(books.pending < books.plan.room)
        step = max(_CELLS_AT_ONCE // len(self._takes_any), 1)
        for start in range(0, len(wanted), step):
            sentences = wanted[start : start + step]
            allowed = (self._listed[sentences].toarray() != self._takes_any) & self._has_room
            _, value = self._choose(sentences, self._panel.worth(sentences) * allowed)
            sentences, value = sentences[value > 0], value[value > 0]
            columns = (books.tiers(sentences), -value, sentences)
            yield from zip(*(column.tolist() for column in columns), strict=True)

    def _choose(self, sentences: Ints, worth: Floats) -> tuple[Ints, Floats]:
        """For each sentence the best annotator, and their worth per price: 0 for nobody."""
        best = self._panel.surplus(sentences, worth).argmax(axis=1)
        return best, worth[np.arange(len(best)), best] / self._panel.prices[best]

    def _serve(self, sentence: int) -> Entry | None:
        """Book one vote on the sentence, and say where it stands in the queue after that."""
        books, row = self._books, np.array([sentence])
        if books.pending[sentence] >= books.plan.room[sentence]:
            return None
        allowed = self._takes_any.copy()
        start, stop = self._listed.indptr[sentence : sentence + 2]
        allowed[self._listed.indices[start:stop]] ^= True
        worth = self._panel.drawn_worth(row) * (allowed & self._has_room)
        if (column := self._book_best(row, worth)) is None:
            return None
        worth[0, column] = 0
        if not worth.any():
            return None
        value = self._choose(row, worth)[1] * books.fading_by_last(row)
        return int(books.tiers(row)[0]), -float(value[0]), sentence

    def _book_best(self, row: Ints, worth: Floats) -> int | None:
        """The column of whoever was booked, after any test item that was due for them."""
        books, sentence = self._books, int(row[0])
        while worth.any() and len(self._asks) < self._count:
            column = int(self._choose(row, worth)[0][0])
            account = self._panel.accounts[column]
            if sentence not in account.seen:
                untested = books.plan.rules.test_share and not account.tests
                if untested or books.is_test_due(account):
                    self._book_test(account)
                if self._can_ask(account):
                    self._asks.append(books.book(sentence, account))
                    return column
                self._has_room[column] = False
            worth[0, column] = 0
        return None

    def _can_ask(self, account: Account) -> bool:
        return len(self._asks) < self._count and self._books.can_ask(account)

    def _book_test(self, account: Account) -> bool:
        if account.name in self._out_of_tests or not self._can_ask(account):
            return False
        if test := self._books.book_test(account, self._offered(account)):
            self._asks.append(test)
        else:
            self._out_of_tests.add(account.name)
        return test is not None

    def _try_newcomers(self) -> None:
        """In turns, a test item and a sentence for each who has had too few to be judged."""
        plan = self._books.plan
        by_tests = bool(plan.rules.test_share and plan.corpus.is_test.any())
        waiting = sorted(self._panel.accounts, key=lambda account: (account.asked, account.lot))
        if not by_tests:
            least = min(_WORK_WORTH_A_TRIAL, len(plan.corpus) // 2)
            offers = ((account, self._offers[account.name]) for account in waiting)
            waiting = [account for account, offer in offers if offer is None or len(offer) >= least]
        while waiting:
            turn, waiting = waiting, []
            for account in turn:
                if len(self._asks) >= _TRIAL_SHARE * self._count:
                    return
                if (account.tests if by_tests else account.asked) >= JUDGE_AFTER:
                    continue
                if self._book_test(account) if by_tests else self._book_trial(account):
                    waiting.append(account)
                    if by_tests and account.asked - account.tests < account.tests:
                        self._book_trial(account)

    def _book_trial(self, account: Account) -> bool:
        """Book the sentence on which this annotator is worth most."""
        books, offered = self._books, self._offered(account)
        wanted = (books.pending < books.plan.room) & books.unseen(account)
        sentences = np.flatnonzero(wanted if offered is None else wanted & offered)
        worth = Panel(books, [account]).drawn_worth(sentences)[:, 0]
        if not (worth.any() and self._can_ask(account)):
            return False
        tiers = np.where(worth > 0, books.tiers(sentences), np.inf)
        best = np.argmax(worth * (tiers == tiers.min()))
        self._asks.append(books.book(int(sentences[best]), account))
        return True


def _by_sentence(lists: Sequence[Ints], books: Books) -> csr_array:
    """Each annotator's list of sentences, as a matrix of sentences by annotators."""
    sentences = np.concatenate([np.zeros(0, dtype=np.int64), *lists])
    entries = (np.ones(len(sentences), dtype=bool), sentences, offsets(list(map(len, lists))))
    return csc_array(entries, shape=(len(books.pending), len(lists))).tocsr()
