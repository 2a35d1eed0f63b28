import json
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from plugin.interface import Judgement, write_result
from tests.plugin.campaign.builders import RIGHT, WRONG, Stepper, houses, new_campaign, votes

pytestmark = pytest.mark.live

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
REFUSAL = "This is not open to you"

PUBLIC = {
    "GET /favicon.ico",
    "GET /focuscrowd/",
    "GET /focuscrowd/enter",
    "GET /focuscrowd/join",
    "POST /focuscrowd/join",
    "GET /health/",
    "GET /logout",
    "GET /react-app/{path}",
    "GET /static/fonts/roboto/roboto.css",
    "GET /static/{path}",
    "GET /sw-fallback.js",
    "GET /sw.js",
    "GET /user/login/",
    "POST /user/login/",
    "POST /api/token/refresh/",
}
ABOUT_NOBODY_ELSE = {
    "GET /api/current-user/hotkeys/",
    "GET /api/current-user/product-tour",
    "GET /api/current-user/whoami",
    "GET /api/dm/actions/",
    "GET /api/dm/columns/",
    "GET /api/dm/project/",
    "GET /api/dm/views/",
    "POST /api/dm/views/",
    "GET /api/label_links/",
    "GET /api/ml/",
    "GET /api/tasks/",
    "GET /api/users/",
    "GET /api/version/",
    "GET /heidi-tips/",
}
OWN = {
    "GET /api/annotations/{pk}/",
    "PATCH /api/annotations/{pk}/",
    "DELETE /api/annotations/{pk}/",
    "PATCH /api/drafts/{pk}/",
    "DELETE /api/drafts/{pk}/",
    "GET /api/projects/{pk}/",
    "GET /api/projects/{pk}/label-stream-history/",
    "GET /api/tasks/{pk}/",
    "POST /api/tasks/{pk}/annotations/",
    "POST /api/tasks/{pk}/annotations/{annotation_id}/drafts",
    "POST /api/tasks/{pk}/drafts",
    "GET /api/users/{pk}/",
}


@pytest.fixture
def scene(joined, tmp_path):
    """Two annotators, each with a project, a task, an annotation and a draft."""
    campaign = new_campaign(tmp_path / "campaign", houses(20), joined)
    stepper = Stepper(campaign)
    anna, ben = (seated(stepper, name) for name in ("anna", "ben"))
    return SimpleNamespace(campaign=campaign, stepper=stepper, anna=anna, ben=ben)


def seated(stepper, name):
    annotator = stepper.invite(name)
    annotation = stepper.answer(annotator, RIGHT)
    task = annotator.next_task()["id"]
    draft = annotator.http.post(f"/api/tasks/{task}/drafts", json={"result": []}).json()
    annotator.ids = {
        "annotations": annotation["id"],
        "drafts": draft["id"],
        "tasks": task,
        "users": annotation["completed_by"],
        "projects": annotator.project,
    }
    return annotator


def path_with(route, ids):
    """Each number in the route is the id of what the segment before it names."""
    path = route.format_map({name: f"<{name}>" for name in re.findall(r"{(\w+)}", route)})
    return re.sub(
        r"(\w*)([/.])<\w+>", lambda m: f"{m[1]}{m[2]}{ids.get(m[1], ids['projects'])}", path
    )


def answering(url, routes, ids, headers, methods=METHODS):
    """The requests that got past the guard."""
    passed = set()
    with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60) as http:
        for method in methods:  # what deletes comes last
            for route in routes:
                http.cookies.clear()
                response = http.request(method, path_with(route, ids))
                if response.status_code not in (401, 403) or REFUSAL not in response.text:
                    passed.add(f"{method} {route}")
    return passed


