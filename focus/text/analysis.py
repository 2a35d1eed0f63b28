"""Questions, targets and answers as words, chunks and dependency triples."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from focus._util.arrays import Bools, Ints
from focus.text.pipelines import blank_pipeline, load_pipeline
from focus.text.tokens import Span, is_punctuation
from focus.text.words import letter_runs, word

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

Triple = tuple[int, str, int]  # dependent, relation, head
_BATCH_SIZE = 128
_SENTENCE_ENDS = frozenset(".;!?")


@dataclass(frozen=True, eq=False, slots=True)
class Text:
    """One analysed text. All but `text` and `tokens` is about its words: no punctuation."""

    text: str
    tokens: list[str]
    positions: list[int]  # each word's place among the tokens
    spans: list[Span]
    forms: list[str]
    plain: list[str]
    lemmas: list[str]
    is_keyword: Bools
    is_number: Bools
    is_negation: Bools
    directions: frozenset[int]
    sentences: Ints
    types: list[str]  # the semantic type, or ""
    # These are empty without a trained pipeline.
    vectors: list[NDArray[np.float32]]
    rarity: list[float]  # from 0 to 1
    chunks: list[range]
    triples: list[Triple]

    def __len__(self) -> int:
        return len(self.forms)

    def letter_runs(self, keep: Bools) -> frozenset[int]:
        return frozenset().union(*(letter_runs(self.forms[i]) for i in np.flatnonzero(keep)))


def analyse(texts: Iterable[str], language: str, pipeline: str | None) -> dict[str, Text]:
    """Parse each distinct text once, in batches."""
    nlp = load_pipeline(pipeline) if pipeline else blank_pipeline(language)
    # Texts of like length share a batch, and the order of the input changes nothing.
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    documents = nlp.pipe(distinct, batch_size=_BATCH_SIZE)
    vectors: dict[int, NDArray[np.float32]] = {}
    return {
        text: _text(text, document, language, vectors)
        for text, document in zip(distinct, documents, strict=True)
    }


def _text(
    text: str, document: "Doc", language: str, vectors: dict[int, NDArray[np.float32]]
) -> Text:
    tokens = [token for token in document if not token.is_space]
    surfaces = [token.text for token in tokens]
    # In a text of punctuation alone, such as "%", the punctuation is what was said.
    positions = [i for i, surface in enumerate(surfaces) if not is_punctuation(surface)]
    positions = positions or list(range(len(tokens)))
    kept = [tokens[i] for i in positions]
    words = [word(surfaces[i], language) for i in positions]
    is_parsed = document.has_annotation("DEP")
    places = {token.i: place for place, token in enumerate(kept)}
    has_vectors = document.vocab.vectors.size > 0
    sentences = np.cumsum([surface in _SENTENCE_ENDS for surface in surfaces], dtype=np.int64)
    return Text(
        text=text,
        tokens=surfaces,
        positions=positions,
        spans=[(token.idx, token.idx + len(token)) for token in kept],
        forms=[each.form for each in words],
        plain=[each.plain for each in words],
        lemmas=[each.lemma for each in words],
        is_keyword=np.array([each.is_keyword for each in words], dtype=bool),
        is_number=np.array([each.is_number for each in words], dtype=bool),
        is_negation=np.array([each.is_negation for each in words], dtype=bool),
        directions=frozenset(each.direction for each in words if each.direction),
        sentences=np.unique(sentences[positions], return_inverse=True)[1],
        types=[
            token.ent_type_ or ("NUMBER" if each.is_number else "")
            for token, each in zip(kept, words, strict=True)
        ],
        vectors=[_unit_vector(token, vectors) for token in kept] if has_vectors else [],
        rarity=[_rarity(token) for token in kept] if has_vectors else [],
        chunks=_chunks(document, places) if is_parsed else [],
        triples=_triples(kept, places) if is_parsed else [],
    )


def _unit_vector(token: "Token", known: dict[int, NDArray[np.float32]]) -> NDArray[np.float32]:
    if token.orth not in known:
        vector = np.asarray(token.vocab.get_vector(token.orth), dtype=np.float32)
        known[token.orth] = vector / (np.linalg.norm(vector) or np.float32(1))
    return known[token.orth]


def _rarity(token: "Token") -> float:
    """spaCy keeps its vectors in order of frequency."""
    table = token.vocab.vectors
    return log(table.key2row.get(token.lower, len(table)) + 2) / log(len(table) + 2)


def _chunks(document: "Doc", places: dict[int, int]) -> list[range]:
    if document.vocab.get_noun_chunks is None:
        return []
    members = (
        [places[i] for i in range(chunk.start, chunk.end) if i in places]
        for chunk in document.noun_chunks
    )
    return [range(chunk[0], chunk[-1] + 1) for chunk in members if chunk]


def _triples(words: list["Token"], places: dict[int, int]) -> list[Triple]:
    return [
        (place, token.dep_, head)
        for place, token in enumerate(words)
        if (head := places.get(token.head.i, place)) != place
    ]
