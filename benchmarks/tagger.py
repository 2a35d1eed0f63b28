"""The tagger against gold, five folds by group: python -m benchmarks.tagger DATA"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

import focus
from benchmarks.aggregation_peers import print_table
from focus import Corpus
from focus._util.arrays import Bools, flatten_marks
from focus.tagger.estimator import folds
from focus.tagger.scores import score
from focus.text.lemmas import lemma
from focus.text.tokens import tokenize

SETS = ("qud-de", "xquad-de")


def not_in_question(corpus: Corpus) -> Bools:
    rows = []
    for s in corpus:
        asked = {lemma(token, s.language).lower() for token in tokenize(s.question, s.language)}
        rows.append([lemma(token, s.language).lower() not in asked for token in s.tokens])
    return flatten_marks(rows)


def held_out(corpus: Corpus, pipeline: str | None, seed: int) -> Bools:
    """Each fold's tagger picks its threshold without that fold."""
    labels = np.zeros(len(corpus.gold), dtype=bool)
    for fold in folds(corpus, 5, seed):
        tagger = focus.Tagger(pipeline=pipeline, seed=seed).fit(corpus.select(~fold))
        tagged = tagger.predict(corpus.select(fold))
        labels[np.repeat(fold, np.diff(corpus.token_starts))] = flatten_marks(
            s.focus for s in tagged
        )
    return labels


def rows(flags: argparse.Namespace) -> Iterator[list[str]]:
    for source, name in product(("md", "not in the question", "no download"), flags.sets):
        corpus = focus.read(flags.data / "focus" / f"{name}.jsonl.gz")
        if source == "not in the question":
            labels = not_in_question(corpus)
        else:
            pipeline = getattr(flags, name[-2:]) if source == "md" else None
            labels = held_out(corpus, pipeline, flags.seed)
        scores = score(labels, corpus)
        yield [name, source, f"{scores.kappa:.3f}", f"{100 * scores.f1:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--de", default="de_core_news_md", help="the German pipeline")
    parser.add_argument("--en", default="en_core_web_md", help="the English pipeline")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    print_table("The tagger", ["set", "labels from", "kappa", "F1"], rows(flags))


if __name__ == "__main__":
    main()
