"""Models saved in each version of the format must keep giving the results that they gave."""

from pathlib import Path

import pytest

import assessment
from tests.assessment.builders import answer, focus_of, moves

HERE = Path(__file__).parent


@pytest.mark.filterwarnings("ignore::focus.FocusWarning")
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("default-1", [0.913, 0.208]),
        ("comic-1", [0.978, 0.028]),
        ("default-2", [0.987, 0.5]),
        ("comic-2", [0.997, 0.5]),
    ],
)
def test_a_stored_grader(name, expected):
    grader = assessment.load_grader(HERE / f"grader-{name}.json.gz")
    new = answer("not in a bigger city", "In a big town. It is near Hull.", "Where does Zoe live?")
    grades = grader.grade([moves()[0], new], focus=focus_of(moves()))
    assert grades.by_focus.tolist() == grades.seen_question.tolist() == [True, False]
    assert grades.probability == pytest.approx(expected, abs=0.005)
