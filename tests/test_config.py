"""The configuration file, and where passwords come from."""

import re
from pathlib import Path

import pytest

from daemon.config import Account, Config, Section, load_config
from daemon.errors import UserError
from daemon.providers import provider_of
from daemon.secrets import password_of

ROOT = Path(__file__).parent.parent
BARE = '[[accounts]]\nname = "work"\naddresses = ["sam@example.org"]\n'
ACCOUNT = BARE + 'host = "127.0.0.1"\n'
CALDAV = '[caldav]\nusername = "sam"\n'


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "config.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(tmp_path / "config.toml")

    return load


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("pol_minutes = 5", 'unknown key "pol_minutes". Did you mean "poll_minutes"?'),
        (ACCOUNT + "Port = 993", 'accounts #1: unknown key "Port". Did you mean "port"?'),
        (BARE + 'server = "x"', 'Did you mean "host"?'),
        (ACCOUNT + "poll_minutes = 5", '"poll_minutes" belongs at the top'),
        ('host = "x"', '"host" belongs under [[accounts]]'),
        (ACCOUNT + 'password = "hunter2"', "secrets stay out of this file"),
        (ACCOUNT + 'client_secret = "hunter2"', "secrets stay out of this file"),
        (ACCOUNT + "password_command = hunter2", "not valid TOML: Invalid value (at line 5"),
        ("poll_minutes =\xa05", "no-break space"),
        (ACCOUNT + 'port = "hunter2"', "accounts #1, port: should be a valid integer"),
        (ACCOUNT + "port = true", "port: should be a number"),
        (ACCOUNT + "history_days = -1", "history_days: should be greater than or equal to 0"),
        (ACCOUNT + 'security = "none"', "security: should be 'tls' or 'starttls'"),
        (ACCOUNT + "folders = []", "folders: should not be empty"),
        (BARE + 'path = ""', "path: should be one line of text, and not empty"),
        (ACCOUNT + 'path = "Mail"', '"host" does not apply to an account with a path'),
        (ACCOUNT + 'provider = "outlook"', '"client_id" is missing'),
        (ACCOUNT + ACCOUNT.replace("work", "Work"), 'the account name "Work" is taken'),
        (BARE, 'give one of "provider", "host" and "path"'),
        (BARE + 'host = "imap.example.org:993"', "a bare host name"),
        (ACCOUNT.replace("sam@example.org", "Sam <sam@example.org>"), "addresses #1: should be a bare address"),
        (ACCOUNT.replace('"work"', '"../work"'), "name: should be a short name"),
        (ACCOUNT.replace("[[accounts]]", "[accounts]"), "double brackets"),
        ("poll_minutes = 0", "poll_minutes: should be greater than 0"),
        ("poll_minutes = nan", "poll_minutes: should be"),
        (CALDAV, "caldav, url: is missing"),
        (CALDAV + 'url = "http://cloud.example.org"', "plain http is only for this machine"),
        (CALDAV + 'url = "https://sam:hunter2@cloud.example.org"', "must not hold a user name or password"),
        (ACCOUNT + CALDAV + 'url = "https://example.org"\naccounts = ["wrk"]', 'there is no account "wrk"'),
        (ACCOUNT + '[microsoft_todo]\naccount = "work"', "needs an account whose provider"),
        (ACCOUNT.encode("utf-16"), "Save it as UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 2_000_000, "over 1,000,000 bytes", id="long"),
    ],
)
def test_a_mistake_is_named_in_one_line_without_its_value(load, content, expected):
    with pytest.raises(UserError) as caught:
        load(content)
    assert expected in str(caught.value)
    assert not re.search("hunter2|\n", str(caught.value))


def test_a_file_as_people_save_it_means_the_same(load):
    clean = ACCOUNT + 'provider = "gmail"\nsecurity = "tls"\nfolders = ["Entwürfe"]\n'
    typed = clean.replace("sam@example", " Sam@Example").replace("gmail", "Gmail").replace("tls", "TLS")
    assert load("\ufeff" + typed.replace("ü", "u\u0308").replace("\n", "\r\n")) == load(clean)


def test_relative_paths_start_at_the_file(load, tmp_path, home):
    config = load('models_dir = "~/models"\n' + ACCOUNT + 'ca_file = "bridge.pem"')
    assert (config.models_dir, config.accounts[0].ca_file) == (home / "models", tmp_path / "bridge.pem")


def test_only_the_default_file_may_be_missing(tmp_path):
    assert load_config(None) == Config()
    with pytest.raises(UserError, match="No such file"):
        load_config(tmp_path / "none.toml")


def test_the_example_is_valid_with_and_without_its_comments(load):
    example = (ROOT / "config.example.toml").read_text()
    assert len(load(example).accounts) == 1
    assert len(load(re.sub(r"(?m)^# (?=\[|\w+ = )", "", example)).accounts) == 3


def test_every_key_is_documented():
    manual = (ROOT / "docs" / "configuration.md").read_text()
    sections = [Section]
    for section in sections:
        sections += section.__subclasses__()
    assert [
        key for section in sections for key in section.model_fields if not re.search(rf"[`\[]{key}[`\]]", manual)
    ] == []


@pytest.mark.parametrize(
    ("address", "provider"),
    [("a@GMail.com", "gmail"), ("a@hotmail.co.uk", "outlook"), ("a@me.com", "icloud"), ("a@live.example.org", None)],
)
def test_an_address_can_give_its_provider_away(address, provider):
    assert provider_of(address) == provider


def account(**settings):
    return Account(name="work", addresses=["sam@example.org"], host="127.0.0.1", **settings)


def test_a_password_is_the_first_line_of_the_command():
    assert password_of(account(password_command=r"printf ' pâté \r\nnotes\n'")) == " pâté "


@pytest.mark.parametrize(
    ("command", "expected"),
    [("echo hunter2 >&2; exit 3", "status 3"), ("hunter2", "not found"), ("true hunter2", "gave no password")],
)
def test_a_failing_command_is_not_quoted(command, expected):
    with pytest.raises(UserError, match=expected) as caught:
        password_of(account(password_command=command))
    assert "hunter2" not in str(caught.value)


def test_a_systemd_credential_is_named_after_the_account(tmp_path, monkeypatch):
    (tmp_path / "work").write_bytes(b"\xef\xbb\xbfhunter2\r\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert password_of(account()) == "hunter2"
