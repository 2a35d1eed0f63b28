"""The time and memory of whole commands, each beside a peer in the same run.

`consensus` stands beside a bare read and write of the same JSON Lines file, and `evaluate` and
`tagger train` beside the checkout given as --baseline.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.tables import print_table

PAPER_SIZE = 5_600
VOTES = 11
CHECKOUT = Path(__file__).resolve().parent.parent
COLUMNS = ["command", "peer, s", "ours, s", "ratio", "range", "peer, MiB", "ours, MiB"]
BARE = """
import json, sys
with open(sys.argv[1]) as lines, open(sys.argv[2], "w") as out:
    for line in lines:
        out.write(json.dumps(json.loads(line)) + "\\n")
"""


def write_random_marks(path: Path, size: int) -> None:
    generator = np.random.default_rng(0)
    with path.open("w") as out:
        for number in range(size):
            gold = generator.random(generator.integers(8, 23)) < 0.3
            rows = (gold ^ (generator.random((VOTES, len(gold))) < 0.15)).astype(int).tolist()
            names = [f"a{name}" for name in generator.choice(300, VOTES, replace=False)]
            line = {
                "id": f"s{number}",
                "language": "de",
                "question": f"Wo wohnt Person {number // 10}?",
                "tokens": [f"wort{word}" for word in generator.integers(5000, size=len(gold))],
                "marks": dict(zip(names, rows, strict=True)),
                "gold": gold.astype(int).tolist(),
            }
            out.write(json.dumps(line) + "\n")


def measure(checkout: Path, arguments: Sequence[object]) -> tuple[float, float]:
    """A fresh process's seconds, start-up included, and its peak memory in MiB."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed in {checkout}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def compare(name: str, command: list[object], peer: Path | list[object], repeats: int) -> list[str]:
    """Medians of alternating runs. The `peer` is another checkout, or Python's arguments."""
    ours = CHECKOUT, ["-m", "focus", *command]
    theirs = (peer.resolve(), ours[1]) if isinstance(peer, Path) else (CHECKOUT, peer)
    runs = np.array([(measure(*theirs), measure(*ours)) for _ in range(repeats)])
    (peer_time, peer_memory), (our_time, memory) = np.median(runs, axis=0)
    ratios = runs[:, 1, 0] / runs[:, 0, 0]
    times = (f"{value:.2f}" for value in (peer_time, our_time, our_time / peer_time))
    spread = f"{ratios.min():.2f} to {ratios.max():.2f}" if repeats > 1 else "one run"
    return [name, *times, spread, f"{peer_memory:,.0f}", f"{memory:,.0f}"]


def rows(flags: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    marks, out = folder / "marks.jsonl", folder / "out.jsonl"
    for size in (PAPER_SIZE, 10 * PAPER_SIZE):
        write_random_marks(marks, size)
        command = ["consensus", marks, "--out", out]
        yield compare(f"consensus, {size:,} sentences", command, ["-c", BARE, marks, out], 7)
    if flags.baseline:
        command = ["evaluate", marks, "--report", folder / "report.html"]
        yield compare(f"evaluate --report, {size:,} sentences", command, flags.baseline, 3)
    if flags.baseline and flags.data:
        command = [
            "tagger",
            "train",
            flags.data.resolve() / "focus/squad-en.jsonl.gz",
            "--out",
            out,
        ]
        yield compare("tagger train, squad-en", command, flags.baseline, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the public data, for the tagger")
    parser.add_argument("--baseline", type=Path, help="a checkout of another version")
    with tempfile.TemporaryDirectory() as folder:
        print_table("Whole commands", COLUMNS, rows(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
