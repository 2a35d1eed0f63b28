"""A token beside its question, as measures and as named categories.

Saved taggers hold weights for these, so a change needs a new format version.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from focus._util.arrays import Bools, Floats, Ints
from focus.tagger.parsing import Question, Words
from focus.tagger.tree import FAR, Tree

Columns = dict[str, list[str]]

_SAME = 0.8
_CLAUSE_BREAKS = frozenset(",:;()–")


@dataclass(frozen=True, eq=False)
class _Pair:
    """A sentence, and how each of its tokens stands to the question."""

    words: Words
    question: Question
    spelling: Floats  # a column for each of the question's tokens
    given: Bools
    given_keyword: Bools
    tree: Tree
    phrase: Ints  # the head of the largest phrase around it that has no verb and nothing given


def describe(words: Words, question: Question, form: str) -> tuple[Floats, Columns]:
    """For each token a row of measures, and a category in each column."""
    asked = question.words
    spelling = np.maximum(
        cdist(words.forms, asked.forms, scorer=Indel.normalized_similarity),
        cdist(words.lemmas, asked.lemmas, scorer=Indel.normalized_similarity),
    )
    given = (spelling.max(axis=1) >= _SAME) & ~words.is_punctuation
    tree = Tree([token.head.i for token in words.document])
    phrase = tree.top((tree.below(given & words.is_keyword) == 0) & ~_is_verb(words))
    pair = _Pair(words, question, spelling, given, given & words.is_keyword, tree, phrase)
    measures = [*_likeness(pair), *_in_line(pair), *_in_tree(pair), *_of_sentence(pair)]
    table = np.array(measures, dtype=float).T
    # What the pipeline's own encoder made of each token in its context; nothing without one.
    encoded = np.reshape(words.document.tensor, (len(table), -1))
    squashed = np.sign(table) * np.log1p(np.abs(table))
    return np.hstack([squashed, encoded]), _categories(pair, form) | _givenness(pair)


def _likeness(pair: _Pair) -> list[ArrayLike]:
    """To the question and its parts: of the token, its two neighbours and its head."""
    words, question, spelling = pair.words, pair.question, pair.spelling
    vectors = words.vectors @ question.words.vectors.T
    keywords = [form for form in question.words.forms if len(form) > 3]
    own = np.array(
        [
            spelling.max(axis=1),
            spelling[:, question.topic],
            spelling[:, question.verbs].max(axis=1),
            vectors[:, question.words.is_keyword].max(axis=1, initial=0),
            vectors[:, question.topic],
            vectors[:, question.verbs].max(axis=1),
            [len(f) > 3 and any(f in k or k in f for k in keywords) for f in words.forms],
            pair.given,
            pair.given_keyword,
            words.is_keyword,
            words.is_punctuation,
            [token.is_title for token in words.document],
            [token.like_num for token in words.document],
            [bool(token.ent_type) for token in words.document],
        ]
    )
    padded = np.pad(own, ((0, 0), (1, 1)))
    return [*own, *padded[:, :-2], *padded[:, 2:], *own[:, pair.tree.heads]]


def _in_line(pair: _Pair) -> list[ArrayLike]:
    """Where the token stands, and how far it is from the question's words."""
    words, given = pair.words, pair.given_keyword
    size = len(given)
    place = np.arange(size)
    breaks = np.array([form in _CLAUSE_BREAKS for form in words.forms])
    clause = np.cumsum(breaks)
    given_in_clause = np.bincount(clause, given)[clause]
    decay = np.exp(-np.abs(np.arange(-FAR, FAR + 1)) / 5)
    near = np.convolve(given, decay)[FAR:-FAR] - given
    measures: list[ArrayLike] = [
        *(place, size - place, place / size, near, near / (near.max() + 1e-6)),
        np.cumsum(given) / max(given.sum(), 1),
        given_in_clause / max(given.sum(), 1),
        given_in_clause / np.maximum(np.bincount(clause, words.is_keyword)[clause], 1),
        np.bincount(clause)[clause],
        [len(form) for form in words.forms],
    ]
    for landmarks in (pair.given, breaks, _is_verb(words), *_anchors(pair)):
        measures += [_since(landmarks), _since(landmarks[::-1])[::-1]]
    return measures


def _in_tree(pair: _Pair) -> list[ArrayLike]:
    tree, phrase, document = pair.tree, pair.phrase, pair.words.document
    every = np.ones(len(phrase), dtype=bool)
    size, given = tree.below(every), tree.below(pair.given_keyword)
    share = given / np.maximum(tree.below(pair.words.is_keyword), 1)
    measures: list[ArrayLike] = [tree.above(every), tree.heads - np.arange(len(phrase))]
    for values in (size, given, share):
        measures += [values, values[tree.heads]]
    for anchors in _anchors(pair):
        distance = tree.distance(anchors)
        measures += [distance, distance[phrase], tree.above(anchors), anchors[tree.heads[phrase]]]
    return [
        *measures,
        size[phrase],
        tree.below(np.array([token.like_num for token in document]))[phrase],
        tree.below(np.array([bool(token.ent_type) for token in document]))[phrase],
    ]


