"""What there is to say about each sentence of a project: its consensus, and whom to ask next."""

from dataclasses import dataclass
from dataclasses import replace as replace_field

import numpy as np
from msgspec.structs import replace

from focus._util.errors import InputError, counted, listed, warn
from focus.consensus.gate import Gate, apply_gate
from focus.crowdwt.routing.batch import BatchAssigner
from focus.crowdwt.routing.plan import make_plan
from focus.crowdwt.routing.rules import Rules
from focus.crowdwt.routing.state import AssignmentState, Pair
from focus.data.corpus import Corpus
from focus.data.sentence import NOT_ANSWERED, Marks, Sentence
from focus.text.alignment import letters, move_marks

SOMEONE_NEW = "(someone new)"
AN_EXPERT = "(an expert)"


@dataclass(frozen=True, kw_only=True)
class Verdict:
    marks: Marks | None  # None without votes
    cost: float | None
    votes: int
    ask_next: str | None  # None once the sentence is settled


def find_verdicts(
    project: Corpus, consensus: Corpus, *, seen: set[Pair], rules: Rules, gate: Gate
) -> dict[str, Verdict]:
    """By id, for the project's sentences that `consensus` has. `seen` are never asked again."""
    decided = _same_sentences(project, consensus)
    current = Corpus(_with_gold(sentence, decided.get(sentence.id)) for sentence in project)
    ask_next = _whom_to_ask(current, seen, rules, gate)
    verdicts = {}
    for sentence in project:
        if source := decided.get(sentence.id):
            result = source.result
            verdicts[sentence.id] = Verdict(
                marks=_moved(
                    NOT_ANSWERED if result.not_answered else source.focus, source, sentence
                ),
                cost=result.cost,
                votes=len(source.marks) if result.votes is None else result.votes,
                ask_next=ask_next.get(sentence.id),
            )
    return verdicts


def _same_sentences(project: Corpus, consensus: Corpus) -> dict[str, Sentence]:
    spellings = {sentence.id: letters(sentence.tokens) for sentence in project}
    same = {s.id: s for s in consensus if spellings.get(s.id) == letters(s.tokens)}
    if not same:
        raise InputError(
            "no sentence in the file has the id and the text of one in the project; "
            "make the file from `focuscrowd studio pull` of this project"
        )
    if strangers := [sentence.id for sentence in consensus if sentence.id not in same]:
        warn(
            f"left out {counted(len(strangers), 'sentence')} whose id and text "
            f"the project does not have: {listed(strangers)}"
        )
    if missing := len(project) - len(same):
        warn(f"the file lacks {counted(missing, 'sentence')} of the project: left as they are")
    return same


def _with_gold(sentence: Sentence, source: Sentence | None) -> Sentence:
    """Today's votes, with what only the file knows."""
    if source is None:
        return sentence
    return replace(
        sentence,
        marks={name: row for name, row in sentence.marks.items() if name not in source.experts},
        gold=_moved(source.gold, source, sentence),
        adjudicated=_moved(source.adjudicated, source, sentence),
        test=source.test,
        pilot=source.pilot,
    )


def _moved(marks: Marks | None, source: Sentence, target: Sentence) -> Marks | None:
    if marks is None or marks == NOT_ANSWERED:
        return marks
    return move_marks(marks, source.tokens, target.tokens)


def _whom_to_ask(corpus: Corpus, seen: set[Pair], rules: Rules, gate: Gate) -> dict[str, str]:
    """For each unsettled sentence, the best of those who work in the project and lack it."""
    plan = make_plan(apply_gate(corpus, gate).corpus, replace_field(rules, test_share=0))
    # A column has room for one name.
    state = AssignmentState(
        replace_field(plan, votes_left=np.minimum(plan.votes_left, 1)), closed=seen
    )
    asks = BatchAssigner(state, dict.fromkeys(plan.columns), len(corpus)).fill()
    nobody_left = {"open": SOMEONE_NEW, "expert": AN_EXPERT}
    whom = {
        id: nobody_left[status] for id, status in plan.status().items() if status in nobody_left
    }
    return whom | {ask.sentence: ask.annotator for ask in asks}
