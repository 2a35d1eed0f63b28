import pytest

from focus import InputError
from focus.formats.sheets.assignments import Roster, read_pairs, read_roster


def saved(folder, text):
    path = folder / "table.csv"
    path.write_text(text, encoding="utf-8", newline="")
    return path


def test_pairs_as_a_spreadsheet_saves_them(tmp_path):
    path = saved(tmp_path, "\ufeffAnnotator;Sentence;note\r\n007; NA ;x\r\n;;\r\n")
    assert read_pairs(path, {"NA"}) == [("NA", "007")]


def test_an_unknown_sentence_is_named_with_its_row(tmp_path):
    with pytest.raises(InputError, match=r"table.csv: row 3: .*'s9'"):
        read_pairs(saved(tmp_path, "sentence,annotator\ns1,a\ns9,a\n"), {"s1"})


def test_prices_and_caps_where_filled_in(tmp_path):
    path = saved(tmp_path, "annotator;price;cap\nanna;0,025;\nben;;20\nanna;0.025;\n")
    assert read_roster(path) == Roster(["anna", "ben"], {"anna": 0.025}, {"ben": 20})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a;-1;", "price"),
        ("a;nan;", "price"),
        ("a;1,200;", "ambiguous"),
        ("a;;1.000", "cap"),
        (";1;", "missing"),
        ("a;1;\na;2;", "another price"),
    ],
)
def test_bad_terms_are_refused(tmp_path, rows, cause):
    with pytest.raises(InputError, match=rf"row \d: .*{cause}"):
        read_roster(saved(tmp_path, f"annotator;price;cap\n{rows}\n"))


def test_a_row_of_totals_is_no_annotator(tmp_path):
    with pytest.warns(UserWarning, match="row 3, which holds totals"):
        assert read_roster(saved(tmp_path, "annotator,cap\nanna,20\nTotal,20\n")).names == ["anna"]
