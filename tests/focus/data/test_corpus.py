import pytest

from focus import Corpus, InputError, Sentence
from tests.focus.builders import noisy_corpus, reordered, sentence


def flagged(corpus):
    return {s.id for s in corpus if s.test}


def test_test_items_are_drawn_by_seed_and_not_by_position():
    corpus = noisy_corpus()
    drawn = flagged(corpus.with_tests(7))
    assert len(drawn) == 7
    assert drawn == flagged(reordered(corpus).with_tests(7))
    assert drawn != flagged(corpus.with_tests(7, seed=1))
    assert len(flagged(corpus.with_tests("all"))) == len(corpus)


def test_a_files_own_test_items_stay_and_count_towards_the_number():
    corpus = noisy_corpus().with_tests(5, seed=3)
    assert flagged(corpus.with_tests(2)) == flagged(corpus) < flagged(corpus.with_tests(8))
    assert len(flagged(corpus.with_tests(8))) == 8


def test_more_test_items_than_gold_is_refused():
    with pytest.raises(InputError, match="41 test items cannot be drawn from 40 sentences"):
        noisy_corpus().with_tests(41)


def test_a_blind_corpus_keeps_only_the_gold_of_test_items():
    known = {"gold": "1", "experts": {"e": "1"}, "adjudicated": [1]}
    test, other = Corpus(
        [sentence("t", "1", test=True, **known), sentence("s", "1", **known)]
    ).blind()
    assert (test.gold, other.gold, other.experts, other.adjudicated) == ([1], None, {}, None)


def test_a_repeated_id_is_refused():
    with pytest.raises(InputError, match="more than one sentence has the id 's'"):
        Corpus([sentence("s", "1"), sentence("s", "0")])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"marks": {"a1": [1]}}, "2 tokens, but 'a1' has 1 mark"),
        ({"gold": [1, 0, 0]}, "2 tokens, but 'gold' has 3 marks"),
        ({"test": True}, "is a test item, but has no gold"),
    ],
)
def test_an_inconsistent_sentence_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        Sentence(id="s", tokens=["in", "Köln"], **fields)
