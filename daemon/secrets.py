"""Passwords: from a command if one is set, else from a systemd credential, else from the keyring."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import keyring.errors

from daemon.config import CALDAV, Account, CalDav
from daemon.errors import UserError

KEYRING_SERVICE = "smart-todo"
COMMAND_SECONDS = 120  # time enough to type a passphrase


def password_of(settings: Account | CalDav) -> str:
    if settings.password_command:
        return _first_line(_run(settings.password_command), "password_command")
    name = secret_name(settings)
    if file := credential_file(settings):
        return _first_line(file.read_bytes(), f'the systemd credential "{name}"')
    with _keyring_faults():
        password: str | None = keyring.get_password(KEYRING_SERVICE, name)
    if not password:
        raise UserError(f"no password is saved. Run {login_command(settings)}, or set password_command")
    return password


def save_password(settings: Account | CalDav, password: str) -> None:
    with _keyring_faults():
        keyring.set_password(KEYRING_SERVICE, secret_name(settings), password)


def require_keyring() -> None:
    """Fails before a password is typed that could not be kept."""
    with _keyring_faults():
        keyring.get_password(KEYRING_SERVICE, CALDAV)


def credential_file(settings: Account | CalDav) -> Path | None:
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    return file if folder and (file := Path(folder, secret_name(settings))).is_file() else None


def secret_name(settings: Account | CalDav) -> str:
    return settings.name if isinstance(settings, Account) else CALDAV


def login_command(settings: Account | CalDav) -> str:
    return f"`smart-todo login {shlex.quote(secret_name(settings))}`"


def password_advice(settings: Account | CalDav) -> str:
    """What to do when a server refuses the password."""
    if settings.password_command:
        return "Check username and the password that password_command gives"
    return f"Check username and the password ({login_command(settings)})"


def _run(command: str) -> bytes:
    # Neither the command nor its output is ever shown: either may hold the password.
    try:
        done = subprocess.run(
            command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, timeout=COMMAND_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise UserError(f"password_command gave no answer in {COMMAND_SECONDS} s. Unlock your password store") from None
    if done.returncode:
        cause = "was not found" if done.returncode == 127 else f"failed with status {done.returncode}"
        raise UserError(f"password_command {cause}. Run it in a shell to see why")
    return done.stdout


def _first_line(output: bytes, origin: str) -> str:
    """Password stores keep notes on the later lines."""
    try:
        password = output.partition(b"\n")[0].removesuffix(b"\r").decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{origin} gave a password that is not UTF-8. Save it as UTF-8") from None
    if not password:
        raise UserError(f"{origin} gave no password. The password should be its first line")
    return password


@contextmanager
def _keyring_faults() -> Iterator[None]:
    try:
        yield
    except keyring.errors.KeyringError:
        advice = "Unlock it, or use password_command or a systemd credential"
        raise UserError(f"the keyring is locked or missing. {advice}") from None
