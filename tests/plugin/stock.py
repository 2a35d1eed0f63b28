"""What people do on a stock Label Studio, for live tests."""

import secrets
from contextlib import contextmanager

import httpx

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}


@contextmanager
def signed_in(url, email, password=None):
    """A web session. Without a password, the account is made first."""
    path = "/user/login/" if password else "/user/signup/"
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as session:
        session.get(path)
        form = {
            "email": email,
            "password": password or secrets.token_hex(12),
            "how_find_us": "Other",
            "elaborate": "",
            "csrfmiddlewaretoken": session.cookies["csrftoken"],
        }
        assert session.post(path, data=form).is_redirect
        session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
        yield session


def new_project(server, tasks, **settings):
    project = server.call("POST", "/api/projects/", json={"title": "A test", **settings})["id"]
    server.call("POST", f"/api/projects/{project}/import", json=tasks)
    return project


@contextmanager
def browsing(browser, stock_server, **device):
    """A page on which the server's owner is signed in, and which reaches nothing else."""
    url = stock_server.url
    with (
        signed_in(url, stock_server.email, stock_server.password) as web,
        browser.new_context(base_url=url, **device) as context,
    ):
        context.set_default_timeout(45_000)
        context.add_cookies([{"name": n, "value": v, "url": url} for n, v in web.cookies.items()])
        context.route(lambda to: not to.startswith(url) or "heidi" in to, lambda r: r.abort())
        yield context.new_page()
