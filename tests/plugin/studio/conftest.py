import secrets
from contextlib import ExitStack

import pytest

from plugin.client import Server
from tests.plugin.stock import signed_in


@pytest.fixture(scope="module")
def people(stock_server):
    """Three annotators' sessions, by the names that they should get."""
    tag = secrets.token_hex(3)
    with ExitStack() as stack:
        ann, bo, cy = (
            stack.enter_context(signed_in(stock_server.url, f"{name}-{tag}@example.org"))
            for name in ("ann", "bo", "cy")
        )
        user = ann.get("/api/current-user/whoami").json()["id"]
        name = {"first_name": "Änne", "last_name": tag}
        ann.patch(f"/api/users/{user}/", json=name).raise_for_status()
        yield {f"Änne {tag}": ann, f"bo-{tag}@example.org": bo, f"cy-{tag}@example.org": cy}


@pytest.fixture
def server(stock_server, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_URL", stock_server.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", stock_server.token)
    with Server(stock_server.url, stock_server.token) as connection:
        yield connection
