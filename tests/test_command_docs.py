"""docs/commands.md ends with the help text. `python -m tests.test_command_docs` brings it up to date."""

from pathlib import Path
from typing import get_args

import pytest
from typer.main import get_command

from daemon.cli.app import COMMANDS, build

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
MARK = "<!-- The rest is written by `python -m tests.test_command_docs`. -->\n"
SHARED = {"--config", "--db", "--json"}


def reference():
    commands, lines = get_command(build()).commands, []
    for panel, names in COMMANDS.items():
        lines += ["", f"## {panel}"]
        for name in names:
            parameters = [one for one in commands[name].params if not getattr(one, "hidden", False)]
            usage = [_name(one) if one.required else f"[{_name(one)}]" for one in parameters if _is_argument(one)]
            usage += ["[--json]"] * any("--json" in one.opts for one in parameters)
            lines += ["", f"### `{' '.join([name, *usage])}`", "", commands[name].help]
            rows = [(_name(one), one.help or "") for one in parameters if SHARED.isdisjoint(one.opts)]
            if rows := [f"| `{name}` | {text} |" for name, text in rows if text or name.startswith("-")]:
                lines += ["", "| Takes | Meaning |", "|---|---|", *rows]
    return "\n".join(lines) + "\n"


def _is_argument(parameter):
    return parameter.param_type_name == "argument"


def _name(parameter):
    if _is_argument(parameter):
        return parameter.metavar or parameter.name.upper() + "..." * (parameter.nargs == -1)
    choices = r"\|".join(one for one in get_args(parameter.type_descriptor.annotation) if isinstance(one, str))
    value = "" if parameter.is_flag else choices or parameter.metavar or parameter.name.upper()
    return f"{', '.join([*parameter.opts, *parameter.secondary_opts])} {value}".strip()


def test_the_page_matches_the_help_text():
    assert PAGE.read_text().partition(MARK)[2] == reference(), "run `python -m tests.test_command_docs`"


@pytest.mark.parametrize("flag", ["--help", "-h"])
def test_the_help_names_every_command(cli, flag):
    words = cli(flag).stdout.split()
    assert [name for names in COMMANDS.values() for name in names if name not in words] == []


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + MARK + reference())
