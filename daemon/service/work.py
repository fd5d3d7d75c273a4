"""One poll of an account, or one sync of a task list."""

import traceback
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from daemon.cli.output import Progress
from daemon.config import Config
from daemon.errors import PassingError, UserError
from daemon.pipeline.report import Report
from daemon.sync.service import sync_targets
from nlp.types import ModelError
from store.database import Database
from store.errors import StoreError
from store.health import Target
lazy from daemon.accounts import open_source
lazy from daemon.pipeline.read import read_source
lazy from daemon.worker import Worker

LONGEST_DELAY = 86400  # seconds that a server can make us wait


@dataclass(slots=True)
class Outcome:
    fault: str | None = None
    needs_user: bool = False
    delay: float | None = None  # seconds for which the server asked to be left alone
    report: Report = field(default_factory=Report)  # what a poll did, also if it then failed


def targets(config: Config, database: Database) -> list[Target]:
    accounts = [Target("account", account.name) for account in config.accounts]
    return accounts + [Target("task list", name) for name in sync_targets(config, database)]


def perform(target: Target, config: Config, database: Database, worker: Worker, progress: Progress) -> Outcome:
    """Every fault ends here, so that none can reach another account."""
    outcome = Outcome()
    try:
        if target.kind == "account":
            _poll(target.name, config, database, worker, progress, outcome.report)
        else:
            sync_targets(config, database)[target.name]()
    except PassingError as error:
        outcome.fault, outcome.delay = str(error), min(error.retry_after or 0, LONGEST_DELAY)
    except (UserError, ModelError, StoreError) as error:
        outcome.fault, outcome.needs_user = str(error), True
    except Exception as error:  # noqa: BLE001
        outcome.fault = f"a fault in smart-todo ({locate(error)}). Report it with the output of `smart-todo status`"
    return outcome


def locate(error: BaseException) -> str:
    """The kind of an exception and where it arose, without its text, which may quote mail."""
    frames = reversed(traceback.extract_tb(error.__traceback__)[-4:])
    places = ("/".join(Path(frame.filename).parts[-2:]) + f":{frame.lineno}" for frame in frames)
    return f"{type(error).__name__} at {', '.join(places)}"


def _poll(name: str, config: Config, database: Database, worker: Worker, progress: Progress, report: Report) -> None:
    def step(label: str, done: int, total: int) -> None:
        if total:  # There is new mail, so the worker gets ready while that is fetched.
            worker.warm_up()
        progress(label, done, total)

    account = config.account(name)
    aliases = [address for other in config.accounts for address in other.addresses]
    with worker, closing(open_source(account)) as source:
        read_source(
            source,
            account,
            database,
            worker,
            aliases=aliases,
            progress=step,
            report=report,
            keep_text_days=config.keep_text_days,
        )
