"""Kill a busy campaign's processes at random, and then compare the ledger with the server.

Run `python -m benchmarks.campaign_soak` on Linux, with the extra `server`.
"""

import argparse
import os
import random
import signal
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from json import loads
from pathlib import Path

import focus
from benchmarks.campaign_process import CampaignProcess
from plugin.interface import read_result
from plugin.scripted import Reader, ScriptedAnnotator, Task

ANNOTATORS, SENTENCES, SIZE = 6, 3000, 5
# A worker is back at once, while the other two take a whole start, and so are killed less often.
WEIGHTS = {"worker": 8, "dispatcher": 1, "server": 1}
AGAIN_DURING_START = 0.5  # the probability of another kill before a start is complete
Votes = dict[tuple[str, str], object]


def sentences() -> focus.Corpus:
    return focus.Corpus(
        focus.Sentence(id=f"s{n}", question="Where?", tokens=["She", "is", "in", f"room{n}", "."])
        for n in range(SENTENCES)
    )


class Worker(ScriptedAnnotator):
    """Marks at random, and keeps the votes that the server has confirmed."""

    def __init__(self, link: str, name: str, read: Reader, confirmed: Votes) -> None:
        super().__init__(link)
        self.name, self.read, self.confirmed = name, read, confirmed

    def answer(self, task: Task) -> list[int]:
        return [1, 0, *random.Random(task["id"]).choices((0, 1), k=SIZE - 2)]

    def submit(self, task: Task, answer: object, seconds: float = 1.0) -> Task:
        annotation = super().submit(task, self.answer(task), seconds)
        self.confirmed[self.read(task).id, self.name] = self.answer(task)
        return annotation


def kill_one(campaign: CampaignProcess, chance: random.Random) -> str:
    server = campaign.server_processes()
    victims = {"dispatcher": [campaign.process.pid], "server": server[:1], "worker": server[1:]}
    [kind] = chance.choices(list(WEIGHTS), [WEIGHTS[k] * bool(victims[k]) for k in WEIGHTS])
    with suppress(ProcessLookupError):
        os.kill(chance.choice(victims[kind]), signal.SIGKILL)
    if kind == "dispatcher":
        campaign.process.wait()
        campaign.start()
    return f"{kind}, {'at work' if server[1:] else 'starting'}"


def wait_for_votes(campaign: CampaignProcess, confirmed: Votes, more: int) -> None:
    goal = len(confirmed) + more
    while len(confirmed) < goal:
        campaign.check_running()
        time.sleep(0.02)


def on_the_server(campaign: CampaignProcess, read: Reader, names: dict[int | None, str]) -> Votes:
    """Straight from Label Studio's tables, so that none of our routes is trusted."""
    query = (
        "SELECT data, task.project_id, result FROM task_completion JOIN task ON task.id = task_id"
    )
    with closing(sqlite3.connect(campaign.database)) as database:
        return {
            (read({"data": loads(data)}).id, names[project]): read_result(loads(result), SIZE).marks
            for data, project, result in database.execute(query)
        }


def soak(campaign: CampaignProcess, read: Reader, kills: int, seconds: float, seed: int) -> bool:
    chance, stop, killed = random.Random(seed), threading.Event(), Counter[str]()
    confirmed: Votes = {}
    invited = campaign.command("invite", *(f"a{n}" for n in range(ANNOTATORS)))["invitations"]
    crowd = [Worker(one["link"], one["name"], read, confirmed) for one in invited]
    threads = [threading.Thread(target=w.work, args=(w.answer, stop), daemon=True) for w in crowd]
    deadline, last = time.monotonic() + seconds, "worker"
    with campaign:
        for thread in threads:
            thread.start()
        while killed.total() < kills and time.monotonic() < deadline:
            if busy := last.startswith("worker") or chance.random() > AGAIN_DURING_START:
                wait_for_votes(campaign, confirmed, chance.randint(1, 10))
            time.sleep(chance.uniform(0, 0.3 if busy else 5))
            campaign.check_running()
            killed[last := kill_one(campaign, chance)] += 1
            print(f"{killed.total()} kills, {len(confirmed):,} votes", end="\r", file=sys.stderr)
        wait_for_votes(campaign, confirmed, 60)
        stop.set()
        for thread in threads:
            thread.join()
        time.sleep(5)
    campaign.command("export", "--all-marks", "--out", out := campaign.folder / "marks.jsonl")
    ledger = {(s.id, name): marks for s in focus.read(out) for name, marks in s.marks.items()}
    server = on_the_server(campaign, read, {worker.project: worker.name for worker in crowd})
    paid, kept = campaign.command("status")["spent"], confirmed.items() <= server.items()
    print(f"{killed.total()} kills: {dict(sorted(killed.items()))}")
    print(f"{len(server):,} votes on the server, {len(ledger):,} in the ledger, {paid:,.0f} paid")
    print(f"equal: {ledger == server}; all {len(confirmed):,} confirmed votes are kept: {kept}")
    return ledger == server and kept and paid == len(server)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=600, help="end after so long at most")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--database", type=Path, help="an empty, migrated one, for a quick start")
    given, corpus = parser.parse_args(), sentences()
    with tempfile.TemporaryDirectory() as temporary:
        checkout = Path(__file__).resolve().parent.parent
        campaign = CampaignProcess(checkout, Path(temporary), corpus, "--strategy", "random")
        campaign.start_from(given.database)
        sys.exit(not soak(campaign, Reader(corpus), given.kills, given.minutes * 60, given.seed))


if __name__ == "__main__":
    main()
