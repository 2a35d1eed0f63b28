"""Verdicts on the official test splits: python -m benchmarks.grading DATA"""

import argparse
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import permutation_test
from sklearn.metrics import f1_score

import focus
from assessment import ComicGrader, DefaultGrader, Grades
from benchmarks.tables import print_table

SETS = {"scientsbank": "en", "saf-de": "de", "saf-en": "en"}
GRADERS = {"default": DefaultGrader, "comic": ComicGrader}
TAGGERS = {"en": ["xquad-en"], "de": ["qud-de", "xquad-de"]}
DRAWS = 1000
BySplit = dict[str, Grades]


class GradedSet:
    def __init__(self, folder: Path) -> None:
        self.files = {p.name.partition(".")[0]: p for p in sorted(folder.glob("*.jsonl.gz"))}
        self.tests = {name: focus.read_answers(path) for name, path in self.files.items()}
        self.train = self.tests.pop("train")

    def grade(
        self, grader: DefaultGrader | ComicGrader, marks: focus.Corpus | None = None
    ) -> BySplit:
        grader.fit(self.train, focus=marks)
        return {name: grader.grade(answers, focus=marks) for name, answers in self.tests.items()}

    def sentences(self) -> focus.Corpus:
        by_id = {s.id: s for path in self.files.values() for s in focus.read(path)}
        return focus.Corpus(by_id.values())


def labels(grades: Grades) -> NDArray[np.bool_]:
    return np.array([each.source.correct for each in grades.cases])


def units(grades: Grades, split: str) -> NDArray[np.intp]:
    """What is resampled: answers, or whole questions where those are unseen."""
    by_answer = split == "unseen-answers"
    names = [each.source.id if by_answer else each.source.question_id for each in grades.cases]
    return np.unique(names, return_inverse=True)[1]


def macro_f1(grades: Grades, weights: NDArray[np.intp] | None = None) -> float:
    share = f1_score(labels(grades), grades.correct, average="macro", sample_weight=weights)
    return 100 * float(share)


def interval(grades: Grades, split: str) -> str:
    unit = units(grades, split)
    size = unit.max() + 1
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), DRAWS)
    low, high = np.percentile([macro_f1(grades, draw[unit]) for draw in draws], [2.5, 97.5])
    return f"{low:.0f} to {high:.0f}"


def paired_p(first: Grades, second: Grades, split: str) -> float:
    gains = (first.correct == labels(first)).astype(int) - (second.correct == labels(second))
    by_unit = np.bincount(units(first, split), gains)
    return float(permutation_test([by_unit], np.sum, permutation_type="samples", rng=0).pvalue)


def report_calibration(by_split: BySplit) -> None:
    rows = []
    for split, grades in by_split.items():
        s = grades.scores
        assert s is not None
        shares = s.accuracy, s.unsure / s.answers, s.accuracy_when_sure
        errors = f"{s.log_loss:.3f}", f"{s.calibration_error:.3f}"
        rows.append(
            [
                split,
                interval(grades, split),
                *errors,
                *("" if x is None else f"{x:.1%}" for x in shares),
            ]
        )
    header = ["split", "F1 interval", "log loss", "calibration", "accuracy", "unsure", "when sure"]
    print_table("The default grader with no download", header, rows)


def report_focus(
    data: GradedSet, golds: list[Path], pipeline: str, plain: dict[str, BySplit]
) -> None:
    rows = []
    for gold in golds:
        marks = focus.Tagger(pipeline=pipeline).fit(focus.read(gold)).predict(data.sentences())
        for name, grader in GRADERS.items():
            for split, grades in data.grade(grader(pipeline=pipeline), marks).items():
                before = plain[name][split]
                figures = f"{macro_f1(grades):.1f}", f"{paired_p(grades, before, split):.2f}"
                rows.append([gold.name, name, split, f"{grades.by_focus.mean():.0%}", *figures])
    print_table("With predicted focus", ["tagger", "grader", "split", "to Focus", "F1", "p"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--de", default="de_core_news_md", help="the German pipeline")
    parser.add_argument("--en", default="en_core_web_md", help="the English pipeline")
    parser.add_argument("--synonyms-de", default="/usr/share/openthesaurus-de/openthesaurus.txt")
    parser.add_argument("--synonyms-en", default="/usr/share/wordnet")
    parser.add_argument("--sets", nargs="+", default=list(SETS))
    parser.add_argument("--pipelines", action="store_true", help="also try md and synonyms")
    parser.add_argument("--focus", action="store_true", help="also try predicted focus")
    flags = parser.parse_args()
    warnings.simplefilter("ignore", focus.FocusWarning)
    for name in flags.sets:
        data, language = GradedSet(flags.data / "answers" / name), SETS[name]
        pipeline, synonyms = getattr(flags, language), getattr(flags, f"synonyms_{language}")
        analyses: dict[str, dict[str, Any]] = {"no download": {}}
        if flags.pipelines or flags.focus:
            analyses["md"] = {"pipeline": pipeline}
            analyses["md and synonyms"] = {"pipeline": pipeline, "synonyms": synonyms}
        runs = {
            (g, a): data.grade(GRADERS[g](**analyses[a])) for g, a in product(GRADERS, analyses)
        }
        rows = [[*key, *(f"{macro_f1(g):.1f}" for g in run.values())] for key, run in runs.items()]
        print_table(f"{name}: macro-F1", ["grader", "analysis", *data.tests], rows)
        report_calibration(runs["default", "no download"])
        if flags.focus:
            golds = [flags.data / "focus" / f"{gold}.jsonl.gz" for gold in TAGGERS[language]]
            report_focus(data, golds, pipeline, {g: runs[g, "md"] for g in GRADERS})


if __name__ == "__main__":
    main()
