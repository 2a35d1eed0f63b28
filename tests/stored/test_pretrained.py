"""Models saved on a pretrained one, here with a few random weights, must keep their results."""

from pathlib import Path

import pytest

import assessment
import focus
from tests.assessment.builders import answer
from tests.pretrained.builders import SPANS, homes

pytestmark = [pytest.mark.neural, pytest.mark.filterwarnings("ignore::focus.FocusWarning")]
HERE = Path(__file__).parent / "pretrained"


@pytest.mark.parametrize(
    ("name", "expected"), [("frozen", [0.824, 0.272]), ("tuned", [0.955, 0.32])]
)
def test_a_stored_grader(name, expected):
    grader = assessment.load_grader(HERE / f"grader-{name}-4.json.gz", base_model=HERE / "base")
    new = [
        answer("in Leeds", "Anna lives in Leeds."),
        answer("in Bath", "In York.", "Where does Zoe live?"),
    ]
    assert grader.grade(new).probability == pytest.approx(expected, abs=0.01)


def test_a_stored_tagger():
    tagger = focus.load_tagger(HERE / "tagger-3.json.gz", base_model=HERE / "base")
    assert tagger.predict(homes(None)[-1:])[0].result.typed_focus == SPANS
