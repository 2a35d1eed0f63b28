"""Points and classes on the test splits: python -m benchmarks.grading_kinds DATA"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from msgspec.structs import replace

import focus
from assessment import DefaultGrader, Grades
from benchmarks.grading import GRADERS, GradedSet
from benchmarks.tables import print_table

POINTS = ("pearson", "quadratic_weighted_kappa", "rmse", "accuracy", "adjacent_agreement")
CLASSES = ("macro_f1", "weighted_f1", "accuracy", "calibration_error")
SETS = {"score": ["mohler", "saf-de"], "label": ["scientsbank", "saf-de", "saf-en"]}


def cells(scores: object, keys: tuple[str, ...]) -> list[str]:
    values = (getattr(scores, key) for key in keys)
    return ["" if value is None else f"{value:.3f}" for value in values]


def trust(grades: Grades) -> list[str]:
    """The share that is unsure, the accuracy of the rest, and the intervals' coverage and width."""
    low, high, maximum = grades.predicted.low, grades.predicted.high, grades.predicted.maximum
    width = ""
    if low is not None and high is not None and maximum is not None:
        width = f"{np.mean((high - low) / maximum):.3f}"
    shown = cells(grades.scores, ("accuracy_when_sure", "interval_coverage"))
    return [f"{grades.unsure.mean():.3f}", *shown, width]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "answers"
    warnings.simplefilter("ignore", focus.FocusWarning)
    for kind, keys in (("score", POINTS), ("label", CLASSES)):
        rows = []
        for name in SETS[kind]:
            data = GradedSet(folder / name)
            for title, grader in GRADERS.items():
                for split, grades in data.grade(grader(predicts=kind)).items():
                    scores = grades.scores
                    assert scores is not None
                    rows.append([name, split, title, *cells(scores, keys), *trust(grades)])
                    if scores.between_raters and title == "default":
                        rows.append([name, split, "raters", *cells(scores.between_raters, keys)])
                        rows.append(
                            [name, split, "to a rater", *cells(scores.against_raters, keys)]
                        )
            train, test = (
                [replace(answer, targets=[]) for answer in part]
                for part in (data.train, data.tests["unseen-answers"])
            )
            bare = DefaultGrader(predicts=kind).fit(train).grade(test)
            rows.append([name, "unseen-answers", "no targets", *cells(bare.scores, keys)])
        header = ["set", "split", "grader", *keys, "unsure", "when sure", "covered", "width"]
        print_table(kind, header, rows)


if __name__ == "__main__":
    main()