def _of_sentence(pair: _Pair) -> list[ArrayLike]:
    keywords, asked = pair.words.is_keyword, pair.question.words
    found = (pair.spelling.max(axis=0) >= _SAME) & asked.is_keyword
    values = (
        len(keywords),
        (keywords & ~pair.given).sum(),
        pair.given_keyword.sum() / max(keywords.sum(), 1),
        found.sum() / max(asked.is_keyword.sum(), 1),
        len(asked.forms),
        pair.question.topic - pair.question.asking,
    )
    return [np.full(len(keywords), value) for value in values]


def _categories(pair: _Pair, form: str) -> Columns:
    words, question, tokens = pair.words, pair.question, list(pair.words.document)
    asked, at = question.words, question.asking
    tops = [tokens[i] for i in pair.phrase]
    tags = [token.tag_ or token.shape_ for token in tokens]
    given = ["given" if each else "new" for each in pair.given]
    crossed = {
        "class": [t.pos_ or str(k) for t, k in zip(tokens, words.is_keyword, strict=True)],
        "entity": [token.ent_type_ for token in tokens],
        "shape": [token.shape_ for token in tokens],
        "role": [token.dep_ for token in tokens],
        "phrase role": [top.dep_ for top in tops],
        "phrase word": [top.lower_ for top in tops],
    }
    asking = {
        "form": form,
        "opening": " ".join(asked.forms[at : at + 2]),
        "topic": asked.lemmas[question.topic],
    }
    columns = crossed | {
        "word": words.forms,
        "ending": [word[-3:] for word in words.forms],
        "word before": ["", *words.forms[:-1]],
        "word after": [*words.forms[1:], ""],
        "tag": tags,
        "tag before": ["", *tags[:-1]],
        "tag after": [*tags[1:], ""],
        "head": [f"{token.head.pos_} {token.head.dep_}" for token in tokens],
        "phrase head": [words.lemmas[top.head.i] for top in tops],
        "asked role": [f"{asked.document[at].dep_} {top.dep_}" for top in tops],
        "given around": list(
            map(" ".join, zip(["", *given[:-1]], given, [*given[1:], ""], strict=True))
        ),
        "verb": [asked.lemmas[question.verbs[0]]] * len(tokens),
    }
    for part, value in asking.items():
        columns[part] = [value] * len(tokens)
        for name, column in crossed.items():
            pairs = zip(column, given, strict=True)
            columns[f"{part} and {name}"] = [f"{value} {own} {status}" for own, status in pairs]
    return columns


def _givenness(pair: _Pair) -> Columns:
    """A given word can still be in focus: it depends on the word, and on its part in each text."""
    tokens, asked = list(pair.words.document), pair.question.words.document
    nearest = [asked[int(i)] for i in pair.spelling.argmax(axis=1)]
    sources = [source if given else None for source, given in zip(nearest, pair.given, strict=True)]
    return {
        "given word": [f"{t.lower_} {pair.given[t.i]}" for t in tokens],
        "given role": [f"{t.tag_} {t.dep_} {pair.given[t.i]}" for t in tokens],
        "given head": [f"{t.dep_} {t.head.pos_} {pair.given[t.head.i]}" for t in tokens],
        "head word": [f"{t.dep_} {t.head.lower_}" for t in tokens],
        "from start": [f"{t.tag_} {min(t.i, 3)}" for t in tokens],
        "from end": [f"{t.tag_} {min(len(tokens) - t.i, 3)}" for t in tokens],
        "role in question": ["" if s is None else f"{s.dep_} {s.pos_}" for s in sources],
        "place in question": ["" if s is None else str(min(len(asked) - s.i, 4)) for s in sources],
    }


def _anchors(pair: _Pair) -> tuple[Bools, Bools, Bools]:
    """The tokens that repeat a keyword of the question, its topic, and its verb."""
    question = pair.question
    topic = pair.spelling[:, question.topic] >= _SAME
    return pair.given_keyword, topic, pair.spelling[:, question.verbs].max(axis=1) >= _SAME


def _is_verb(words: Words) -> Bools:
    return np.array([token.pos_ in ("VERB", "AUX") for token in words.document])


def _since(landmarks: Bools) -> Ints:
    """How many tokens back the last landmark is."""
    place = np.arange(len(landmarks))
    last = np.maximum.accumulate(np.where(landmarks, place, -FAR))
    since: Ints = np.minimum(place - np.concatenate(([-FAR], last[:-1])), FAR)
    return since
