"""The routes of release 1, with its requests and the keys of its replies, spelled out."""

import hashlib
import secrets

import httpx
import pytest

from plugin.client import Server
from tests.plugin.stock import new_project

pytestmark = pytest.mark.live

API = "/focuscrowd/api"


def test_the_routes_of_release_1(live_server):
    campaign, seat, key = (secrets.token_hex(size) for size in (4, 12, 16))
    link = {"link_digest": hashlib.sha256(key.encode()).hexdigest(), "language": "en"}
    with (
        Server(live_server.url, live_server.token) as server,
        httpx.Client(base_url=live_server.url) as browser,
    ):
        project = new_project(server, [{"assignment": "a"}, {"assignment": "b"}])
        order = link | {
            "campaign": campaign,
            "state": "working",
            "project": project,
            "completion_url": "",
        }
        made = server.call("PUT", f"{API}/seats/{seat}", json=order)
        assert made.keys() >= {"key", "order", "user", "participant", "seen_at", "changed_at"}
        assert made["order"].items() >= order.items()

        assert browser.get(f"/focuscrowd/enter?key={key}").headers["location"] == "/focuscrowd/"
        assert (
            browser.get("/focuscrowd/").headers["location"]
            == f"/projects/{project}/data?labeling=1"
        )
        news = server.call("GET", f"{API}/campaigns/{campaign}/news", params={"since": 0})
        assert [row["key"] for row in news["seats"]] == [seat]
        assert 0 < news["seats"][0]["seen_at"] <= news["now"]

        first, second = server.call("GET", f"{API}/projects/{project}/tasks")
        assert first.keys() >= {"id", "assignment", "updated_at", "annotations"}
        browser.post(
            f"/api/tasks/{first['id']}/annotations", json={"result": []}
        ).raise_for_status()
        both = [first["id"], second["id"]]
        assert server.call("POST", f"{API}/projects/{project}/withdraw", json=both) == [first["id"]]
        [left] = server.call("GET", f"{API}/projects/{project}/tasks")
        keys = {"id", "completed_by", "result", "was_cancelled", "lead_time", "updated_at"}
        assert left["annotations"][0].keys() >= keys

        terms = link | {"capacity": 1, "id_parameter": "PID", "consent": "We store little."}
        assert server.call("PUT", f"{API}/campaigns/{campaign}/door", json=terms) == {}
        join = f"/focuscrowd/join?key={key}&PID=p1"
        assert "We store little." in browser.get(join).text
        assert browser.post(join).headers["location"] == "/focuscrowd/"

        assert server.call("DELETE", f"{API}/seats/{seat}") == {}
        assert browser.get(f"/api/projects/{project}").status_code == 403
