import pytest

from focus.models.pretrained.schedule import Schedule
from tests.pretrained.builders import tiny_model


@pytest.fixture(scope="session")
def entailment(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("entailment"))


@pytest.fixture(scope="session")
def reader(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("reader"), "ForQuestionAnswering", "bert")


@pytest.fixture
def fast_learning(monkeypatch):
    """Random weights need a far higher rate than pretrained ones. A few answers are enough."""
    schedule = Schedule(rate=1e-2, epochs=12, most_epochs=12, steps=0)
    monkeypatch.setattr("assessment.tuning.SCHEDULE", schedule)
    monkeypatch.setattr("focus.tagger.pretrained.tuned.SCHEDULE", schedule)
    monkeypatch.setattr("assessment.grader.FINE_TUNE_FROM", 30)
