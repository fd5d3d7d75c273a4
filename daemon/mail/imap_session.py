"""A connection to an IMAP server that signs in when needed, and whose faults say what to do."""

import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, LoginError

from daemon.config import Account
from daemon.errors import PassingError, UserError
from daemon.providers import PROVIDERS
from daemon.secrets import login_command, password_advice, password_of
from daemon.tls import TIMEOUT_SECONDS, certificate_error, tls_context
lazy from daemon.microsoft.signin import access_token, mail_scopes

THROTTLED_SECONDS = 900  # when the server names no delay
_THROTTLED = re.compile(r"throttled|\[LIMIT\]|\[OVERQUOTA\]|bandwidth limits|too many (simultaneous )?conn", re.I)
_UNAVAILABLE = re.compile(r"\[INUSE\]|unavailable|temporar|try again|\[SERVERBUG\]|internal error|system error", re.I)
_BACKOFF = re.compile(r"Backoff Time: (\d{1,9}) milliseconds", re.I)
_SESSION_OVER = re.compile(r"AccessTokenExpired|session invalidated", re.I)
_TRY_GRAPH = 'If IMAP is switched off, as it is at first on Outlook.com, set provider = "outlook-graph"'


class RefusedError(PassingError):
    """The server said no to one command, and gave no reason that concerns the others."""


class ImapSession:
    def __init__(self, account: Account, password: str | None = None) -> None:
        self._account, self._password = account, password
        self._host, self._port = account.imap_server
        self._client: Any = None
        self.examined: tuple[str, dict[bytes, Any]] | None = None  # the open folder, and what the server said of it

    def run[T](self, command: Callable[[Any], T]) -> T:
        """Servers end idle sessions and those whose token has expired, so a lost one is replaced once."""
        try:
            try:
                return command(self._connected())
            except (IMAPClientError, OSError) as error:
                if not self._client or not _is_lost(error) or _THROTTLED.search(str(error)):
                    raise
            self._drop()
            return command(self._connected())
        except (IMAPClientError, OSError) as error:
            fault = self._explain(error)
            if not isinstance(fault, RefusedError) or "got more than" in str(error):  # imaplib stopped in mid-line.
                self._drop()
            raise fault from None

    def close(self) -> None:
        if self._client:
            with suppress(IMAPClientError, OSError):
                self._client.logout()
        self._drop()

    def _drop(self) -> None:
        if self._client:
            with suppress(OSError):
                self._client.shutdown()
        self._client = self.examined = None

    def _connected(self) -> Any:
        if self._client:
            return self._client
        try:
            try:
                self._connect(self._secret(renew=False))
            except LoginError as error:
                if not self._account.is_microsoft or self._passing(error):
                    raise
                self._drop()
                self._connect(self._secret(renew=True))
        except IMAPClientError, OSError:
            self._drop()
            raise
        return self._client

    def _secret(self, renew: bool) -> str:
        if self._account.is_microsoft:
            return access_token(self._account, mail_scopes(self._account), renew)
        self._password = self._password or password_of(self._account)
        return self._password

    def _connect(self, secret: str) -> None:
        account, context = self._account, tls_context(self._account.ca_file)
        implicit = account.security == "tls"
        self._client = IMAPClient(self._host, self._port, ssl=implicit, ssl_context=context, timeout=TIMEOUT_SECONDS)
        if not implicit:
            self._client.starttls(context)
        if account.is_microsoft:
            self._client.oauth2_login(account.shared_mailbox or account.login_name, secret)
        elif re.fullmatch(r"[\w.@+-]+", account.login_name, re.ASCII) and secret.isascii() and secret.isprintable():
            self._client.login(account.login_name, secret)
        else:  # LOGIN takes only ASCII, and imaplib does not quote the name.
            self._client.plain_login(account.login_name, secret)

    def _passing(self, error: Exception) -> PassingError | None:
        text = str(error)
        if _THROTTLED.search(text):
            delay = int(found[1]) / 1000 if (found := _BACKOFF.search(text)) else THROTTLED_SECONDS
            return PassingError(f"{self._host} is throttling this account, and needs a pause of {delay:.0f} s", delay)
        if _is_lost(error):
            return PassingError(f"{self._host} dropped the connection. If this lasts, check port and security")
        if _UNAVAILABLE.search(text) and "[AUTHENTICATIONFAILED]" not in text:
            return PassingError(f"{self._host} is unavailable for now{_code(error)}. Try again later")
        return None

    def _explain(self, error: Exception) -> Exception:
        """The server's own words are left out, because they can echo a password or mail."""
        server = f"{self._host}:{self._port}"
        if isinstance(error, ssl.SSLCertVerificationError):
            return certificate_error(self._host, error.verify_message)
        if isinstance(error, ssl.SSLError) and not _is_lost(error):
            return UserError(f'{server} does not speak TLS as expected. Check port, or try security = "starttls"')
        if isinstance(error, CapabilityError):
            return UserError(f"{server} offers no STARTTLS, so no password was sent. Check port and security")
        if isinstance(error, OSError) and not _is_lost(error):
            cause = error.strerror or "no answer in time"
            return PassingError(f"cannot reach {server} ({cause}). Check host, port, security and the network")
        if passing := self._passing(error):
            return passing
        if "authenticated but not connected" in str(error):
            return UserError(f"{self._host} took the login but does not open the mailbox. {_TRY_GRAPH}")
        if isinstance(error, LoginError):
            return UserError(f"{self._host} refused the login of {self._account.login_name}. {self._login_advice()}")
        return RefusedError(f"{self._host} refused a request{_code(error)}. If this lasts, report it")

    def _login_advice(self) -> str:
        account = self._account
        if account.is_microsoft:
            return f"Run {login_command(account)}. {_TRY_GRAPH}"
        advice = password_advice(account)
        if account.provider:
            advice += f". It must be an app password, from {PROVIDERS[account.provider].app_passwords}"
        return advice


def _is_lost(error: BaseException | None) -> bool:
    if isinstance(error, LoginError):  # imapclient turns every fault of a login into this one.
        error = error.__context__
    if isinstance(error, ConnectionRefusedError):
        return False
    lost = (IMAPClientAbortError, ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError)
    return isinstance(error, lost) or bool(_SESSION_OVER.search(str(error)))


def _code(error: Exception) -> str:
    return f" ({found[1]})" if (found := re.search(r"\[([A-Z-]{3,30})\]", str(error))) else ""
