"""Learners' answers, and the sentences that annotators mark in them."""

from collections.abc import Iterable
from typing import Any

import msgspec

from focus._util.errors import InputError, counted, listed, located, quoted, warn
from focus.data.corpus import Corpus
from focus.data.sentence import Sentence
from focus.text.tokens import tokenize


class Answer(msgspec.Struct, kw_only=True, frozen=True):
    """One learner's answer, with the fields of a line of the answers file.

    Args:
        id: A name that no other answer has.
        question_id: The same for all answers to one question.
        question: The question as it was asked.
        targets: The model answers.
        answer: What the learner wrote.
        language: A code such as "de" or "en".
        correct: The grade, if the answer has one.
        question_form: "who", "when", "yes_no" and so on. By default it is told from the question.
        reading: The text that the question is about.
        extra: Every other key of the line, carried through untouched.
    """

    id: str
    question_id: str
    question: str
    targets: list[str]
    answer: str
    language: str | None = None
    correct: bool | None = None
    question_form: str | None = None
    reading: str | None = None
    extra: dict[str, Any] = {}

    @property
    def target_ids(self) -> list[str]:
        """The ids of the targets' sentences, by which their focus finds its way back."""
        return [f"{self.question_id}/target{k}" for k in range(1, len(self.targets) + 1)]


def answer_sentences(answers: Iterable[Answer]) -> Corpus:
    """A sentence for each answer, and one for each target before its question's first answer."""
    sentences: list[Sentence] = []
    targets: dict[str, str] = {}
    empty: list[str] = []
    for answer in answers:
        texts = []
        for target_id, target in zip(answer.target_ids, answer.targets, strict=True):
            if target_id not in targets:
                targets[target_id] = target
                texts.append((target_id, target))
            elif targets[target_id] != target:
                raise InputError(
                    f"answer {quoted(answer.id)} gives question {quoted(answer.question_id)} "
                    "other targets than an earlier answer does"
                )
        for sentence_id, text in [*texts, (answer.id, answer.answer)]:
            if text.strip():
                sentences.append(_sentence(sentence_id, text, answer))
            else:
                empty.append(sentence_id)
    if empty:
        warn(f"left out {counted(len(empty), 'empty answer')}: {listed(empty)}")
    return Corpus(sentences)


def _sentence(sentence_id: str, text: str, answer: Answer) -> Sentence:
    with located(f"answer {quoted(answer.id)}"):
        return Sentence(
            id=sentence_id,
            language=answer.language,
            question=answer.question,
            question_form=answer.question_form,
            reading=answer.reading,
            text=text,
            tokens=tokenize(text, answer.language),
            group=answer.question_id,
        )
