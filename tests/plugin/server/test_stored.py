"""The server's stored tables are migrated, and their links still lead where they did."""

import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from plugin.server.launcher import PrivateServer, free_port
from tests.plugin.conftest import DATABASE

STORED = Path(__file__).parents[2] / "stored"
REMOVE_OURS = """
DROP TABLE focuscrowd_seat;
DROP TABLE focuscrowd_door;
DROP TABLE focuscrowd_wording;
DELETE FROM django_migrations WHERE app = 'focuscrowd';
"""


@pytest.mark.live
@pytest.mark.parametrize("sample", ["campaign-1", "campaign-1-labels"])
def test_stored_tables(server_folder, tmp_path, sample):
    with closing(sqlite3.connect(server_folder(tmp_path) / DATABASE)) as database:
        database.executescript(REMOVE_OURS + (STORED / sample / "server.sql").read_text("utf-8"))
    join = f"/focuscrowd/join?key={'d' * 32}&PROLIFIC_PID="
    with (
        PrivateServer(tmp_path, port=free_port()) as server,
        httpx.Client(base_url=server.url, follow_redirects=True, timeout=60) as browser,
    ):
        browser.cookies["focuscrowd-browser"] = "b" * 32
        for link in (f"{join}p1", f"/focuscrowd/enter?key={'e' * 32}"):
            assert "cc=DONE" in browser.get(link).text
        assert "We store little." in browser.get(f"{join}p2").text
