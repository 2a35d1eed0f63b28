"""The server's tables of release 1 are migrated, and their links still lead where they did."""

import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from plugin.server.launcher import PrivateServer, free_port
from tests.plugin.conftest import DATABASE

SAMPLE = Path(__file__).parents[2] / "stored" / "campaign-1" / "server.sql"
REMOVE_OURS = """
DROP TABLE focuscrowd_seat;
DROP TABLE focuscrowd_door;
DROP TABLE focuscrowd_wording;
DELETE FROM django_migrations WHERE app = 'focuscrowd';
"""


@pytest.mark.live
def test_the_tables_of_release_1(server_folder, tmp_path):
    with closing(sqlite3.connect(server_folder(tmp_path) / DATABASE)) as database:
        database.executescript(REMOVE_OURS + SAMPLE.read_text("utf-8"))
    join = f"/focuscrowd/join?key={'d' * 32}&PROLIFIC_PID="
    with (
        PrivateServer(tmp_path, port=free_port()) as server,
        httpx.Client(base_url=server.url, follow_redirects=True, timeout=60) as browser,
    ):
        browser.cookies["focuscrowd-browser"] = "b" * 32
        for link in (f"{join}p1", f"/focuscrowd/enter?key={'e' * 32}"):
            assert "cc=DONE" in browser.get(link).text
        assert "We store little." in browser.get(f"{join}p2").text
