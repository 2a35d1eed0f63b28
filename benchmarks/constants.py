"""`calibrated` with its constants chosen without each set: python -m benchmarks.constants DATA

This varies the model's internals, so unlike the other benchmarks it cannot keep to the public API.
"""

import argparse
import warnings
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from msgspec.structs import replace
from sklearn.metrics import f1_score

import focus
from benchmarks.aggregation_marks import SETS, drawn_corpora
from benchmarks.tables import print_frame
from focus import Corpus

# For each constant that matters with no test items, a lower and a higher value than its own.
ALTERNATIVES = {
    "rates._STRENGTH": (5, 20),
    "rates._DOCUMENT_STRENGTH": (10, 90),
    "evidence._HEDGE": (0.25, 0.75),
    "evidence._PRIOR_WORTH_IN_VOTES": (2, 8),
    "correlation._USUAL_CORRELATION": (0.2, 0.4),
    "correlation._HIDDEN_FACTOR": (1.5, 2.5),
    "crowd._FITTING_FACTOR": (1, 2),
    "caution._MARGIN": (0, 3),
}


class Collection:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.features = focus.Calibrated().fit(corpus).features_
        self.vote = 100 * (focus.evaluate(corpus).f1 or 0)

    def gain(self, changes: dict[str, float]) -> float:
        corpus = self.corpus
        with ExitStack() as patches:
            for name, value in changes.items():
                patches.enter_context(patch(f"focus.models.calibrated.{name}", value))
            model = focus.Calibrated().fit(corpus, self.features)
        scored = np.repeat(corpus.has_gold, np.diff(corpus.token_starts))
        scored &= corpus.votes.per_token > 0
        labels = model.probability_ > model.threshold_
        return 100 * f1_score(corpus.gold[scored], labels[scored]) - self.vote


def three_good_votes(corpus: Corpus) -> Corpus:
    """From the best two fifths of the annotators by gold, which stand in for a screened crowd."""
    rows = focus.evaluate(corpus).to_frame("annotator").query("votes >= 10")
    good = set(rows["annotator"][rows["f1"] >= rows["f1"].quantile(0.6)])
    kept = (replace(s, marks={a: s.marks[a] for a in good & s.marks.keys()}) for s in corpus)
    return next(drawn_corpora(Corpus(s for s in kept if len(s.marks) >= 3), 0, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds marks/")
    folder = parser.parse_args().data / "marks"
    warnings.simplefilter("ignore", focus.FocusWarning)
    collections = {}
    for name in SETS:
        corpus = focus.read(folder / f"{name}.jsonl.gz")
        collections[name, "all"] = Collection(corpus)
        if not name.startswith("few"):
            collections[name, "three good"] = Collection(three_good_votes(corpus))

    def gains(changes: dict[str, float]) -> "pd.Series[float]":
        return pd.Series({key: one.gain(changes) for key, one in collections.items()})

    shipped = gains({})
    tried = {(name, v): gains({name: v}) for name, values in ALTERNATIVES.items() for v in values}
    held_out = {}
    for key, collection in collections.items():
        others = [other for other in collections if other[0].split("-")[0] != key[0].split("-")[0]]
        changes: dict[str, float] = {}
        for name, values in ALTERNATIVES.items():
            best, value = max((tried[name, v].loc[others].mean(), v) for v in values)
            changes |= {name: value} if best > shipped.loc[others].mean() else {}
        held_out[key] = collection.gain(changes)
    table = pd.DataFrame({"as shipped": shipped, "chosen without this set": pd.Series(held_out)})
    print_frame("F1 minus the vote's", table.rename_axis(["set", "votes"]), 1)


if __name__ == "__main__":
    main()
