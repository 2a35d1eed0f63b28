"""The named settings of grading. Free of heavy imports, since `--help` lists them."""

from enum import StrEnum

MIN_CONFIDENCE = 0.75
REPEATS = 3


class Filter(StrEnum):
    """Which words are aligned: those that the question does not give, or those in focus."""

    GIVEN = "given"
    FOCUS = "focus"


class GraderName(StrEnum):
    DEFAULT = "default"
    COMIC = "comic"


class Unseen(StrEnum):
    """What a test set holds that the training set does not."""

    ANSWERS = "answers"
    QUESTIONS = "questions"


class GradeKind(StrEnum):
    """What a grader predicts. Each value is also the key under which an answer has that grade."""

    CORRECT = "correct"
    LABEL = "label"
    SCORE = "score"
