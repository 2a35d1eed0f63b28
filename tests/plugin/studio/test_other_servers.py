"""What hosted editions and proxies do, played by a proxy in front of the real stock server."""

import json
import secrets
from contextlib import ExitStack

import httpx
import pytest

import focus
from focus import Corpus, Sentence
from plugin.client import Server, Unavailable, connection
from plugin.interface import Judgement, write_result
from tests.plugin.proxy import proxy
from tests.plugin.stock import signed_in

pytestmark = pytest.mark.live

BAD_GATEWAY = httpx.Response(502, text="<html>Bad Gateway</html>")


@pytest.fixture
def direct(stock_server):
    with Server(stock_server.url, stock_server.token) as server:
        yield server


@pytest.fixture
def behind(stock_server, monkeypatch):
    """Sends the commands through a proxy."""
    monkeypatch.setattr(connection, "_FIRST_PAUSE_SECONDS", 0.01)

    def start(meddle=lambda request, forward: forward(request), token=stock_server.token):
        url = stack.enter_context(proxy(stock_server.url, meddle))
        monkeypatch.setenv("LABEL_STUDIO_URL", url)
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
        return url

    with ExitStack() as stack:
        yield start


@pytest.fixture
def sentences(tmp_path):
    corpus = Corpus(Sentence(id=f"s{n}", tokens=["in", f"Haus{n}"]) for n in range(3))
    focus.write(corpus, tmp_path / "in.jsonl")
    return tmp_path / "in.jsonl"


@pytest.fixture
def project(cli, behind, direct, sentences):
    behind()
    project = json.loads(cli("studio", "import", sentences, "--json").out)["project"]
    for task in list(direct.tasks(project)):
        direct.sdk.annotations.create(task["id"], result=write_result(Judgement([0, 1])))
    return project


@pytest.fixture
def personal_token(stock_server):
    with signed_in(stock_server.url, stock_server.email, stock_server.password) as session:
        token = session.post("/api/token/").json()["token"]
        yield token
        session.post("/api/token/blacklist/", json={"refresh": token}).raise_for_status()


def test_a_push_outlives_tokens_and_failed_renewals(cli, behind, direct, project, personal_token):
    used, renewals = set(), []

    def meddle(request, forward):
        if "token/refresh" in request.url.path:
            renewals.append(request)
            return BAD_GATEWAY if len(renewals) % 2 == 0 else forward(request)
        if (token := request.headers["Authorization"]) in used:  # each lasts for one request
            request.headers["Authorization"] = f"{token}-expired"
        used.add(token)
        return forward(request)

    behind(meddle, personal_token)
    cli("studio", "push", "--project", project)
    assert [len(task["predictions"]) for task in direct.tasks(project)] == [1, 1, 1]
    assert len(renewals) > 10


def test_a_campaign_takes_a_failed_renewal_as_an_outage(behind, personal_token):
    replies = [BAD_GATEWAY]
    url = behind(lambda request, forward: replies.pop() if replies else forward(request))
    with Server(url, personal_token) as server:
        with pytest.raises(Unavailable, match="502"):
            server.check()
        server.check()


def test_a_rate_limit_is_waited_out(cli, behind, direct, sentences, monkeypatch):
    limited, pauses = set(), []
    monkeypatch.setattr(connection.time, "sleep", pauses.append)

    def meddle(request, forward):
        if request.url.path in limited:
            return forward(request)
        limited.add(request.url.path)
        return httpx.Response(429, headers={"Retry-After": "7"}, json={})

    behind(meddle)
    project = json.loads(cli("studio", "import", sentences, "--json").out)["project"]
    assert len(list(direct.tasks(project))) == 3
    assert pauses == [7] * len(limited) != []


@pytest.mark.parametrize("ending", ["completed", "failed"])
def test_a_background_import_is_followed_to_its_end(cli, behind, direct, sentences, ending):
    held, states, title = [], ["created", "in_progress", ending], secrets.token_hex(8)

    def meddle(request, forward):
        if request.url.path.endswith("/import"):
            held.append(request)
            return httpx.Response(201, json={"import": 5})
        if not request.url.path.endswith("/imports/5/"):
            return forward(request)
        state = {"status": states.pop(0), "error": "No room."}
        if state["status"] == "completed":
            state["task_count"] = forward(held.pop()).json()["task_count"]
        return httpx.Response(200, json=state)

    behind(meddle)
    outcome = cli("studio", "import", sentences, "--title", title, fails=ending == "failed")
    made = [project.task_number for project in direct.sdk.projects.list(title=title).items]
    assert (made, "No room" in outcome.err) == (([], True) if ending == "failed" else ([3], False))


def test_dropped_predictions_are_not_reported_as_pushed(cli, behind, project):
    def meddle(request, forward):
        if request.url.path.endswith("/import/predictions"):
            kept, token = json.loads(request.content)[1:], request.headers["Authorization"]
            request = httpx.Request(
                "POST", request.url, json=kept, headers={"Authorization": token}
            )
        return forward(request)

    behind(meddle)
    outcome = cli("studio", "push", "--project", project, "--json")
    counts = json.loads(outcome.out)
    assert (counts["predictions_created"], counts["predictions_dropped"]) == (2, 1)
    assert "dropped 1 new prediction" in outcome.err


def test_pull_needs_no_list_of_users(cli, behind, project, stock_server, tmp_path):
    refusal = httpx.Response(403, json={"detail": "You do not have permission."})
    behind(lambda request, forward: refusal if "/users" in request.url.path else forward(request))
    pulled = cli("studio", "pull", "--project", project, "--out", tmp_path / "m.jsonl", "--json")
    assert json.loads(pulled.out)["votes_by_annotator"] == {stock_server.email: 3}
