"""`init`, `login` and the systemd unit. Every provider's address is overridden to loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from daemon import paths
from daemon.config import load_config
from tests import caldav_servers
from tests.builders import ME
from tests.mail_servers import PASSWORD, require_program, write_config
from tests.microsoft import CLIENT_ID

UNIT = Path(__file__).parent.parent / "systemd" / "smart-todo.service"
BROWSER = """
import html, re, sys, requests
page = requests.get(sys.argv[1], verify={ca!r}).text
fields = dict(re.findall(r'name="(.*?)" value="(.*?)"', page))
action = html.unescape(re.search(r'action="(.*?)"', page)[1])
requests.post(action, data={{name: html.unescape(value) for name, value in fields.items()}})
"""


def flags(settings):
    pairs = [("address" if key == "addresses" else key, value) for key, value in settings.items()]
    return [f"--{key.replace('_', '-')}={value[0] if key == 'address' else value}" for key, value in pairs]


def verify(unit):
    command = [require_program("systemd-analyze"), "--user", "--recursive-errors=no", "verify", unit]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Puts a shell script on the path."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def put(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
        return folder / name

    return put


def test_flags_set_up_an_account_that_runs(cli, dovecot):
    assert "Your sent mail is in Nosūtītie" in cli("init", *flags(dovecot.settings())).stdout
    assert paths.config_file().stat().st_mode & 0o777 == 0o600
    assert cli("run", "--once").stdout == "account work: 0 new messages, 0 new suggestions\n"


def test_prompts_set_up_mail_and_caldav_with_the_keyring(cli, dovecot, keyring_file, tmp_path):
    with caldav_servers.radicale(tmp_path) as server:
        answers = [f"{ME}, s@example.org", "", f"127.0.0.1:{dovecot.port}", "tls", dovecot.user]
        answers += [f"http://127.0.0.1:{server.port}/", caldav_servers.USER, PASSWORD, caldav_servers.PASSWORD, "n"]
        cli("init", "--ca-file", dovecot.certificates.ca, stdin="\n".join(answers) + "\n")
        assert "task list caldav: synced" in cli("run", "--once").stdout
    (account,) = load_config(None).accounts
    assert (account.name, account.addresses) == ("example", [ME, "s@example.org"])
    assert PASSWORD in keyring_file.read_text()
    assert PASSWORD not in paths.config_file().read_text()


def test_a_refused_password_saves_nothing(cli, dovecot, keyring_file):
    settings = dovecot.settings(password_command=None, provider="gmail")
    assert "must be an app password" in cli("init", *flags(settings), stdin="wrong\n", ok=False).stderr
    assert not keyring_file.exists()
    assert not paths.config_file().exists()


def test_advice_does_not_send_a_newcomer_to_an_account_that_was_never_saved(cli, dovecot, keyring_file):
    refused = cli.error("init", *flags(dovecot.settings(password_command=None)), stdin="wrong\n")
    assert "smart-todo init" in refused and "smart-todo login" not in refused
    untrusted = cli.error("init", *flags(dovecot.settings(ca_file=None)))
    assert "nothing was saved" in untrusted and "--ca-file" in untrusted


def test_a_slip_in_the_address_is_asked_again(cli, maildir):
    done = cli("init", "--path", maildir.root, stdin="sam\nsam@files.example; s@example.org\n\nn\n")
    assert "Each should be a bare address" in done.stderr
    (account,) = load_config(None).accounts
    assert (account.name, account.addresses) == ("files2", ["sam@files.example", "s@example.org"])


@pytest.mark.parametrize("old", ["", '{name = "old", addresses = ["s@example.org"], path = "Mail"}'])
def test_an_account_joins_an_inline_list(cli, maildir, old):
    write_config().write_text(f"accounts = [{old}]\nnotify = false\n")
    cli("init", *flags(maildir.settings()))
    assert [account.name for account in load_config(None).accounts] == ["old"] * bool(old) + ["work"]


def test_without_a_keyring_the_way_out_is_named(cli, dovecot):
    assert "use password_command" in cli.error("init", *flags(dovecot.settings(password_command=None)))


def test_an_unknown_provider_is_not_guessed(cli):
    assert "Give --provider, --host or --path" in cli.error("init", "--address", ME)


def test_a_second_account_keeps_the_file_as_it_was(cli, dovecot, maildir, monkeypatch):
    file = write_config(dovecot.settings())
    before = f'# Mine\n{file.read_text()}\n[caldav]\nurl = "http://127.0.0.1:1"\nusername = "sam"'
    file.write_text(before)
    monkeypatch.chdir(maildir.root.parent)
    assert 'already the account "work"' in cli.error("init", "--address", ME, "--path", "Maildir")
    assert "No folder of sent mail" in cli("init", "--address", "sam@home.example", "--path", "Maildir").stdout
    assert [(a.name, a.path) for a in load_config(None).accounts] == [("work", None), ("home", maildir.root)]
    assert set(before.splitlines()) <= set(file.read_text().splitlines())


def test_login_mends_a_broken_account(cli, dovecot, keyring_file):
    write_config(dovecot.settings(password_command=None))
    assert "smart-todo login work" in cli.error("run", "--once")
    cli("status", ok=False)
    cli("login", stdin=f"{PASSWORD}\r\n")
    cli("status")
    cli("run", "--once")


def test_the_browser_sign_in_covers_mail_and_to_do(cli, graph_mailbox, microsoft, program, tmp_path):
    (tmp_path / "browser.py").write_text(BROWSER.format(ca=str(microsoft.certificates.ca)))
    browser = program("browser", f'"{sys.executable}" "{tmp_path}/browser.py" "$1" &')
    cli("init", *flags(microsoft.settings()), "--microsoft-todo", env={"BROWSER": str(browser)})
    assert {f"{microsoft.url}/Mail.Read", f"{microsoft.url}/Tasks.ReadWrite"} <= microsoft.consented
    assert load_config(None).microsoft_todo.account == "work"


def test_a_device_code_signs_in_and_missing_consent_gives_the_link(cli, graph_mailbox, microsoft):
    write_config(microsoft.settings())
    assert "not signed in" in cli.error("run", "--once")
    microsoft.needs_admin = True
    assert f"adminconsent?client_id={CLIENT_ID}" in cli("login", "--device-code", ok=False).stderr
    microsoft.needs_admin = False
    assert "enter the code ABCD1234" in cli("login", "--device-code").stderr
    cli("run", "--once")


def test_prompts_ask_for_the_tenant_and_another_user_is_pointed_out(cli, graph_mailbox, microsoft):
    servers = {key: microsoft.settings()[key] for key in ("authority", "graph_url", "ca_file")}
    answers = ["lee@example.org", "outlook-graph", CLIENT_ID, "example.org", "n", "", "n"]
    done = cli("init", *flags(servers), "--device-code", stdin="\n".join(answers) + "\n")
    assert f"Signed in as {ME}, not as lee@example.org" in done.stderr
    assert load_config(None).accounts[0].tenant == "example.org"


def test_to_do_is_added_to_an_account_and_login_mends_both(cli, graph_mailbox, microsoft, maildir):
    write_config(maildir.settings())
    assert "needs one Microsoft account" in cli.error("init", "--microsoft-todo")
    write_config(microsoft.settings())
    cli("init", "--microsoft-todo", "--device-code")
    assert f"{microsoft.url}/Tasks.ReadWrite" in microsoft.consented
    microsoft.access_tokens.clear()
    microsoft.refresh_tokens.clear()
    assert "task list microsoft_todo: Microsoft refused" in cli("run", "--once", ok=False).stderr
    cli("login", "--device-code")
    assert f"microsoft_todo: Graph {microsoft.url}" in cli("status").stdout


def test_a_service_that_cannot_start_says_so_once(cli, maildir, notifications, tmp_path):
    write_config(maildir.settings(), pol_minutes=1)
    done = cli("run", ok=False, env={"NOTIFY_SOCKET": str(tmp_path / "notify")})
    assert f"RestartPreventExitStatus={done.returncode}\n" in UNIT.read_text()
    ((_, body, _),) = notifications
    assert 'Did you mean "poll_minutes"?' in body


def test_the_shipped_unit_is_valid():
    verify(UNIT)


def test_the_installed_unit_has_the_right_paths(cli, maildir, program, home, tmp_path):
    program("systemctl", f'echo "$@" >> "{tmp_path}/calls"')
    config = tmp_path / "100% $mine" / "config.toml"
    cli("init", *flags(maildir.settings()), "--install-service", "--config", config, env={"LC_TIME": "en_GB.UTF-8"})
    unit = home / "config" / "systemd" / "user" / UNIT.name
    command = f'"{Path(sys.executable).with_name("smart-todo")}" "run" "--config" "{tmp_path}/100%% $$mine/config.toml"'
    assert f"ExecStart={command}" in unit.read_text()
    assert '"LC_TIME=en_GB.UTF-8"' in unit.read_text()
    assert (tmp_path / "calls").read_text().splitlines()[1:] == [
        f"--user enable {UNIT.name}",
        f"--user restart {UNIT.name}",
    ]
    verify(unit)


def test_without_systemd_the_configuration_is_still_saved(cli, maildir, program):
    program("systemctl", "exit 1")
    assert "start `smart-todo run` yourself" in cli.error("init", *flags(maildir.settings()), "--install-service")
    assert load_config(None).accounts