def test_of_every_route_only_the_allowlist_answers(scene, joined):
    anna, ben = scene.anna, scene.ben
    command = [sys.executable, Path(__file__).with_name("list_routes.py"), str(anna.ids["users"])]
    listing = subprocess.run(
        command, env=joined.environment(), cwd=joined.folder, capture_output=True, text=True
    )
    assert listing.returncode == 0, listing.stderr
    found = json.loads(listing.stdout.splitlines()[-1])
    # The admin site's pages differ only in the model, and all lie under one prefix.
    routes = [r for r in found["routes"] if not r.startswith("/admin/") or "/users/" in r]
    assert len(routes) > 200
    session = {"Cookie": "; ".join(f"{name}={value}" for name, value in anna.http.cookies.items())}
    token = {"Authorization": f"Token {found['token']}"}
    access = {"Authorization": f"Bearer {found['access']}"}
    before = votes(scene.campaign)

    assert answering(joined.url, routes, ben.ids, session) == PUBLIC | ABOUT_NOBODY_ELSE
    for credential, allowed in (
        ({}, set()),
        (token, ABOUT_NOBODY_ELSE),
        (access, ABOUT_NOBODY_ELSE),
    ):
        readable = {request for request in PUBLIC | allowed if request.startswith("GET")}
        assert answering(joined.url, routes, ben.ids, credential, ["GET"]) == readable
    scene.stepper.dispatcher.reader.read_everything()
    assert votes(scene.campaign) == before
    assert answering(joined.url, routes, anna.ids, session) == PUBLIC | ABOUT_NOBODY_ELSE | OWN

    own, other = (f"{joined.url}/api/projects/{one.project}" for one in (anna, ben))
    for credential in (token, access, {"X-Api-Key": found["token"]}):
        assert httpx.get(own, headers=credential).status_code == 200
        assert httpx.get(other, headers=credential).status_code == 403
    # With both, the view acts for the token's user, and so must the guard.
    assert ben.http.get(other, headers=token).status_code == 403


def test_queries_reach_no_other_project(scene):
    anna, ben = scene.anna, scene.ben
    next_task = "/api/dm/actions?id=next_task&project="
    for path in (
        f"{next_task}{ben.project}",
        f"{next_task}{anna.project}&project={ben.project}",
        f"/api/dm/actions?id=delete_tasks&project={anna.project}",
        f"/api/dm/actions?id=next_task&id=delete_tasks&project={anna.project}",
    ):
        assert anna.http.post(path, json={}).status_code == 403, path
    for path in (
        f"/api/dm/project?project={ben.project}",
        f"/projects/{ben.project}/data?labeling=1",
        f"/projects/{anna.project}/data",
        "/static/%2e%2e/settings/base.py",
        "/user/signup/",
    ):
        assert anna.http.get(path).status_code == 403, path
    chosen = {
        "project": ben.project,
        "selectedItems": {"all": False, "included": [ben.ids["tasks"]]},
    }
    task = anna.http.post(f"{next_task}{anna.project}", json=chosen).json()
    assert task["id"] == anna.ids["tasks"]
    assert anna.http.get("/api/users").json() == []
    assert anna.http.get(f"/api/tasks?project={anna.project}").json()["tasks"] == []


def test_a_body_cannot_name_another_task_or_author(scene):
    anna, ben = scene.anna, scene.ben
    forged = {
        "result": write_result(Judgement(WRONG)),
        "task": ben.ids["tasks"],
        "project": ben.project,
        "completed_by": ben.ids["users"],
        "ground_truth": True,
    }
    made = anna.http.post(f"/api/tasks/{anna.ids['tasks']}/annotations", json=forged).json()
    edited = anna.http.patch(f"/api/annotations/{made['id']}", json=forged).json()
    for annotation in (made, edited):
        kept = [annotation[key] for key in ("task", "project", "completed_by", "ground_truth")]
        assert kept == [anna.ids["tasks"], anna.project, anna.ids["users"], False]
    path = f"/api/annotations/{made['id']}"
    assert anna.http.patch(path, data={"task": ben.ids["tasks"]}).status_code == 400
    assert anna.http.patch(path, json={"result": ["x" * 300_000]}).status_code == 413


def test_secrets_are_private_and_unlogged(scene, joined):
    secrets = [joined.folder / name for name in ("owner-token", "owner-password", "signing-key")]
    secrets.append(scene.campaign.folder / "secret")
    assert {path.stat().st_mode & 0o777 for path in secrets} == {0o600}
    key = scene.anna.link.partition("key=")[2]
    stored = b"".join(path.read_bytes() for path in joined.folder.glob("label_studio.sqlite3*"))
    assert key.encode() not in stored
    for secret in (key, *(path.read_text().strip() for path in secrets)):
        assert secret not in joined.log.read_text()


def test_the_owner_signs_in_with_the_stored_password(live_server):
    with httpx.Client(base_url=live_server.url) as http:
        form = {
            "csrfmiddlewaretoken": http.get("/user/login/").cookies["csrftoken"],
            "email": "owner@focuscrowd.invalid",
            "password": (live_server.folder / "owner-password").read_text(),
        }
        assert http.post("/user/login/", data=form).status_code == 302
        assert http.get("/api/projects").status_code == 200
        assert http.get("/heidi-tips/").json() == {}
