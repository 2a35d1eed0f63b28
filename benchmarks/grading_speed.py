"""Grading against spaCy's parse of the same texts: python -m benchmarks.grading_speed DATA"""

import argparse
import warnings
from pathlib import Path
from time import process_time

import spacy

import focus
from benchmarks.grading import GRADERS, SETS
from benchmarks.tables import print_table


def measure(answers: list[focus.Answer], pipeline: str) -> list[str]:
    """The graders run with no download. Loading is left out of both sides."""
    texts = {text for each in answers for text in (each.question, each.answer, *each.targets)}
    nlp = spacy.load(pipeline)
    start = process_time()
    list(nlp.pipe(sorted(texts, key=len), batch_size=128))
    parsing = process_time() - start
    cells = [f"{len(texts):,}", f"{parsing:.1f} s"]
    for grader in GRADERS.values():
        grader().fit(answers[:20])
        start = process_time()
        fitted = grader().fit(answers)
        trained = process_time()
        fitted.grade(answers)
        cells += [f"{span / parsing:.2f}" for span in (trained - start, process_time() - trained)]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--de", default="de_core_news_md", help="the German pipeline")
    parser.add_argument("--en", default="en_core_web_md", help="the English pipeline")
    flags = parser.parse_args()
    warnings.simplefilter("ignore", focus.FocusWarning)
    rows = []
    for name, language in SETS.items():
        answers = focus.read_answers(flags.data / "answers" / name / "train.jsonl.gz")
        rows.append([name, *measure(answers, getattr(flags, language))])
    steps = [f"{grader}: {step}" for grader in GRADERS for step in ("fit", "grade")]
    print_table("CPU time over that of the md parse", ["set", "texts", "parse", *steps], rows)


if __name__ == "__main__":
    main()
