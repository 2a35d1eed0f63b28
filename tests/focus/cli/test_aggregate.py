import json

import pandas as pd
import pytest

from tests.focus.models.crowds import classified


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    votes, truth, features = classified(votes=3)
    votes.to_csv("votes.csv", index=False)
    votes[::-1].to_csv("reversed.csv", index=False)
    truth.to_csv("gold.csv", header=["label"], index_label="task")
    truth[:50].to_csv("known.csv", header=["label"], index_label="task")
    features.to_csv("features.csv", index_label="task")
    return truth


def scores(cli, *flags):
    arguments = "aggregate", "votes.csv", "--out", "out.csv", "--gold", "gold.csv", "--json"
    return json.loads(cli(*arguments, *flags).out)


def test_each_step_from_the_vote_to_features_gains(cli, tables):
    vote, plain = scores(cli, "--method", "vote"), scores(cli)
    rich = scores(cli, "--features", "features.csv")
    assert vote["accuracy"] < plain["accuracy"] < rich["accuracy"]
    written = pd.read_csv("out.csv")
    assert list(written) == ["task", "label", "probability"]
    assert (written["label"] == tables).mean() == rich["accuracy"]
    assert written["probability"].between(1 / 3, 1).all()


@pytest.mark.parametrize("method", ["vote", "dawid-skene", "wbm"])
def test_known_labels_are_kept_and_never_scored(cli, tables, method):
    assert scores(cli, "--method", method, "--known", "known.csv")["scored"] == 250
    written = pd.read_csv("out.csv")[:50]
    assert (written["label"] == tables[:50]).all()
    assert (written["probability"] == 1).all()


@pytest.mark.parametrize("method", ["vote", "dawid-skene", "wbm"])
def test_neither_gold_nor_row_order_changes_the_labels(cli, tables, tmp_path, method):
    scores(cli, "--method", method)
    cli("aggregate", "reversed.csv", "--out", "again.csv", "--method", method)
    assert (tmp_path / "again.csv").read_text() == (tmp_path / "out.csv").read_text()


def test_the_votes_probability_and_a_task_with_no_vote(cli, tmp_path):
    votes, out = tmp_path / "votes.csv", tmp_path / "out.csv"
    votes.write_text("task,worker,label\nt10,a,no\nt10,b,yes\nt10,c,yes\nt2,a,\n")
    assert "1 task with no vote" in cli("aggregate", votes, "--out", out, "--method", "vote").err
    assert out.read_text().split() == ["task,label,probability", "t2,,", "t10,yes,0.625"]


@pytest.mark.parametrize(("out", "message"), [("gold.csv", "also an input"), ("o.json", ".xlsx")])
def test_refuses_a_bad_output(cli, tables, out, message):
    outcome = cli("aggregate", "votes.csv", "--gold", "gold.csv", "--out", out, fails=True)
    assert message in outcome.err


def test_columns_can_be_named_and_the_message_says_which(cli, tmp_path):
    votes, gold, out = (tmp_path / name for name in ("votes.csv", "gold.csv", "out.csv"))
    votes.write_text("question,worker,answer\nq1,a,1\nq1,b,1\nq1,c,0\nq2,a,0\n")
    gold.write_text("question,truth\nq1,1\nq2,1\n")
    command = "aggregate", votes, "--out", out, "--method", "vote"
    assert "add --column task=NAME --column label=NAME" in cli(*command, fails=True).err
    names = "--column task=question --column label=answer --column label=truth"
    outcome = cli(*command, *names.split(), "--gold", gold, "--json")
    assert json.loads(outcome.out)["accuracy"] == 0.5
    assert pd.read_csv(out)["label"].tolist() == [1, 0]


def test_a_crowdflower_report_is_read_without_its_tainted_rows(cli, tmp_path):
    rows = ["7,1,false,500,TRUE", "7,2,true,501,FALSE", "7,3,true,502,FALSE"]
    report, out = tmp_path / "report.csv", tmp_path / "out.csv"
    report.write_text("\n".join(["_unit_id,_id,_tainted,_worker_id,ok", *rows]))
    outcome = cli("aggregate", report, "--out", out, "--method", "vote", "--column", "label=ok")
    assert "left out 2 tainted rows" in outcome.err
    assert out.read_text().split()[1].startswith("7,TRUE,")
