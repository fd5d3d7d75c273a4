"""What `demo` may replace, and where it sends a newcomer next."""

import shlex
import subprocess
import sys
from pathlib import Path

from tests.builders import mail
from tests.mail_servers import write_config


def test_an_account_that_is_named_demo_is_not_erased(cli, database, maildir):
    maildir.add(mail("Half price!", precedence="bulk", list_unsubscribe="<mailto:stop@example.com>"))
    write_config(maildir.settings(name="demo"))
    cli("run", "--once")
    assert "your own" in cli.error("demo", "--db", database.path)


def test_it_runs_again_and_names_a_program_that_is_not_on_the_path(cli, monkeypatch, tmp_path):
    cli("demo")
    program = str(Path(sys.executable).with_name("smart-todo"))
    monkeypatch.setenv("PATH", str(tmp_path))
    done = subprocess.run([program, "demo"], capture_output=True, text=True, check=True)
    assert "25 new messages" in done.stderr
    assert f"`{shlex.quote(program)} init`" in done.stderr
