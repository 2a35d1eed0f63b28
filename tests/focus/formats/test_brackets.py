import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focus import InputError
from focus.text.brackets import parse_brackets, with_brackets


@pytest.mark.parametrize(
    ("marked", "text", "spans"),
    [
        ("[Sie] wohnt [in Köln].", "Sie wohnt in Köln.", [(0, 3), (10, 17)]),
        ("[Sie]F wohnt [hier]_F.", "Sie wohnt hier.", [(0, 3), (10, 14)]),
        ("[in ]Frankfurt", "in Frankfurt", [(0, 3)]),
        (r"[Köhln] \[sic\] a\b", r"Köhln [sic] a\b", [(0, 5)]),
    ],
)
def test_brackets_become_spans(marked, text, spans):
    assert parse_brackets(marked) == (text, spans)


@pytest.mark.parametrize("marked", ["in [Köln", "in] Köln", "[in [Köln]]"])
def test_brackets_must_pair_up(marked):
    with pytest.raises(InputError, match="do not pair up"):
        parse_brackets(marked)


@settings(max_examples=500)
@given(st.text("[]\\F_ a", max_size=12), st.data())
def test_writing_is_the_inverse_of_parsing(text, data):
    edges = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=6)))
    spans = list(zip(edges[::2], edges[1::2], strict=False))
    assert parse_brackets(with_brackets(text, spans)) == (text, spans)
