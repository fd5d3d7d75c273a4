"""`open`, and who its server lets in."""

import socket
import stat
from urllib.parse import urlsplit

import pytest
import requests

from daemon import paths
from daemon.config import Config
from daemon.web.server import Page
from tests.browser import served
from tests.builders import store_item


class Client(requests.Session):
    def __init__(self, address):
        super().__init__()
        self.trust_env = False
        self.base, self.token = address.split("/#token=")
        self.headers["Authorization"] = f"Bearer {self.token}"

    def request(self, method, url, **options):
        return super().request(method, self.base + url, timeout=30, **options)


@pytest.fixture
def client(database):
    """A client of the page as the daemon serves it."""
    page = Page(Config(page_port=0), database)
    with Client(page.launcher.url) as client:
        yield client
    page.close()


def launchers():
    return list((paths.state_dir() / "pages").iterdir())


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer wröng"}, 401),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1:1"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_others_can_neither_read_nor_change(client, cli, database, headers, status):
    item = store_item(database)
    for response in (
        client.get("/api/views/review", headers=headers),
        client.get(f"/api/items/{item.id}", headers=headers),
        client.post("/api/decisions/done", json={"ids": [item.id]}, headers=headers),
    ):
        assert (response.status_code, list(response.json())) == (status, ["error"])
    assert cli.json("list")[0]["status"] == "suggested"


def test_responses_are_locked_down_and_set_no_cookie(client):
    for path in ("/", "/static/main.js", "/api/views/mine", "/missing"):
        response = client.get(path)
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert not {"set-cookie", "access-control-allow-origin"} & {name.lower() for name in response.headers}
        assert client.token not in response.text


def test_open_gives_the_browser_a_private_file_and_not_the_token(client, cli, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\n')
    browser.chmod(0o700)
    done = cli("open", env={"BROWSER": str(browser)})

    (launcher,) = launchers()
    assert (tmp_path / "arguments").read_text().strip() == launcher.as_uri()
    assert stat.S_IMODE(launcher.stat().st_mode) == 0o600
    assert client.token in launcher.read_text()
    assert client.token not in done.stdout + done.stderr


def test_open_serves_by_itself_and_trusts_no_dead_server(database, tmp_path):
    with served(tmp_path) as (first, process):
        process.kill()
    with served(tmp_path) as (second, process), Client(second) as client:
        assert client.token not in first
        assert client.get("/api/views/review").ok
        assert len(launchers()) == 1
        process.terminate()
        assert process.wait(30) == 0
        assert client.token not in process.stderr.read()
    assert launchers() == []


def test_a_taken_port_does_not_stop_the_page(database):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        page = Page(Config(page_port=port), database)
        page.close()
    assert urlsplit(page.launcher.url).port != port


@pytest.mark.parametrize(
    ("decision", "body", "cause"),
    [
        ("done", {"ids": [1, 99]}, "no item 99"),
        ("done", {"ids": "all"}, "ids"),
        ("edit", {"ids": [1], "title": " "}, "a title needs"),
        ("edit", {"ids": [1], "title": "New", "due": "whenever"}, "not a date"),
        ("edit", {"ids": [1], "agent": "butler"}, "no agent"),
        ("snooze", {"ids": [1], "until": "2020-01-01"}, "after today"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(client, database, decision, body, cause):
    store_item(database)
    before = client.get("/api/items/1").json()
    response = client.post(f"/api/decisions/{decision}", json=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]
    assert client.get("/api/items/1").json() == before


def test_undo_hands_the_fields_back_to_the_mail(client, database):
    item = store_item(database, due="2027-03-04", due_text="Thursday")
    step = client.post("/api/decisions/edit", json={"ids": [item.id], "due": ""}).json()
    assert client.post("/api/undo", json=step).ok
    with database.read() as session:
        item = session.get(type(item), item.id)
    assert (item.due, item.due_text, item.touched) == ("2027-03-04", "Thursday", [])


def test_undo_leaves_what_was_changed_elsewhere(client, cli, database):
    first, second = store_item(database), store_item(database)
    step = client.post("/api/decisions/accept", json={"ids": [first.id, second.id]}).json()
    cli("done", first.id)
    assert client.post("/api/undo", json=step).json() == {"ids": [second.id]}
    assert [item["status"] for item in cli.json("list", "--all")] == ["done", "suggested"]


def test_undo_removes_a_typed_todo_unless_it_was_changed_elsewhere(client, cli):
    edited, untouched = (client.post("/api/items", json={"text": "call the dentist tomorrow"}).json() for _ in range(2))
    cli("edit", edited["item"]["id"], "--title", "Call the vet")
    assert client.post("/api/undo", json={"step": untouched["step"]}).json() == {"ids": [untouched["item"]["id"]]}
    assert client.post("/api/undo", json={"step": edited["step"]}).status_code == 410
    assert [item["title"] for item in cli.json("list", "--all")] == ["Call the vet"]
