"""OAuth2 with Microsoft. One sign-in serves an account's mail and its To Do lists."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlencode

import msal
import requests

from daemon import paths
from daemon.config import Account, Config
from daemon.errors import PassingError, UserError
from daemon.microsoft.http import Https, is_passing, retry_after
from daemon.private_files import locked, write_private
from daemon.secrets import login_command

BROWSER_SECONDS = 600
_CONSENT_CODES = {"AADSTS65001", "AADSTS65004", "AADSTS90094", "AADSTS90095"}
_ADVICE = {
    "AADSTS700016": "Check client_id and tenant",
    "AADSTS50194": "Set tenant to your organisation's domain or id",
    "AADSTS9002331": 'The app is for personal accounts only, so set tenant = "consumers"',
    "AADSTS50011": "Add http://localhost to the app as a redirect URI for desktop applications",
    "AADSTS7000218": 'Turn on "Allow public client flows" for the app',
    "AADSTS53003": "A policy of your organisation blocks it. Try the browser sign-in, or ask an administrator",
}


def mail_scopes(account: Account) -> list[str]:
    if account.provider == "outlook-graph":
        return [f"{account.graph_url}/Mail.Read{'.Shared' if account.shared_mailbox else ''}"]
    host = account.imap_server[0]
    return [f"https://{host if host.endswith(('.us', '.cn')) else 'outlook.office.com'}/IMAP.AccessAsUser.All"]


def todo_scopes(account: Account) -> list[str]:
    return [f"{account.graph_url}/Tasks.ReadWrite"]


def needed_scopes(config: Config, account: Account) -> list[list[str]]:
    """Grouped by service, because one token serves only one."""
    if not config.microsoft_todo or config.microsoft_todo.account != account.name:
        return [mail_scopes(account)]
    if account.provider == "outlook-graph":
        return [mail_scopes(account) + todo_scopes(account)]
    return [mail_scopes(account), todo_scopes(account)]


def consent_url(account: Account, scopes: list[str]) -> str:
    """Where an administrator approves the app for the whole organisation."""
    tenant = "organizations" if account.tenant in ("common", "consumers") else account.tenant
    query = {"client_id": account.client_id, "scope": " ".join(scopes), "redirect_uri": "http://localhost"}
    return f"{account.authority}/{tenant}/v2.0/adminconsent?{urlencode(query)}"


def access_token(account: Account, scopes: list[str], renew: bool = False) -> str:
    """A saved token, or a refreshed one. Pass `renew` when a server has refused the last."""
    with _saved_tokens(account) as cache:
        users = list(cache.search(cache.CredentialType.ACCOUNT))
        result = None
        if users:
            with _application(account, cache) as app:
                result = app.acquire_token_silent_with_error(scopes, users[0], force_refresh=renew)
    if not result:
        raise UserError(f"not signed in to Microsoft. Run {login_command(account)}")
    return _token(account, result, scopes)


def sign_in(account: Account, scope_groups: list[list[str]], device_code: bool, tell: Callable[[str], None]) -> None:
    """Sign in afresh. The saved tokens are replaced only if that succeeds."""
    cache = msal.SerializableTokenCache()
    every_scope = [scope for group in scope_groups for scope in group]
    with _application(account, cache) as app:
        for scopes in scope_groups:
            users = app.get_accounts()
            result = app.acquire_token_silent(scopes, users[0]) if users else None
            if not result and device_code:
                result = app.initiate_device_flow(scopes)
                if "user_code" in result:
                    tell(f"Open {result['verification_uri']} on any device, and enter the code {result['user_code']}")
                    result = app.acquire_token_by_device_flow(result)
            elif not result:
                tell("Sign in to Microsoft in your browser. On a machine without one, use --device-code.")
                result = app.acquire_token_interactive(
                    scopes,
                    login_hint=account.login_name,
                    extra_scopes_to_consent=[scope for scope in every_scope if scope not in scopes],
                    timeout=BROWSER_SECONDS,
                    auth_uri_callback=lambda url: tell(f"No browser opened. Open {url}"),
                )
            _token(account, result, every_scope)
        tell(_who(account, app.get_accounts()[0]["username"]))
    with _saved_tokens(account) as saved:
        saved.deserialize(cache.serialize())
        saved.has_state_changed = True


def _who(account: Account, user: str) -> str:
    """A browser may be signed in as someone else. That is no error, because a login need not be a mail address."""
    if user.lower() in (account.login_name.lower(), *account.addresses):
        return f"Signed in as {user}."
    return f"Signed in as {user}, not as {account.login_name}. If that is the wrong account, sign in again."


@contextmanager
def _saved_tokens(account: Account) -> Iterator[Any]:
    """Locked, because each refresh replaces the refresh token, and mail and To Do may refresh at once."""
    file = paths.state_dir() / "tokens" / f"{account.name}.json"
    with locked(file.with_suffix(".lock")):
        cache = msal.SerializableTokenCache()
        with suppress(FileNotFoundError, ValueError):  # Either way, the cure is to sign in again.
            cache.deserialize(file.read_text())
        try:
            yield cache
        finally:
            if cache.has_state_changed:
                write_private(file, cache.serialize())


@contextmanager
def _application(account: Account, cache: Any) -> Iterator[Any]:
    with Https(account.ca_file) as https:
        https.hooks["response"].append(_raise_if_busy)
        try:
            yield msal.PublicClientApplication(
                account.client_id,
                authority=f"{account.authority}/{account.tenant}",
                token_cache=cache,
                http_client=https,
                instance_discovery=False,  # It would ask the public cloud about any other authority.
            )
        except msal.BrowserInteractionTimeoutError:
            raise UserError("the sign-in was not finished in time. Try again") from None
        except ValueError, KeyError:
            raise UserError(f"{account.authority} gave no usable answer. Check tenant and authority") from None


def _raise_if_busy(response: requests.Response, **_: object) -> None:
    if is_passing(response):
        raise PassingError(f"Microsoft's sign-in is unavailable (HTTP {response.status_code})", retry_after(response))


def _token(account: Account, result: dict[str, Any], scopes: list[str]) -> str:
    if "access_token" in result:
        return str(result["access_token"])
    error = result.get("error")
    code = found[0] if (found := re.search(r"AADSTS\d+", result.get("error_description") or "")) else error
    if error == "temporarily_unavailable":
        raise PassingError(f"Microsoft's sign-in is unavailable ({code})")
    # Leaving the "Need admin approval" page comes back as access_denied.
    if code in _CONSENT_CODES or {error, result.get("suberror")} & {"consent_required", "access_denied"}:
        raise UserError(
            f"Microsoft needs consent ({code}). Run {login_command(account)}; "
            f"if it asks for approval, send an administrator this link: {consent_url(account, scopes)}"
        )
    advice = _ADVICE.get(str(code), f"Run {login_command(account)}")
    trace = f", correlation id {result['correlation_id']}" if result.get("correlation_id") else ""
    raise UserError(f"Microsoft refused the sign-in ({code}{trace}). {advice}")
