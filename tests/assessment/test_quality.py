"""Floors a few points under the benchmarks' figures, which a broken grader misses."""

import pytest

import focus
from assessment import ComicGrader, DefaultGrader


def splits(public_data, name, *parts):
    return [focus.read_answers(public_data / "answers" / name / f"{p}.jsonl.gz") for p in parts]


def test_verdicts_on_scientsbank(public_data):
    train, answers, questions = splits(
        public_data, "scientsbank", "train", "unseen-answers", "unseen-questions"
    )
    grader = DefaultGrader().fit(train)
    seen, unseen = grader.grade(answers).scores, grader.grade(questions).scores
    assert seen.macro_f1 > 0.79 and seen.calibration_error < 0.07
    assert unseen.macro_f1 > 0.67


def test_comic_on_saf_german(public_data):
    train, answers = splits(public_data, "saf-de", "train", "unseen-answers")
    assert ComicGrader().fit(train).grade(answers).scores.macro_f1 > 0.72


def test_points_on_mohler(public_data):
    train, answers, questions = splits(
        public_data, "mohler", "train", "unseen-answers", "unseen-questions"
    )
    grader = DefaultGrader().fit(train)
    seen, unseen = grader.grade(answers).scores, grader.grade(questions).scores
    assert seen.pearson > 0.76 and unseen.pearson > 0.7
    assert min(seen.interval_coverage, unseen.interval_coverage) > 0.8
    (science,) = splits(public_data, "scientsbank", "unseen-questions")
    with pytest.warns(focus.FocusWarning, match="unlike the training data"):
        assert grader.grade(science).is_unfamiliar.mean() > 0.9


def test_classes_on_saf_german(public_data):
    train, answers = splits(public_data, "saf-de", "train", "unseen-answers")
    assert DefaultGrader(predicts="label").fit(train).grade(answers).scores.macro_f1 > 0.76
