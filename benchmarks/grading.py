"""The graders on the official test splits: python -m benchmarks.grading DATA"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

import focus
from assessment.cases import Case, prepare_cases
from assessment.choices import MIN_CONFIDENCE, GraderName, Unseen
from assessment.marked import with_focus
from assessment.scores import macro_f1, paired_p, score, verdict
from assessment.sides import Evidence, Sides
from assessment.synonyms import read_synonyms, senses
from benchmarks.aggregation_peers import print_table
from focus._util.arrays import Bools, Floats
from focus.data.answers import answer_sentences

SETS = {"scientsbank": "en", "saf-de": "de", "saf-en": "en"}
TAGGERS = {"en": ["xquad-en"], "de": ["qud-de", "xquad-de"]}
DRAWS = 1000


class GradedSet:
    """All splits in one list, so that each text is parsed once for every grader."""

    def __init__(self, folder: Path) -> None:
        files = {path.name.partition(".")[0]: path for path in folder.glob("*.jsonl.gz")}
        parts = {name: focus.read_answers(files[name]) for name in sorted(files)}
        self.answers = [answer for part in parts.values() for answer in part]
        self.split = np.repeat(list(parts), [len(part) for part in parts.values()])
        self.tests = {name: self.split == name for name in parts if name != "train"}
        self.correct = np.array([answer.correct for answer in self.answers])

    def probability(self, cases: list[Case], grader: GraderName) -> Floats:
        evidence = Evidence.of(cases, grader)
        return Sides.fit(evidence[self.split == "train"], grader, None, 0).grade(evidence, None)[0]

    def units(self, test: str) -> np.ndarray:
        by_answer = test.endswith(Unseen.ANSWERS)
        names = np.array([a.id if by_answer else a.question_id for a in self.answers])
        return np.unique(names[self.tests[test]], return_inverse=True)[1]

    def f1(self, probability: Floats, test: str) -> str:
        rows = self.tests[test]
        return f"{100 * macro_f1(verdict(probability[rows]), self.correct[rows]):.1f}"


def interval(graded: Bools, correct: Bools, units: np.ndarray) -> str:
    """Resampling answers, or whole questions where those are unseen."""
    members = [np.flatnonzero(units == unit) for unit in range(units.max() + 1)]
    draws = np.random.default_rng(0).integers(len(members), size=(DRAWS, len(members)))
    samples = (np.concatenate([members[unit] for unit in draw]) for draw in draws)
    low, high = np.percentile([macro_f1(graded[s], correct[s]) for s in samples], [2.5, 97.5])
    return f"{100 * low:.0f} to {100 * high:.0f}"


def report_calibration(data: GradedSet, probability: Floats) -> None:
    rows = []
    for test, members in data.tests.items():
        own, correct = probability[members], data.correct[members]
        s = score(own, correct, MIN_CONFIDENCE)
        shares = s.accuracy, s.unsure / s.answers, s.accuracy_when_sure
        bounds = interval(verdict(own), correct, data.units(test))
        errors = f"{s.log_loss:.3f}", f"{s.calibration_error:.3f}"
        rows.append([test, bounds, *errors, *(f"{100 * share:.1f}" for share in shares)])
    header = ["split", "F1 interval", "log loss", "calibration", "accuracy", "unsure", "when sure"]
    print_table("The default grader with md", header, rows)


def report_focus(data: GradedSet, cases: list[Case], taggers: dict, plain: dict) -> None:
    rows = []
    for source, tagger in taggers.items():
        marked = with_focus(cases, tagger.predict(answer_sentences(data.answers)))
        share = f"{np.mean([case.has_focus for case in marked]):.0%}"
        for grader in GraderName:
            both = data.probability(marked, grader), plain[grader]
            right = [verdict(probability) == data.correct for probability in both]
            cells = [
                f"{data.f1(both[0], test)} (p = "
                f"{paired_p(right[0][members], right[1][members], data.units(test)):.2f})"
                for test, members in data.tests.items()
            ]
            rows.append([source, share, grader, *cells])
    print_table("With predicted focus", ["tagger", "to Focus", "grader", *data.tests], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--de", default="de_core_news_md", help="the German pipeline")
    parser.add_argument("--en", default="en_core_web_md", help="the English pipeline")
    parser.add_argument("--synonyms-de", default="/usr/share/openthesaurus-de/openthesaurus.txt")
    parser.add_argument("--synonyms-en", default="/usr/share/wordnet")
    parser.add_argument("--sets", nargs="+", default=list(SETS))
    parser.add_argument("--focus", action="store_true", help="also try predicted focus")
    flags = parser.parse_args()
    warnings.simplefilter("ignore", focus.FocusWarning)
    for name in flags.sets:
        data, language = GradedSet(flags.data / "answers" / name), SETS[name]
        pipeline = getattr(flags, language)
        synonyms = senses(read_synonyms(getattr(flags, f"synonyms_{language}")))
        parsed = prepare_cases(data.answers, pipeline, {})
        settings = {
            "no download": prepare_cases(data.answers, None, {}),
            "md": parsed,
            "md and synonyms": [replace(case, senses=synonyms) for case in parsed],
        }
        runs = {(g, s): data.probability(settings[s], g) for g in GraderName for s in settings}
        rows = [[*key, *(data.f1(run, test) for test in data.tests)] for key, run in runs.items()]
        print_table(f"{name}: macro-F1", ["grader", "analysis", *data.tests], rows)
        report_calibration(data, runs[GraderName.DEFAULT, "md"])
        if flags.focus:
            gold = {
                s: focus.read(flags.data / "focus" / f"{s}.jsonl.gz") for s in TAGGERS[language]
            }
            taggers = {s: focus.Tagger(pipeline=pipeline).fit(gold[s]) for s in gold}
            report_focus(data, parsed, taggers, {g: runs[g, "md"] for g in GraderName})


if __name__ == "__main__":
    main()
