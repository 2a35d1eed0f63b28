import json
import os
import random
import signal
import subprocess
from statistics import mean

import pytest

import focus
from plugin.campaign import people
from plugin.campaign.hosts.connecting import campaign_server
from plugin.interface import read_result
from plugin.scripted import Reader
from tests.plugin.campaign.builders import (
    RIGHT,
    WRONG,
    houses,
    new_campaign,
    running_command,
    votes,
    wait_for,
    working,
)

pytestmark = pytest.mark.live

HARD = {f"s{number}" for number in range(0, 24, 4)}


def test_the_spammer_is_stopped_hard_sentences_get_more_votes_and_it_ends(joined, tmp_path, cli):
    corpus = houses(24, tests=12)
    campaign, read = (
        new_campaign(tmp_path / "campaign", corpus, joined, max_votes=6),
        Reader(corpus),
    )

    def careful(name):
        def answer(task):
            sentence = read(task).id
            chance = random.Random(name + sentence)
            return [1, *chance.choices((0, 1), k=4)] if sentence in HARD else RIGHT

        return answer

    *good, spammer = people.invite(campaign, [*"abcdefg", "spammer"])
    answers = {one.link: careful(one.name) for one in good} | {spammer.link: lambda task: WRONG}
    with running_command(campaign.folder, "--until-done") as run:
        with working({spammer.link: answers.pop(spammer.link)}) as [stopped]:
            wait_for(lambda: stopped.notice in ("stopped", "finished"), 300)
            assert stopped.notice == "stopped"
        with working(answers) as crowd:
            assert run.wait(300) == 0
    assert {one.notice for one in crowd} == {"finished"}

    status = json.loads(cli("campaign", "status", campaign.folder, "--json").out)
    work = {row["annotator"]: row for row in status["annotators"]}
    assert [name for name, row in work.items() if not row["counts"]] == ["spammer"]
    assert work["spammer"]["pay"] == work["spammer"]["tasks"] > 0
    assert (status["open"], status["pending"]) == (0, 0)

    cli("campaign", "export", campaign.folder, "--out", tmp_path / "marks.jsonl")
    marks = focus.read(tmp_path / "marks.jsonl")[:24]
    assert "spammer" not in marks.votes.annotators
    costs, counts = focus.consensus_cost(marks), marks.votes.per_sentence
    assert mean(counts[costs > 0.25].tolist()) >= mean(counts[costs <= 0.25].tolist()) + 2


def on_the_server(campaign, read):
    """Every annotation, by Label Studio's own route."""
    found = []
    with campaign_server(campaign) as server:
        for seat in campaign.ledger.seats.all():
            for task in server.tasks(seat.project):
                for annotation in task["annotations"]:
                    marks = read_result(annotation["result"], 5).marks
                    found.append(((read(task).id, seat.annotator), marks))
    return found


def children_of(pid):
    """The ids of the processes that this one has started."""
    listing = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True)
    return [int(child) for child in listing.stdout.split()]


def test_after_killing_each_process_the_ledger_equals_the_server(server_folder, tmp_path, cli):
    corpus = houses(25)
    campaign = new_campaign(tmp_path / "c", corpus, strategy="random", max_votes=3)
    server_folder(campaign.folder / "server")
    read = Reader(corpus)

    def answer(task):
        return [1, *random.Random(task["id"]).choices((0, 1), k=4)]

    answers = {one.link: answer for one in people.invite(campaign, list("abc"))}
    with working(answers, pause=0.2) as crowd:
        with running_command(campaign.folder) as first:
            wait_for(lambda: len(votes(campaign)) >= 10, 300)
            assert "already running" in cli("campaign", "run", campaign.folder, fails=True).err
            [server] = children_of(first.pid)
            workers = children_of(server)
            os.kill(workers[0], signal.SIGKILL)
            wait_for(lambda: set(children_of(server)) - set(workers))
            os.kill(server, signal.SIGKILL)
            [starting] = wait_for(lambda: set(children_of(first.pid)) - {server})
            os.kill(starting, signal.SIGKILL)
            so_far = len(votes(campaign))
            wait_for(lambda: len(votes(campaign)) >= so_far + 15, 300)
            first.kill()
        assert len(votes(campaign)) < 75
        with running_command(campaign.folder):
            wait_for(lambda: {one.notice for one in crowd} == {"finished"}, 300)
            annotations = on_the_server(campaign, read)
    assert sorted(annotations) == sorted(votes(campaign).items())
    assert len(annotations) == campaign.ledger.spent() == 75
    assert "SECRET_KEY not found" not in (campaign.folder / "server" / "server.log").read_text()
    assert "key=" not in (tmp_path / "run.log").read_text()
