import pytest
from hypothesis import given
from hypothesis import strategies as st

from focus import InputError
from focus.text.alignment import marks_to_spans, spans_to_marks
from focus.text.tokens import locate_tokens, token_spans, tokenize


@pytest.mark.parametrize(
    ("text", "parts", "expected"),
    [
        ("seit (1990) hier", ["1990"], ["1990"]),
        ("Sie wohnt in Köln", [" in Köln"], ["in", "Köln"]),
        ('Er sagt "ja" dazu', ['ja"'], ["ja", '"']),
        ("Sie wohnt in Köln", ["t in Kö"], ["in", "Köln"]),
        ("ein Fahrradkorb dort", ["rb d"], ["Fahrradkorb"]),
        ("ein Fahrradkorb dort", ["Fa", "korb"], ["Fahrradkorb"]),
        ("😀 Anna  wohnt\r\nin Bonn", ["Bonn"], ["Bonn"]),
        ("Anna wohnt", [" "], []),
    ],
)
def test_spans_mark_the_tokens_that_they_cover_by_half(text, parts, expected):
    tokens = token_spans(text, "de")
    marks = spans_to_marks([(text.index(p), text.index(p) + len(p)) for p in parts], tokens)
    assert [text[a:b] for (a, b), mark in zip(tokens, marks, strict=True) if mark] == expected


@given(st.lists(st.tuples(st.text("abä.", min_size=1), st.integers(0, 1)), min_size=1))
def test_marks_survive_being_turned_into_spans(pairs):
    tokens, marks = map(list, zip(*pairs, strict=True))
    _, offsets = locate_tokens(tokens, "".join(tokens))
    assert spans_to_marks(marks_to_spans(marks, offsets), offsets) == marks


@given(st.lists(st.integers(1, 6), min_size=1), st.lists(st.tuples(*[st.integers(0, 30)] * 2)))
def test_any_spans_follow_the_rule_token_by_token(lengths, spans):
    _, tokens = locate_tokens(["x" * length for length in lengths], None)
    expected = set()
    for start, end in spans:
        overlaps = [max(min(end, b) - max(start, a), 0) for a, b in tokens]
        covered = {i for i, length in enumerate(lengths) if 2 * overlaps[i] >= length}
        expected |= covered or ({overlaps.index(max(overlaps))} if any(overlaps) else set())
    assert spans_to_marks(spans, tokens) == [int(i in expected) for i in range(len(tokens))]


def test_tokens_that_are_not_in_the_text_are_spaced_instead():
    assert locate_tokens(["in", "dem"], "im") == ("in dem", [(0, 2), (3, 6)])


@pytest.mark.parametrize("language", ["de", "DE", "de-AT", "German"])
def test_a_language_may_be_named_in_several_ways(language):
    assert tokenize("z.B. am 4. Mai", language) == ["z.B.", "am", "4.", "Mai"]


def test_an_unknown_language_is_named():
    with pytest.raises(InputError, match="no tokenizer installed for 'qqq'"):
        tokenize("text", "qqq")
