"""Each sentence and its question as spaCy documents, and the words that the question turns on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from focus._util.arrays import Bools, Floats
from focus._util.errors import InputError, located, quoted
from focus.data.corpus import Corpus
from focus.data.sentence import Sentence
from focus.models.model_file import pipeline_language
from focus.text.lemmas import lemma, stop_words
from focus.text.pipelines import blank_pipeline, load_pipeline
from focus.text.tokens import is_punctuation

if TYPE_CHECKING:
    from spacy.tokens import Doc

_QUESTION_WORD = re.compile(
    r"wh(?:o|om|ose|at|ich|en|ere|y)|how|we(?:r|n|m|ssen|shalb|lche?[mnrs]?)|was|wann|warum"
    r"|wie(?:so|viel\w*)?|wo(?:r?(?:an|auf|aus|in|um|über)|durch|für|mit|von|her|hin|zu|bei|nach)?"
)
_BATCH_SIZE = 128
_MAX_QUESTION_CHARACTERS = 20_000


@dataclass(frozen=True, eq=False)
class Words:
    """Without a trained pipeline there are no tags or vectors, and a token is its own head."""

    document: "Doc"
    forms: list[str]
    lemmas: list[str]
    is_punctuation: Bools
    is_keyword: Bools
    vectors: Floats

    @classmethod
    def of(cls, document: "Doc", language: str) -> "Words":
        forms = [token.lower_ for token in document]
        punctuation = np.array([is_punctuation(form) for form in forms])
        stops = stop_words(language)
        vectors = np.array([token.vector for token in document], dtype=float)
        return cls(
            document=document,
            forms=forms,
            lemmas=[(token.lemma_ or lemma(token.text, language)).lower() for token in document],
            is_punctuation=punctuation,
            is_keyword=np.array([form not in stops for form in forms]) & ~punctuation,
            vectors=vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9),
        )


@dataclass(frozen=True, eq=False)
class Question:
    words: Words
    asking: int  # the question word, or else the first word
    topic: int  # the keyword after it, as in "which *city*"
    verbs: list[int]

    @classmethod
    def of(cls, words: Words, language: str) -> "Question":
        forms = words.forms
        found = [
            i
            for i, form in enumerate(forms)
            if _QUESTION_WORD.fullmatch(form) and (form != "was" or language != "en")
        ]
        # What is asked comes after the sentences that set the scene.
        stops = [i for i, form in enumerate(forms[: max(found, default=0)]) if form == "."]
        asking = next((i for i in found if i >= max(stops, default=0)), 0)
        keywords = np.flatnonzero(words.is_keyword).tolist()
        verbs = [token.i for token in words.document if token.pos_ == "VERB"]
        topic = next((i for i in keywords if i > asking and i not in verbs), asking)
        return cls(words, asking, topic, verbs or keywords[-1:] or [asking])


def parse(corpus: Corpus, pipeline: str | None) -> Iterator[tuple[int, Words, Question]]:
    """Each sentence's place, words and question, in an order that the input's does not change."""
    from spacy.tokens import Doc

    by_language = defaultdict(list)
    for sentence in sorted(corpus, key=lambda sentence: (len(sentence.tokens), sentence.id)):
        with located(f"sentence {quoted(sentence.id)}"):
            _check(sentence)
            by_language[pipeline_language(pipeline, sentence.language)].append(sentence)
    for language, sentences in by_language.items():
        nlp = load_pipeline(pipeline) if pipeline else blank_pipeline(language)
        texts = sorted(set(map(_question, sentences)))
        questions = {
            text: Question.of(Words.of(document, language), language)
            for text, document in zip(texts, nlp.pipe(texts, batch_size=_BATCH_SIZE), strict=True)
        }
        unparsed = (Doc(nlp.vocab, words=[t or "_" for t in s.tokens]) for s in sentences)
        documents = nlp.pipe(unparsed, batch_size=_BATCH_SIZE)
        for sentence, document in zip(sentences, documents, strict=True):
            words = Words.of(document, language)
            yield corpus.positions[sentence.id], words, questions[_question(sentence)]


def _question(sentence: Sentence) -> str:
    return " ".join((sentence.question or "").split()) or "?"


def _check(sentence: Sentence) -> None:
    if len(sentence.question or "") > _MAX_QUESTION_CHARACTERS:
        raise InputError(f"its question has more than {_MAX_QUESTION_CHARACTERS:,} characters")
