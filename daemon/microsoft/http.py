"""HTTPS to Microsoft, with a timeout on every call and network faults as one line."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests

from daemon.errors import PassingError
from daemon.tls import TIMEOUT_SECONDS, certificate_error, trusted_file


class Https(requests.Session):
    def __init__(self, ca_file: Path | None) -> None:
        super().__init__()
        self._verify = trusted_file(ca_file)

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        # A redirect could lead a token to another host.
        options |= {"timeout": TIMEOUT_SECONDS, "verify": self._verify, "allow_redirects": False}
        with explained(url):
            return super().request(method, url, *args, **options)


@contextmanager
def explained(url: str) -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        host = urlsplit(url).hostname
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise certificate_error(host) from None
        raise PassingError(f"cannot reach {host} ({type(error).__name__}). Check the network") from None


def is_passing(response: requests.Response) -> bool:
    return response.status_code in (408, 423, 429) or response.status_code >= 500


def retry_after(response: requests.Response) -> float | None:
    """The seconds to wait, which the header gives as a number or as a date."""
    value = response.headers.get("Retry-After", "").strip()
    try:
        seconds = int(value) if value.isdigit() else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except TypeError, ValueError:
        return None
    return max(seconds, 0)
