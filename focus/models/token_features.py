"""What a token looks like and where it stands, as categories that a model can count."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from focus._util.arrays import Ints
from focus.data.corpus import Corpus
from focus.text.pipelines import load_pipeline

if TYPE_CHECKING:
    from spacy.tokens import Doc

# Words that begin alike count as one when looked for in the question. This needs no dictionary.
_STEM_LENGTH = 5
_POSITION_BINS = 5
_SIMILARITY_BINS = 5


@dataclass(frozen=True, eq=False)
class TokenFeatures:
    """Categories as numbers from 0. They mean nothing outside the corpus that they came from."""

    token_starts: Ints
    columns: dict[str, Ints]  # per token
    document: Ints  # per sentence: its group, or itself where it has none
    form: Ints  # per sentence: the question form

    @cached_property
    def sentence(self) -> Ints:
        """Per token: the index of its sentence."""
        return np.repeat(np.arange(len(self.document)), np.diff(self.token_starts))

    @cached_property
    def within_sentence(self) -> dict[str, Ints]:
        """The columns again, with no category shared between two sentences."""
        return {name: _crossed(self.sentence, column) for name, column in self.columns.items()}


def token_features(corpus: Corpus, *, pipeline: str | None = None) -> TokenFeatures:
    """Features from the tokens and the question; with a spaCy pipeline, from their syntax too."""
    starts = corpus.token_starts
    lengths = np.diff(starts)
    form = _numbered(sentence.form for sentence in corpus)
    document = _numbered((s.group is None, s.id if s.group is None else s.group) for s in corpus)
    form_per_token = np.repeat(form, lengths)
    columns = _surface_columns(corpus, form_per_token)
    if pipeline is not None:
        columns |= _syntax_columns(corpus, pipeline, form_per_token)
    return TokenFeatures(starts, columns, document, form)


def _surface_columns(corpus: Corpus, form: Ints) -> dict[str, Ints]:
    starts = corpus.token_starts
    tokens = [token for sentence in corpus for token in sentence.tokens]
    spelling, distinct = pd.factorize(np.array(tokens, dtype=object))
    spellings = distinct.tolist()
    word = _numbered(token.casefold() for token in spellings)[spelling]
    suffix = _numbered(token.casefold()[-3:] for token in spellings)[spelling]
    shape = _numbered(map(_shape, spellings))[spelling]
    given = _given(corpus, spellings, spelling)
    length = np.repeat(np.diff(starts), np.diff(starts))
    position = np.arange(len(tokens)) - np.repeat(starts[:-1], np.diff(starts))
    place = position * _POSITION_BINS // length
    before, after = _shifted(word, starts, -1), _shifted(word, starts, 1)
    return {
        "word": word,
        "suffix": suffix,
        "shape": _crossed(shape, np.minimum(position, 1)),
        "shapes around": _around(shape, starts),
        "word before": before,
        "word after": after,
        "second word before": _shifted(word, starts, -2),
        "second word after": _shifted(word, starts, 2),
        "pair before": _crossed(before, word),
        "pair after": _crossed(word, after),
        "place": _crossed(place, np.minimum(length // 8, 4)),
        "given around": _around(given, starts),
        "form and shape": _crossed(form, shape, given),
    }


def _syntax_columns(corpus: Corpus, pipeline: str, form: Ints) -> dict[str, Ints]:
    from spacy.tokens import Doc

    nlp = load_pipeline(pipeline)
    texts = sorted({sentence.question or "" for sentence in corpus})
    questions = dict(zip(texts, nlp.pipe(texts), strict=True))
    # In order of id, since the pipeline's batches could otherwise depend on the order of rows.
    ordered = sorted(corpus, key=lambda sentence: sentence.id)
    parsed = nlp.pipe(Doc(nlp.vocab, words=[t or "_" for t in s.tokens]) for s in ordered)
    by_id = {
        sentence.id: list(_syntax(answer, questions[sentence.question or ""]))
        for sentence, answer in zip(ordered, parsed, strict=True)
    }
    rows = [row for sentence in corpus for row in by_id[sentence.id]]
    lemma, tag, role, head, entity, given, similarity = map(_numbered, zip(*rows, strict=True))
    return {
        "lemma": lemma,
        "tags around": _around(tag, corpus.token_starts),
        "form and tag": _crossed(form, tag),
        "form and role": _crossed(form, role),
        "form and entity": _crossed(form, entity),
        "head": _crossed(role, head),
        "given phrase": given,
        "similarity": _crossed(similarity, tag),
    }


def _syntax(answer: "Doc", question: "Doc") -> Iterator[tuple[Hashable, ...]]:
    asked = {token.lemma_.casefold() for token in question}
    given = [token.lemma_.casefold() in asked for token in answer]
    vectors = [token.vector / token.vector_norm for token in question if token.vector_norm]
    asked_vectors = np.array(vectors)
    for token in answer:
        comparable = vectors and token.vector_norm
        nearest = (asked_vectors @ token.vector).max() / token.vector_norm if comparable else 0
        yield (
            token.lemma_.casefold(),
            token.tag_ or token.pos_,
            token.dep_,
            token.head.dep_,
            token.ent_type_,
            (given[token.i], given[token.head.i], given[token.head.head.i]),
            round(float(nearest) * _SIMILARITY_BINS),
        )


def _given(corpus: Corpus, spellings: list[str], spelling: Ints) -> Ints:
    """For each token, whether the question has it."""
    stems: dict[str, int] = {}
    stem = [stems.setdefault(token.casefold()[:_STEM_LENGTH], len(stems)) for token in spellings]
    questions = [sentence.question or "" for sentence in corpus]
    asked = [
        number * len(stems) + stems[word[:_STEM_LENGTH]]
        for number, question in enumerate(dict.fromkeys(questions))
        for word in re.findall(r"\w+", question.casefold())
        if word[:_STEM_LENGTH] in stems
    ]
    question_per_token = np.repeat(_numbered(questions), np.diff(corpus.token_starts))
    pairs = pd.Index(question_per_token * len(stems) + np.array(stem, dtype=np.int64)[spelling])
    return np.asarray(pairs.isin(asked), dtype=np.int64)


def _shape(token: str) -> str:
    """'Xx' for 'Köln', 'd.d' for '3.14'."""
    kinds = "".join(
        "X"
        if letter.isupper()
        else "x"
        if letter.isalpha()
        else "d"
        if letter.isdigit()
        else letter
        for letter in token
    )
    return re.sub(r"(.)\1+", r"\1", kinds)


def _numbered(values: Iterable[Hashable]) -> Ints:
    """Each value's number, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64)


def _crossed(first: Ints, *others: Ints) -> Ints:
    """One category for each combination that occurs."""
    for other in others:
        first = pd.factorize(first * (other.max(initial=0) + 1) + other)[0].astype(np.int64)
    return first


def _shifted(column: Ints, starts: Ints, step: int) -> Ints:
    """The category of the token `step` places on, with one of its own beyond the sentence."""
    lengths = np.diff(starts)
    index = np.arange(len(column)) + step
    inside = (index >= np.repeat(starts[:-1], lengths)) & (index < np.repeat(starts[1:], lengths))
    return np.where(inside, np.roll(column, -step) + 1, 0)


def _around(column: Ints, starts: Ints) -> Ints:
    return _crossed(_shifted(column, starts, -1), column, _shifted(column, starts, 1))
