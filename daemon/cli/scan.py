"""The `scan` command."""

from dataclasses import asdict
from email.utils import getaddresses
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption, DbOption, JsonOption, PathsArgument, open_database
from daemon.cli.output import note, plural, print_json, progress
from daemon.errors import UserError
lazy from daemon.config import load_config
lazy from daemon.pipeline.files import Files, read_files
lazy from daemon.pipeline.report import Report
lazy from daemon.worker import Worker


def scan(
    paths: PathsArgument,
    me: Annotated[
        list[str] | None, typer.Option(metavar="ADDRESS", help="Your address; repeat it for aliases.")
    ] = None,
    config: ConfigOption = None,
    db: DbOption = None,
    json: JsonOption = False,
) -> None:
    """Read mail files into the list, whatever their age."""
    settings = load_config(config)
    addresses = [address for _, address in getaddresses(me or [])]
    if not all(all(address.partition("@")) for address in addresses):
        raise UserError("--me needs a whole mail address, such as --me sam@example.org")
    addresses += [address for account in settings.accounts for address in account.addresses]
    if not addresses:
        raise UserError("say whose mail this is, with --me ADDRESS")
    with open_database(db) as database, progress() as show:
        report = read_files(paths, Files(addresses), database, Worker(settings), show, settings.keep_text_days)
    if json:
        print_json({**asdict(report), "skipped": dict(report.skipped), "failed": dict(report.failed)})
    else:
        summarise(report)


def summarise(report: Report) -> None:
    known = f" ({report.known:,} seen before)" if report.known else ""
    results = [plural(len(report.suggested), "new suggestion")]
    results += [
        f"{count:,} {what}" for count, what in ((report.unsure, "unsure"), (report.changed, "updated")) if count
    ]
    note(f"{plural(report.new, 'new message')}{known}: {', '.join(results)}.")
    for verb, causes in (("Skipped", report.skipped), ("Could not read", report.failed)):
        for cause, count in causes.most_common():
            note(f"{verb} {count:,}: {cause}.")
