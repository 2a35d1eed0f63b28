"""Alignment and features against spaCy's parse: python -m benchmarks.grading_speed DATA"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from time import process_time
from unittest.mock import patch

import focus
from assessment.cases import prepare_cases
from assessment.choices import GraderName
from assessment.sides import Evidence
from benchmarks.aggregation_peers import print_table
from benchmarks.grading import SETS
from focus.text.lemmas import lemma
from focus.text.pipelines import load_pipeline


def measure(answers: list[focus.Answer], pipeline: str) -> list[str]:
    """Loading the pipeline and the lemma dictionary is left out of both sides."""
    nlp = load_pipeline(pipeline)
    lemma("warm", nlp.lang)
    pipe, parsed, parsing = nlp.pipe, [], []

    def timed_pipe(texts: Iterable[str], **settings: object) -> Iterator[object]:
        parsed.extend(texts := list(texts))
        start = process_time()
        documents = list(pipe(texts, **settings))
        parsing.append(process_time() - start)
        return iter(documents)

    start = process_time()
    with patch.object(nlp, "pipe", timed_pipe):
        cases = prepare_cases(answers, pipeline, {})
    preparing = process_time() - start - sum(parsing)
    cells = [f"{len(parsed):,}", f"{len(parsed) - len(set(parsed))}", f"{sum(parsing):.1f} s"]
    for grader in GraderName:
        start = process_time()
        Evidence.of(cases, grader)
        cells.append(f"{(preparing + process_time() - start) / sum(parsing):.2f}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--de", default="de_core_news_md", help="the German pipeline")
    parser.add_argument("--en", default="en_core_web_md", help="the English pipeline")
    flags = parser.parse_args()
    rows = []
    for name, language in SETS.items():
        answers = focus.read_answers(flags.data / "answers" / name / "train.jsonl.gz")
        rows.append([name, *measure(answers, getattr(flags, language))])
    header = ["set", "texts", "parsed twice", "parse", *GraderName]
    print_table("CPU time of all but the parse, over that of the parse", header, rows)


if __name__ == "__main__":
    main()
