"""Signing in to Microsoft, and the Graph client, against the stand-in."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from urllib.parse import parse_qs, urlsplit

import pytest

from daemon import paths
from daemon.config import Account
from daemon.errors import PassingError, UserError
from daemon.microsoft.graph import Graph, GraphError
from daemon.microsoft.signin import access_token, mail_scopes, todo_scopes
from tests.loopback import make_certificates
from tests.microsoft import CLIENT_ID, Microsoft


@pytest.fixture
def graph(microsoft):
    microsoft.route("GET", "/things", "Mail.Read")(lambda: microsoft.paged([{"id": n} for n in range(5)]))
    microsoft.route("POST", "/things", "Mail.Read")(lambda: {"id": 5})
    microsoft.route("GET", "/tasks", "Tasks.ReadWrite")(lambda: {})
    microsoft.route("GET", "/portal", "Mail.Read")(lambda: "<html>Sign in to the Wi-Fi</html>")
    account = microsoft.signed_in(mail_scopes)
    with closing(Graph(account, mail_scopes(account))) as graph:
        yield graph


def test_paging_goes_on_past_an_empty_page(graph):
    assert [thing["id"] for thing in graph.values("/things")] == [0, 1, 2, 3, 4]


def test_a_refused_token_is_renewed_and_each_rotated_one_saved_privately(graph, microsoft):
    for _ in range(3):
        microsoft.access_tokens.clear()
        assert graph.call("GET", "/things")["value"]
    assert (paths.state_dir() / "tokens" / "work.json").stat().st_mode & 0o777 == 0o600


def test_a_revoked_sign_in_asks_for_login(graph, microsoft):
    microsoft.access_tokens.clear()
    microsoft.refresh_tokens.clear()
    with pytest.raises(UserError, match=r"AADSTS700082.*smart-todo login work"):
        graph.call("GET", "/things")


def test_a_busy_sign_in_service_is_a_passing_fault(graph, microsoft):
    microsoft.access_tokens.clear()
    microsoft.fail(503, "busy", path="/token", retry_after=90)
    with pytest.raises(PassingError) as caught:
        graph.call("GET", "/things")
    assert caught.value.retry_after == 90
    assert graph.call("GET", "/things")["value"]


def test_a_short_delay_is_waited_out_and_a_long_one_handed_on(graph, microsoft):
    microsoft.fail(429, "TooManyRequests", retry_after=0, times=2)
    assert graph.call("POST", "/things") == {"id": 5}
    for delay in (300, format_datetime(datetime.now(UTC) + timedelta(seconds=300), usegmt=True)):
        microsoft.fail(429, "TooManyRequests", retry_after=delay)
        with pytest.raises(PassingError, match="throttling") as caught:
            graph.call("GET", "/things")
        assert caught.value.retry_after == pytest.approx(300, abs=30)


def test_a_write_that_may_have_happened_is_not_repeated(graph, microsoft):
    microsoft.fail(504, "UnknownError", retry_after=0)
    with pytest.raises(PassingError):
        graph.call("POST", "/things")
    assert microsoft.requests == [("POST", "/v1.0/things")]


def test_a_refusal_gives_the_request_id_and_not_the_message(graph):
    with pytest.raises(GraphError, match=r"403 ErrorAccessDenied, request id [\da-f-]{36}.*adminconsent") as caught:
        graph.call("GET", "/tasks")
    assert "display" not in str(caught.value)


def test_a_page_that_is_not_json_is_a_passing_fault(graph):
    with pytest.raises(PassingError, match="not JSON"):
        graph.call("GET", "/portal")


def test_the_token_follows_no_link_or_redirect_to_another_server(graph, microsoft):
    other = Microsoft(microsoft.certificates)
    try:
        with pytest.raises(UserError, match="gets no token"):
            graph.call("GET", f"{other.url}/v1.0/things")
        microsoft.fail(302, "Moved", location=f"{other.url}/v1.0/things")
        with pytest.raises(GraphError):
            graph.call("GET", "/things")
        assert other.requests == []
    finally:
        other.close()


def test_missing_consent_gives_the_link_for_an_administrator(microsoft):
    microsoft.needs_admin = True
    with pytest.raises(UserError) as caught:
        microsoft.signed_in(mail_scopes, todo_scopes)
    link = urlsplit(str(caught.value).split()[-1])
    assert link.path == "/organizations/v2.0/adminconsent"
    assert parse_qs(link.query)["client_id"] == [CLIENT_ID]
    assert parse_qs(link.query)["scope"] == [f"{microsoft.url}/Mail.Read {microsoft.url}/Tasks.ReadWrite"]


def test_an_unknown_client_id_is_named(microsoft):
    with pytest.raises(UserError, match="Check client_id"):
        microsoft.signed_in(mail_scopes, client_id="0000")


def test_a_bad_certificate_is_refused(microsoft, tmp_path):
    with pytest.raises(UserError, match="not trusted"):
        microsoft.signed_in(mail_scopes, ca_file=make_certificates(tmp_path).ca)


def test_damaged_tokens_ask_for_login(microsoft):
    microsoft.signed_in(mail_scopes)
    (paths.state_dir() / "tokens" / "work.json").write_text("{")
    account = Account(**microsoft.settings())
    with pytest.raises(UserError, match="not signed in"):
        access_token(account, mail_scopes(account))
