"""Focus finds its way back to answers and targets, by their ids."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from assessment.cases import Case
from focus._util.arrays import Bools
from focus._util.errors import InputError, counted, listed, quoted, warn
from focus.data.corpus import Corpus
from focus.data.sentence import Sentence
from focus.text.alignment import move_marks
from focus.text.analysis import Text
from focus.text.tokens import composed


def with_focus(cases: Sequence[Case], corpus: Corpus, *, source: str = "focus") -> list[Case]:
    """The cases with the focus and costs of a consensus, of the tagger's output or of gold."""
    sentences = {sentence.id: sentence for sentence in corpus}
    is_gold = not corpus.has_results
    _check_source(cases, corpus, is_gold)

    @cache
    def focus(name: str, text: Text) -> Bools | None:
        return _on_words(sentences[name], text, is_gold) if name in sentences else None

    def marked(case: Case) -> Case:
        if case.is_empty:
            return case
        targets = []
        for target in case.targets:
            marks = focus(target.id, target.text)
            has_some = marks is not None and marks.any()
            targets.append(replace(target, focus=marks) if has_some else target)
        answer = replace(case.answer, focus=focus(case.answer.id, case.answer.text))
        cost = sentences[answer.id].cost if answer.id in sentences else None
        return replace(case, answer=answer, targets=targets, cost=cost)

    result = [marked(case) for case in cases]
    _report_gaps(result, source)
    return result


def gold_of(corpus: Corpus) -> Corpus:
    """The sentences that have gold, without a consensus that would take its place."""
    return Corpus(
        Sentence(id=sentence.id, tokens=sentence.tokens, gold=sentence.gold)
        for sentence in corpus
        if sentence.gold is not None
    )


def _check_source(cases: Sequence[Case], corpus: Corpus, is_gold: bool) -> None:
    if is_gold and not corpus.has_gold.any():
        raise InputError(
            "the focus file has neither focus nor gold; "
            "make it with `focuscrowd consensus` or `focuscrowd tagger predict`"
        )
    if is_gold and any(sentence.marks for sentence in corpus):
        warn("the focus file has marks but no consensus, so its gold is used")
    ids = [case.answer.id for case in cases if not case.is_empty]
    if ids and not any(name in corpus.positions for name in ids):
        raise InputError(
            f"the focus file has none of the answers: their ids are {listed(ids, most=3)}, "
            f"and its ids are {listed(corpus.positions, most=3)}"
        )


def _on_words(sentence: Sentence, text: Text, is_gold: bool) -> Bools | None:
    gold = None if sentence.gold is None else sentence.per_token(sentence.gold)
    marks = gold if is_gold else sentence.focus
    if marks is None:
        return None
    moved = move_marks(marks, list(map(composed, sentence.tokens)), text.tokens)
    if moved is None:
        raise InputError(
            f"the focus of {quoted(sentence.id)} does not fit its text: the marked tokens are "
            f"{quoted(' '.join(sentence.tokens))}, but the text is {quoted(text.text)}"
        )
    return np.array(moved, dtype=bool)[text.positions]


def _report_gaps(cases: Sequence[Case], source: str) -> None:
    unusable = [case for case in cases if not case.has_focus and not case.is_empty]
    if unmarked := [case.answer.id for case in unusable if case.answer.focus is None]:
        warn(
            f"no {source} for {counted(len(unmarked), 'answer')}, left to Given: {listed(unmarked)}"
        )
    if stranded := [case for case in unusable if case.answer.focus is not None]:
        targets = dict.fromkeys(target.id for case in stranded for target in case.targets)
        warn(
            f"no {source} in the target of {counted(len(stranded), 'answer')}, left to Given: "
            f"{listed(targets)}"
        )
