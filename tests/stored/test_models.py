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


@pytest.mark.filterwarnings("ignore::focus.FocusWarning")
@pytest.mark.parametrize(
    ("name", "expected", "probability"),
    [
        ("correct", [True, True], [0.837, 0.748]),
        ("label", ["partly", "partly"], [0.545, 0.382]),
        ("score", [1.009, 5.357], [0.925, 0.575]),
        ("comic-score", [0.571, 5.0], [0.6, 0.925]),
    ],
)
def test_a_stored_grader_of_each_kind(name, expected, probability):
    grader = assessment.load_grader(HERE / f"grader-{name}-3.json.gz")
    known = answer("rice, I guess", "rice and tea", "What does Anna buy?")
    grades = grader.grade([known, answer("milk and tea", "rice and tea", "What does Zoe buy?")])
    assert grades.seen_question.tolist() == [True, False]
    assert grades.grade.tolist() == pytest.approx(expected, abs=0.005)
    assert grades.probability == pytest.approx(probability, abs=0.005)
