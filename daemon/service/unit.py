"""Installing the systemd user unit."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from platformdirs import user_config_path

from daemon.errors import UserError
from daemon.private_files import write_private

UNIT = "smart-todo.service"
SYSTEMCTL_SECONDS = 120
# The service must find the same folders and password commands, and read 03/04 as the same day, as the shell in which
# it was set up.
_INHERITED = (
    "PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME",
    "HF_HOME", "SSL_CERT_FILE", "PASSWORD_STORE_DIR", "GNUPGHOME", "LANG", "LC_TIME", "LC_ALL",
)  # fmt: skip


def unit_text(config: Path, database: Path) -> str:
    program = Path(sysconfig.get_path("scripts"), "smart-todo")
    program = program if program.exists() else Path(shutil.which("smart-todo") or program).absolute()
    arguments = ("run", "--config", str(config), "--db", str(database))
    # systemd expands variables in the arguments, but not in the program's path.
    command = " ".join([_quoted(str(program)), *(_quoted(word).replace("$", "$$") for word in arguments)])
    environment = " ".join(_quoted(f"{name}={os.environ[name]}") for name in _INHERITED if os.environ.get(name))
    values = {"ExecStart": command, "Environment": environment}
    template = Path(__file__).with_name(UNIT).read_text()
    return re.sub(r"(?m)^(ExecStart|Environment)=.*", lambda line: f"{line[1]}={values[line[1]]}", template)


def install_unit(config: Path, database: Path) -> None:
    """Write the unit, and start it now and at each login."""
    file = user_config_path() / "systemd" / "user" / UNIT
    write_private(file, unit_text(config, database))
    file.chmod(0o644)  # systemd warns of a unit that others cannot read.
    for command in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
        try:
            subprocess.run(
                ["systemctl", "--user", *command], check=True, capture_output=True, timeout=SYSTEMCTL_SECONDS
            )
        except OSError, subprocess.SubprocessError:
            raise UserError(
                f"wrote {file}, but `systemctl --user {' '.join(command)}` failed. "
                "Run that to see why, or start `smart-todo run` yourself"
            ) from None


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'
