"""Serving the review page on a thread."""

import logging
import secrets
import socket
import threading
from collections.abc import Iterable
from functools import cached_property
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.server import create_server

from daemon.config import Config
from daemon.web.launcher import Announcement, find_launcher
from store.database import Database
lazy from daemon.web.app import create_app

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 1_000_000

log = logging.getLogger(__name__)


class Page:
    """A review page, served until `close()`. Its token is made here, and is worthless once it stops."""

    def __init__(self, config: Config, database: Database) -> None:
        self._config, self._database = config, database
        self._token = secrets.token_urlsafe(32)
        listener = _listen(config.page_port)
        self.port: int = listener.getsockname()[1]
        find_launcher(database.path)  # Clears away what a crash left behind.
        # A fragment is sent to no server and is in no referrer.
        self._announcement = Announcement(database.path, f"http://{LOOPBACK}:{self.port}/#token={self._token}")
        self.launcher = self._announcement.launcher

        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Every page load queues a few files.
        self._sockets: dict[int, Any] = {}
        self._server: Any = create_server(
            self._respond, map=self._sockets, sockets=[listener], ident="", max_request_body_size=MAX_REQUEST_BYTES
        )
        self._thread = threading.Thread(target=self._server.run, name="review page", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._announcement.withdraw()
        self._server.task_dispatcher.shutdown(timeout=2)
        # The sockets belong to the server's thread, which ends when it has none left.
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
        self._thread.join(timeout=2)

    def _respond(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._app(environ, start_response)

    @cached_property
    def _app(self) -> WSGIApplication:
        """Built on the first visit, so that a daemon whose page is not used never loads Flask."""
        return create_app(self._config, self._database, self._token, self.port)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError:
        log.info("port %d is not free, so the review page uses another; `smart-todo open` finds it", port)
        return socket.create_server((LOOPBACK, 0))
