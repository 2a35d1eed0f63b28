"""A campaign of the paper's size on the real server: idle polling, load, and a restart.

Run `python -m benchmarks.campaign`. It takes a quarter of an hour, and needs the extra `server`.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from focus import Corpus, simulate_crowd, write
from focus.demo.bundled import read_bundled
from plugin.campaign.runner import run_campaign
from plugin.client import TOKEN_VARIABLE
from plugin.scripted import Reader, ScriptedAnnotator
from plugin.server.launcher import PrivateServer, free_port

VOTED, UNVOTED, VOTES, PAST_ANNOTATORS, TESTS = 5637, 3000, 11, 460, 100
IDLE, WORKING, SECONDS_PER_TASK = 300, 20, 5
EXPIRE_SECONDS = 30
WATCH_SECONDS = 30
CAMPAIGN = (sys.executable, "-m", "focus", "campaign")


def large_corpus(bundled: Corpus) -> Corpus:
    """Copies of the bundled sentences: some with simulated votes, and some still to do."""
    copies = [
        replace(bundled[number % len(bundled)], id=f"s{number}", reading=None)
        for number in range(VOTED + UNVOTED)
    ]
    voted = simulate_crowd(Corpus(copies[:VOTED]), annotators=PAST_ANNOTATORS, votes=VOTES)
    return Corpus([*voted.with_tests(TESTS), *copies[VOTED:]])


def campaign(*arguments: object) -> Any:
    """What a `campaign` command prints with --json."""
    command = [*CAMPAIGN, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def links(folder: Path, prefix: str, count: int) -> list[str]:
    invited = campaign("invite", folder, *(f"{prefix}{n}" for n in range(count)))
    return [one["link"] for one in invited["invitations"]]


def arrive(link: str) -> ScriptedAnnotator:
    annotator = ScriptedAnnotator(link)
    while annotator.next_task() is None:
        time.sleep(0.2)
    return annotator


@contextmanager
def dispatcher(folder: Path) -> Iterator[None]:
    """`campaign run` in a process of its own, which ends by `kill -9`."""
    with subprocess.Popen([*CAMPAIGN, "run", folder], stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


def idle_cost(folder: Path) -> tuple[float, float]:
    """The dispatcher's requests per second and share of a core, while nobody does anything."""
    requests: list[logging.LogRecord] = []

    def count(record: logging.LogRecord) -> bool:
        requests.append(record)
        return False

    log, stop, ready = logging.getLogger("httpx"), threading.Event(), threading.Event()
    log.setLevel(logging.INFO)
    log.addFilter(count)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_campaign, folder, stop=stop, when_ready=ready.set)
        while not ready.wait(1):
            assert not running.done(), running.exception()
        time.sleep(EXPIRE_SECONDS + 5)
        before, cpu = len(requests), time.process_time()
        time.sleep(WATCH_SECONDS)
        cost = len(requests) - before, time.process_time() - cpu
        stop.set()
    log.removeFilter(count)
    return cost[0] / WATCH_SECONDS, cost[1] / WATCH_SECONDS


def work(
    link: str, delay: float, seconds: float, read: Reader, name: str
) -> tuple[list[float], int]:
    """Submit on a fixed beat. Gives each wait for the next task, and how often there was none."""
    time.sleep(delay)
    annotator = arrive(link)
    task, start = annotator.queued_task(), time.monotonic()
    waits, empty = [], 0
    for beat in range(1, int(seconds / SECONDS_PER_TASK) + 1):
        time.sleep(max(start + beat * SECONDS_PER_TASK - time.monotonic(), 0))
        clicked = time.monotonic()
        if task:
            annotator.submit(task, read(task).marks[name], SECONDS_PER_TASK)
        task = annotator.queued_task()
        empty += task is None
        waits.append(time.monotonic() - clicked)
    return waits, empty


def under_load(folder: Path, bundled: Corpus, seconds: float) -> None:
    # Careful annotators, since one who is stopped would rightly find their queue empty.
    crowd = simulate_crowd(bundled, annotators=WORKING, votes=WORKING, experts=1, spammers=0)
    read, names = Reader(crowd), crowd.votes.annotators
    started = time.monotonic()
    with ThreadPoolExecutor(WORKING) as pool:
        jobs = [
            pool.submit(work, link, n * SECONDS_PER_TASK / WORKING, seconds, read, names[n])
            for n, link in enumerate(links(folder, "working", WORKING))
        ]
    waits = np.concatenate([job.result()[0] for job in jobs])
    empty = sum(job.result()[1] for job in jobs)
    took = time.monotonic() - started
    time.sleep(5)
    recorded = campaign("status", folder)["spent"]
    print(
        f"load: {len(waits):,} turns in {took:.0f} s, {empty} with an empty queue, "
        f"{recorded:,.0f} votes in the ledger; from Submit to the next task "
        f"{np.median(waits):.2f} s (median), {np.quantile(waits, 0.95):.2f} s (95%)"
    )


def while_idle(folder: Path) -> None:
    cost = "{:.2f} requests/s, {:.1%} of a core"
    print("idle, nobody invited:", cost.format(*idle_cost(folder)))
    with dispatcher(folder), ThreadPoolExecutor(10) as pool:
        list(pool.map(arrive, links(folder, "idle", IDLE)))
    print(f"idle, {IDLE} who have come and gone:", cost.format(*idle_cost(folder)))


def measure(folder: Path, server: PrivateServer, seconds: float, *, idle: bool) -> None:
    bundled = read_bundled()[1]
    corpus = large_corpus(bundled)
    write(corpus, sentences := folder.with_name("sentences.jsonl"))
    campaign("init", folder, sentences, "--join", server.url, "--port", free_port())
    settings = (folder / "campaign.toml").read_text()
    quick = settings.replace("expire_minutes = 10", f"expire_minutes = {EXPIRE_SECONDS / 60}")
    (folder / "campaign.toml").write_text(quick)
    print(f"ledger: {len(corpus):,} sentences, {len(corpus.votes):,} votes")

    if idle:
        while_idle(folder)
    with dispatcher(folder):
        arrive(links(folder, "first", 1)[0])  # the clock starts once the campaign is up
        under_load(folder, bundled, seconds)
    [link], started = links(folder, "late", 1), time.monotonic()
    with dispatcher(folder):
        arrive(link)
        print(f"restart: a newcomer has a task {time.monotonic() - started:.1f} s after the start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="how long the load lasts")
    parser.add_argument("--skip-idle", action="store_true", help="leave out the idle annotators")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as temporary,
        PrivateServer(Path(temporary, "server"), port=free_port()) as server,
    ):
        os.environ[TOKEN_VARIABLE] = server.token
        measure(
            Path(temporary, "campaign"), server, arguments.seconds, idle=not arguments.skip_idle
        )
        started = time.monotonic()
        server.start()
        print(f"restart of Label Studio itself: {time.monotonic() - started:.1f} s")


if __name__ == "__main__":
    main()
