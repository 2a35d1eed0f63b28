import pytest

from focus.text.analysis import analyse
from focus.text.givenness import given_tokens, is_given
from focus.text.questions import is_question_word

CASES = [
    ("Häuser", "Wo steht das Haus?", "de", True),
    ("Koeln", "Wer wohnt in Köln?", "de", True),
    ("went", "Where did she go?", "en", True),
    ("2", "Why are there two?", "en", True),
    ("3.14", "Is it 3.14?", "en", True),
    ("internet", "What is the interval?", "en", False),
    ("19451", "Is it 19450?", "en", False),
    ("keine", "Hat sie eine Katze?", "de", False),
    ("?", "Where?", "en", False),
    ("x", "", "en", False),
    ("Kalevalan", "Kuka kirjoitti Kalevalan?", "no-such-language", True),
]


@pytest.mark.parametrize(("token", "question", "language", "expected"), CASES)
def test_what_is_given(token, question, language, expected):
    assert given_tokens([token], question, language).tolist() == [expected]


@pytest.mark.parametrize(("token", "question", "language", "expected"), CASES[:8])
def test_analysed_texts_follow_the_same_rule(token, question, language, expected):
    texts = analyse([token, question], language, None)
    assert is_given(texts[token], texts[question]).tolist() == [expected]


def test_question_words_depend_on_the_language():
    assert [is_question_word("was", code) for code in ("de", "en", None)] == [True, False, True]
    assert is_question_word("weswegen", "de") and not is_question_word("wohnt", "de")
