"""Every method and peer on classification votes: python -m benchmarks.aggregation_votes DATA"""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import focus
from benchmarks.aggregation_peers import PEERS, Aggregator
from benchmarks.tables import print_frame

REMOVED = (0.1, 0.2, 0.3, 0.5)
REPEATS = 3


@dataclass(frozen=True)
class VotesSet:
    votes: pd.DataFrame
    gold: "pd.Series[Any]"
    features: pd.DataFrame | None

    @classmethod
    def read(cls, folder: Path) -> "VotesSet":
        votes, path = pd.read_csv(folder / "votes.csv").dropna(), folder / "features.csv.gz"
        votes = votes.drop_duplicates(["task", "worker"], keep="last")
        gold = pd.read_csv(folder / "gold.csv", index_col="task")["label"]
        return cls(votes, gold, pd.read_csv(path) if path.exists() else None)

    def methods(self) -> dict[str, Aggregator]:
        return PEERS | {
            "`dawid-skene`": focus.DawidSkene().fit_predict_proba,
            "`wbm` without features": focus.WorkerBiasModel().fit_predict_proba,
            "`wbm`": partial(focus.WorkerBiasModel().fit_predict_proba, features=self.features),
        }

    def scores(self, removed: float = 0, seed: int = 0) -> pd.DataFrame:
        """By method, over the tasks with gold that still have a vote."""
        votes = self.votes.groupby("worker").sample(frac=1 - removed, random_state=seed)
        votes = votes.sort_index().reset_index(drop=True)
        gold = self.gold[self.gold.index.isin(votes["task"])]
        rows = {name: score(method(votes), gold) for name, method in self.methods().items()}
        return pd.DataFrame(rows, ["accuracy", "macro F1", "log loss"]).T.rename_axis("method")


def score(probabilities: pd.DataFrame, gold: "pd.Series[Any]") -> tuple[float, float, float]:
    classes = probabilities.columns.union(pd.Index(gold.unique())).sort_values()
    table = probabilities.reindex(index=gold.index, columns=classes, fill_value=0).to_numpy(float)
    tie_breaks = 1e-9 * np.random.default_rng(0).random(table.shape)
    truth, labels = classes.get_indexer(pd.Index(gold)), (table + tie_breaks).argmax(axis=1)
    loss = -np.log(table[np.arange(len(gold)), truth].clip(min=1e-6)).mean()
    return 100 * (labels == truth).mean(), 100 * f1_score(truth, labels, average="macro"), loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds votes/")
    paths = sorted((parser.parse_args().data / "votes").glob("*/votes.csv"))
    sets = {path.parent.name: VotesSet.read(path.parent) for path in paths}
    results = {name: votes.scores() for name, votes in sets.items()}
    for measure, digits in (("accuracy", 1), ("macro F1", 1), ("log loss", 2)):
        table = pd.DataFrame({name: result[measure] for name, result in results.items()})
        print_frame(measure, table.assign(mean=table.mean(axis=1)), digits)
    sparse = {}
    for removed in REMOVED:
        runs = [one.scores(removed, seed) for one in sets.values() for seed in range(REPEATS)]
        sparse[f"{removed:.0%}"] = sum(run["accuracy"] for run in runs) / len(runs)
    print_frame("mean accuracy with each annotator's votes thinned by", pd.DataFrame(sparse), 1)


if __name__ == "__main__":
    main()
