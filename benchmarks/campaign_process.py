"""A campaign that a given checkout runs in processes of its own. Linux only."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import httpx

from focus import Corpus, write
from plugin.scripted import ScriptedAnnotator
from plugin.server.launcher import free_port


class CampaignProcess:
    def __init__(self, checkout: Path, scratch: Path, corpus: Corpus, *flags: object) -> None:
        self.checkout, self.folder, self.log = checkout, scratch / "campaign", scratch / "run.log"
        self.database = self.folder / "server" / "label_studio.sqlite3"
        self._where: Any = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}}
        write(corpus, scratch / "sentences.jsonl")
        self.command("init", scratch / "sentences.jsonl", "--port", free_port(), *flags)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def command(self, name: str, *arguments: object) -> Any:
        """What a `campaign` command prints with --json."""
        line = self._line(name, *arguments, "--json")
        return json.loads(subprocess.check_output(line, stderr=subprocess.DEVNULL, **self._where))

    def start_from(self, database: Path | None) -> None:
        """Use a copy of a migrated database, if there is one, which saves a minute."""
        if database:
            self.database.parent.mkdir()
            shutil.copy(database, self.database)

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._line("run"), stderr=log, **self._where)

    def check_running(self) -> None:
        if self.process.poll() is not None:
            raise RuntimeError(f"the campaign ended by itself:\n{self.log.read_text()[-2000:]}")

    def wait_for_task(self, annotator: ScriptedAnnotator) -> None:
        while True:
            self.check_running()
            with suppress(httpx.HTTPError):
                if annotator.next_task():
                    return
            time.sleep(0.5)

    def server_processes(self) -> list[int]:
        """The server's first process, and then its workers."""
        server = _children(self.process.pid)
        return server + [worker for pid in server for worker in _children(pid)]

    def server_cpu_seconds(self) -> float:
        stats = (Path(f"/proc/{pid}/stat").read_text().split() for pid in self.server_processes())
        return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")

    def _line(self, name: str, *arguments: object) -> list[str]:
        return [
            sys.executable,
            "-m",
            "focus",
            "campaign",
            name,
            *map(str, (self.folder, *arguments)),
        ]


def _children(pid: int) -> list[int]:
    listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, check=False)
    return [int(child) for child in listing.stdout.split()]
