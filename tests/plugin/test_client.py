import json
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from plugin.client import Server, ServerError, Unavailable, connect_from_environment
from tests.plugin.stock import new_project, signed_in

TOKEN = "0123456789abcdef-secret"


@pytest.fixture
def fake():
    """A server that gives the `replies` in turn, and keeps the `requests`. None never answers."""
    state = SimpleNamespace(replies=[], requests=[])
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            state.requests.append((self.path, self.headers["Authorization"]))
            reply = state.replies.pop(0)
            if reply is None:
                finished.wait()
                return
            status, body = reply
            self.send_response(status)
            self.send_header("Location", "/login?key=private")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{listener.server_port}"
        state.stop = lambda: (listener.shutdown(), listener.socket.close())
        yield state
        finished.set()
        listener.shutdown()


@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        ((401, {"detail": f"Invalid token\n{TOKEN}."}), ServerError, "does not accept the token"),
        ((404, "<html>Not here</html>"), ServerError, "not as Label Studio does"),
        ((200, "<html>Welcome</html>"), ServerError, "not as Label Studio does"),
        ((200, []), ServerError, "not as Label Studio does"),
        ((302, ""), ServerError, "redirects to /login;"),
        ((400, {"validation_errors": {"title": ["Too short."]}}), ServerError, "title: Too short"),
        ((502, "<html>\n</html>"), Unavailable, "502: Bad Gateway"),
    ],
)
def test_a_failure_is_one_line_with_its_cause_and_without_the_token(fake, reply, kind, cause):
    fake.replies.append(reply)
    with Server(fake.url, TOKEN) as server, pytest.raises(ServerError, match=cause) as failure:
        server.check()
    assert failure.type is kind
    assert "\n" not in str(failure.value)
    assert TOKEN not in "".join(traceback.format_exception(failure.value))


def test_a_slow_or_stopped_server_is_unavailable(fake):
    fake.replies.append(None)
    with Server(fake.url, TOKEN, timeout=0.2) as server:
        with pytest.raises(Unavailable, match=r"did not answer within 0\.2 s"):
            server.check()
        fake.stop()
        with pytest.raises(Unavailable, match="cannot be reached"):
            server.check()


def test_the_sdk_does_not_repeat_a_failed_post(fake):
    fake.replies += [(503, {}), (201, {})]
    with Server(fake.url, TOKEN) as server, pytest.raises(Unavailable):
        server.sdk.projects.create(title="Once")
    assert len(fake.requests) == 1


@pytest.mark.parametrize("ending", ["", "/", "/projects", "/projects/3/data?tab=1", "/api/ "])
def test_an_address_and_a_token_work_as_people_copy_them(fake, ending):
    fake.replies.append((200, {"id": 1}))
    with Server(f"{fake.url}/studio{ending}", f"Token {TOKEN}\r\n") as server:
        server.check()
    assert fake.requests == [("/studio/api/current-user/whoami", f"Token {TOKEN}")]


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        ("", TOKEN, "set the environment variable LABEL_STUDIO_URL"),
        ("{url}", " ", "set the environment variable LABEL_STUDIO_API_KEY"),
        (TOKEN, "{url}", "must look like"),
        ("{host}", TOKEN, "must look like"),
        (f"http://me:{TOKEN}@{{host}}", TOKEN, "password"),
        ("{url}", f"{TOKEN}\nü", "copy it again"),
    ],
)
def test_unusable_settings_are_named_but_not_quoted(fake, monkeypatch, url, token, cause):
    places = {"url": fake.url, "host": fake.url.removeprefix("http://")}
    monkeypatch.setenv("LABEL_STUDIO_URL", url.format(**places))
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token.format(**places))
    with pytest.raises(ServerError, match=cause) as failure:
        connect_from_environment()
    assert TOKEN not in str(failure.value)


def test_a_deletion_between_pages_is_not_a_silent_gap(fake):
    fake.replies += [(200, {"total": 3, "tasks": [{}]}), (200, {"total": 2, "tasks": [{}]})]
    with Server(fake.url, TOKEN) as server, pytest.raises(Unavailable, match="deleted"):
        list(server.tasks(1))


@pytest.mark.live
def test_both_kinds_of_token_work_and_a_revoked_one_does_not(stock_server):
    with Server(stock_server.url, stock_server.token) as server:
        assert server.sdk.users.whoami().email == stock_server.email
    with signed_in(stock_server.url, stock_server.email, stock_server.password) as session:
        personal = session.post("/api/token/").json()["token"]
        with Server(stock_server.url, personal) as server:
            assert server.sdk.users.whoami().email == stock_server.email
        session.post("/api/token/blacklist/", json={"refresh": personal}).raise_for_status()
    for token in (personal, "f" * 40):
        with (
            Server(stock_server.url, token) as server,
            pytest.raises(ServerError, match="does not accept the token"),
        ):
            server.check()


@pytest.mark.live
def test_all_pages_of_tasks_are_read(stock_server, monkeypatch):
    monkeypatch.setattr("plugin.client.server._PAGE_SIZE", 2)
    with Server(stock_server.url, stock_server.token) as server:
        project = new_project(server, [{"n": n} for n in range(4)])
        assert [task["data"]["n"] for task in server.tasks(project)] == [0, 1, 2, 3]
