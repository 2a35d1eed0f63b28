"""Replays of the real token marks: python -m benchmarks.assignment.marks DATA [--part PART]"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import focus
from benchmarks.tables import print_frame, print_table
from focus import Corpus, Replay, Rules
from focus.crowdwt.routing import STRATEGIES

BUDGETS = {"cast": (1, 2, 3, 4, 6, 8, 11), "ner": (1, 2, 3), "pico": (1, 1.5, 2, 3, 5)}
TOLERANCES = (0.01, 0.03, 0.1)
TESTS = 100
# The defaults were chosen on lower seeds.
SEED = 100
SITTING = 20
REPEATS = 3


def show(title: str, replay: Replay) -> None:
    points = replay.to_frame().assign(f1=lambda rows: 100 * rows["f1"])
    table = points.pivot_table("f1", "budget", ["method", "strategy"], sort=False)
    columns = table["calibrated"].assign(**{"random, majority": table["vote", "random"]})
    routed = replay.curve("crowdwt")
    columns["crowdwt, votes bought"] = [point.votes for point in routed.points]
    columns["crowdwt, worst"], columns["crowdwt, best"] = (
        [100 * point.f1_range[end] for point in routed.points] for end in (0, 1)
    )
    print_frame(title, columns, 1)
    for method, point in replay.all_votes.items():
        print(f"All {point.votes_with_tests:.1f} votes by {method}: F1 {100 * point.f1:.1f}")
    for curve in replay.curves:
        if curve.enough and curve.method == "calibrated":
            votes = curve.enough.votes_with_tests
            print(f"{curve.strategy} needs {votes:.1f} votes, and saves {curve.votes_saved:.0%}")


def tolerances(corpora: dict[str, Corpus], run: partial[Replay]) -> Iterator[list[str]]:
    """Where `crowdwt` stops by itself."""
    for tolerance in TOLERANCES:
        row = [str(tolerance)]
        for corpus in corpora.values():
            rules = Rules(tolerance=tolerance, seed=SEED)
            replay = run(corpus, rules=rules, budgets=[rules.max_votes])
            end = replay.curve("crowdwt").points[0]
            row += [f"{100 * end.f1:.1f}", f"{end.votes:.1f}"]
        yield row


def main() -> None:
    parts = ("sittings", "untested-sittings", "strategies", "untested", "tolerance")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds marks/")
    parser.add_argument("--part", choices=parts, action="append")
    parser.add_argument("--sets", nargs="+", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument("--repeats", type=int, default=REPEATS)
    parser.add_argument("--jobs", type=int, default=1)
    flags = parser.parse_args()
    corpora = {name: focus.read(flags.data / "marks" / f"{name}.jsonl.gz") for name in flags.sets}
    run = partial(
        focus.replay_strategies,
        strategies=["crowdwt"],
        rules=Rules(seed=SEED),
        budgets=(1, 2, 3),
        tests=TESTS,
        repeats=flags.repeats,
        jobs=flags.jobs,
    )
    for part in flags.part or parts:
        if part == "tolerance":
            title = "F1 at the votes per sentence where `crowdwt` stops"
            print_table(
                title,
                ["tolerance", *(f"{name}, {what}" for name in corpora for what in ("F1", "votes"))],
                tolerances(corpora, run),
            )
            continue
        for name, corpus in corpora.items():
            changes: dict[str, dict[str, Any]] = {
                "strategies": {"strategies": STRATEGIES},
                "sittings": {"sitting": SITTING, "budgets": BUDGETS[name]},
                "untested-sittings": {"sitting": SITTING, "tests": 0, "budgets": (1, 2, 3.5)},
                "untested": {"tests": 0},
            }
            show(f"{name}: {part}", run(corpus, **changes[part]))


if __name__ == "__main__":
    main()
