import numpy as np
import pandas as pd

from focus import Corpus, Sentence
from focus.demo.bundled import read_bundled
from focus.models.token_features import token_features
from focus.text.givenness import given_tokens


def corpus_of(*texts, question="Wo wohnen die Kinder?"):
    return Corpus(
        Sentence(id=str(number), question=question, tokens=text.split())
        for number, text in enumerate(texts)
    )


def test_words_fold_case_and_neighbours_stop_at_the_sentence():
    columns = token_features(corpus_of("In Köln", "in Bonn")).columns
    assert columns["word"].tolist() == [0, 1, 0, 2]
    assert columns["word before"].tolist() == [0, 1, 0, 1]
    assert columns["word after"].tolist() == [2, 0, 3, 0]
    assert pd.factorize(columns["shape"])[0].tolist() == [0, 1, 2, 1]


def test_an_inflected_word_of_the_question_is_given():
    given = token_features(corpus_of("Kindern", "Eltern", "wohnen")).columns["given around"]
    assert given[0] == given[2] != given[1]


def test_a_sentence_without_a_group_is_its_own_document():
    groups = {"a": "c", "b": "c", "c": None, "d": None}
    corpus = Corpus(Sentence(id=name, tokens=["x"], group=group) for name, group in groups.items())
    assert token_features(corpus).document.tolist() == [0, 0, 1, 2]


def test_a_pipeline_adds_lemmas_and_tags(pipelines):
    corpus = corpus_of("Die Häuser stehen in Köln", "Das Haus steht in Bonn")
    columns = token_features(corpus, pipeline=pipelines["de"]).columns
    assert columns["word"][1] != columns["word"][6]
    assert columns["lemma"][1] == columns["lemma"][6]
    assert columns["form and tag"][4] == columns["form and tag"][9] != columns["form and tag"][3]


def test_the_whole_corpus_gets_the_same_given_words_as_each_sentence():
    mixed = [
        Sentence(id="en", language="en", question="Where did two go?", tokens=["2", "went", "?"]),
        Sentence(id="none", tokens=["go"]),
        Sentence(id="wordless", language="fr", question="?", tokens=["?"]),
    ]
    corpus = Corpus([*read_bundled()[1][:200], *mixed])
    expected = [given_tokens(s.tokens, s.question, s.language) for s in corpus]
    assert token_features(corpus).given.tolist() == np.concatenate(expected).tolist()
    assert expected[-3].tolist() == [True, True, False]
