"""A small client for Microsoft Graph."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, urlencode, urlsplit
from uuid import uuid4

import requests

from daemon.config import Account
from daemon.errors import PassingError, UserError
from daemon.microsoft.http import Https, explained, is_passing, retry_after
from daemon.microsoft.signin import access_token, consent_url
from daemon.secrets import login_command

type Json = dict[str, Any]

TRIES = 4
LONGEST_WAIT = 30  # seconds; a longer delay is left to the scheduler
MAX_PAGES = 20_000
_DAMAGED = ("ErrorCorruptData", "ErrorMimeContentConversionFailed")  # These come with status 500, but never pass.


class GraphError(UserError):
    """Graph refused a request for good. Callers catch the refusals that they expect, such as 404."""

    def __init__(self, message: str, status: int, code: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def delta_expired(self) -> bool:
        return self.status == 410 or self.code.lower() in ("syncstatenotfound", "syncstateinvalid", "resyncrequired")


def segment(value: str) -> str:
    """An id or an address as one step of a path."""
    return quote(value, safe="")


class Graph:
    """A `path` is one such as "/me/messages", or a link that Graph gave. Raises GraphError or PassingError."""

    def __init__(self, account: Account, scopes: list[str], prefer: str | None = None) -> None:
        self._account, self._scopes = account, scopes
        self.mailbox = f"/users/{segment(account.shared_mailbox)}" if account.shared_mailbox else "/me"
        self._https = Https(account.ca_file)
        self._https.auth = self._authorize
        if prefer:
            self._https.headers["Prefer"] = prefer
        self._token: str | None = None

    def request(
        self,
        method: str,
        path: str,
        params: Mapping[str, str] | None = None,
        *,
        json: Json | None = None,
        headers: Mapping[str, str] | None = None,
        stream: bool = False,
    ) -> requests.Response:
        url = self._url(path) + (f"?{urlencode(params, quote_via=quote, safe='$,')}" if params else "")
        self._token = self._token or access_token(self._account, self._scopes)
        renewed = False
        for tries_left in reversed(range(TRIES)):
            tracing = {"client-request-id": str(uuid4())}
            response = self._https.request(
                method, url, json=json, headers={**tracing, **(headers or {})}, stream=stream
            )
            if response.status_code < 300:
                return response
            delay = retry_after(response)
            # After any other fault, a write may have been carried out.
            repeatable = response.status_code == 429 or (method == "GET" and is_passing(response))
            if response.status_code == 401 and not renewed:
                self._token, renewed = access_token(self._account, self._scopes, renew=True), True
            elif repeatable and tries_left and delay is not None and delay <= LONGEST_WAIT:
                time.sleep(delay)
            else:
                break
        raise self._error(response)

    def call(self, method: str, path: str, params: Mapping[str, str] | None = None, **options: Any) -> Json:
        """Like `request`, for an answer in JSON. An answer without content gives an empty object."""
        response = self.request(method, path, params, **options)
        body = {} if response.status_code == 204 else _json(response)
        if body is None:
            raise PassingError(f"Microsoft Graph gave an answer that is not JSON ({_trace(response)})")
        return body

    def download(self, path: str, params: Mapping[str, str] | None, limit: int) -> bytes | None:
        """The content, or None as soon as it proves longer than `limit`."""
        content = bytearray()
        with explained(self._account.graph_url), self.request("GET", path, params, stream=True) as response:
            for block in response.iter_content(65536):
                content += block
                if len(content) > limit:
                    return None
        return bytes(content)

    def _pages(self, path: str, params: Mapping[str, str] | None = None, **options: Any) -> Iterator[Json]:
        """Every page, empty ones too."""
        for _ in range(MAX_PAGES):
            page = self.call("GET", path, params, **options)
            yield page
            if not (link := page.get("@odata.nextLink")):
                return
            path, params = link, None
        raise PassingError(f"Microsoft Graph gave over {MAX_PAGES:,} pages for one list")

    def values(self, path: str, params: Mapping[str, str] | None = None, **options: Any) -> Iterator[Json]:
        for page in self._pages(path, params, **options):
            yield from page.get("value") or ()

    def delta(self, path: str, params: Mapping[str, str] | None, take: Callable[[Json], object]) -> str:
        """Hands each change of one round to `take`, and gives the link to the next round."""
        link = None
        for page in self._pages(path, params, headers={"Content-Type": "application/json"}):
            for change in page.get("value") or ():
                take(change)
            link = page.get("@odata.deltaLink")
        if not link:
            raise PassingError("Microsoft Graph ended a listing without a delta link")
        return str(link)

    def close(self) -> None:
        self._https.close()

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _url(self, path: str) -> str:
        root = self._account.graph_url
        if path.startswith("/"):
            return f"{root}/v1.0{path}"
        if not path.lower().startswith(f"{root.lower()}/"):
            raise UserError(f"Graph linked to {urlsplit(path).netloc}, which gets no token. Check graph_url")
        return path

    def _error(self, response: requests.Response) -> Exception:
        # Only the code is kept: the message may quote what was sent.
        error = (_json(response) or {}).get("error")
        code = str(error.get("code", "")) if isinstance(error, dict) else ""
        status, facts = response.status_code, _trace(response, code)
        if is_passing(response) and code not in _DAMAGED:
            state = "is throttling requests" if status == 429 else "is unavailable"
            return PassingError(f"Microsoft Graph {state} ({facts})", retry_after(response))
        advice = "If this lasts, report it with the output of `smart-todo status`"
        if code == "MailboxNotEnabledForRESTAPI":
            advice = "The mailbox is not in Exchange Online. Use IMAP, or a local Maildir or mbox"
        elif status == 401:
            advice = f"Run {login_command(self._account)}"
        elif status == 403:
            advice = f"Ask an administrator for access, with this link: {consent_url(self._account, self._scopes)}"
        return GraphError(f"Microsoft Graph refused a request ({facts}). {advice}", status, code)


def _json(response: requests.Response) -> Json | None:
    try:
        body = response.json()
    except ValueError:
        return None
    return body if isinstance(body, dict) else None


def _trace(response: requests.Response, code: str = "") -> str:
    """What Microsoft's support needs to find a request."""
    request_id = response.headers.get("request-id") or response.request.headers["client-request-id"]
    facts = (f"HTTP {response.status_code} {code}".strip(), f"request id {request_id!s}", response.headers.get("Date"))
    return ", ".join(filter(None, facts))
