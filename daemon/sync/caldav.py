"""Task lists on a CalDAV server."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.sax.saxutils import escape

from caldav.collection import Principal
from caldav.lib.error import DAVError
from caldav.response import CalendarQueryResult, DAVResponse
from icalendar import Calendar, Component

from daemon.config import CalDav
from daemon.errors import PassingError, UserError
from daemon.secrets import password_of
from daemon.sync import vtodo
from daemon.sync.contract import Changes, Conflict, ListGone, Refused, Remote, same_name
from daemon.sync.dav_client import Client, Denied
from daemon.sync.source import Source
from daemon.sync.task import Task
from store.models import now

BATCH = 200
_SPACES = 'xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav" xmlns:s="http://calendarserver.org/ns/"'
_TAGS = f"<propfind {_SPACES}><prop><sync-token/><s:getctag/></prop></propfind>"
_ETAGS = f"<propfind {_SPACES}><prop><getetag/></prop></propfind>"
_MULTIGET = f"<c:calendar-multiget {_SPACES}><prop><getetag/><c:calendar-data/></prop>{{}}</c:calendar-multiget>"


def check_caldav(settings: CalDav, password: str | None = None) -> None:
    """Sign in and look for calendars, changing nothing. Without `password`, the stored one is used."""
    with closing(CalDavLists(settings, password)) as server:
        server.find(settings.list)


class CalDavLists:
    """An address is the URL of a calendar, and a ref is the name of a file in it."""

    def __init__(self, settings: CalDav, password: str | None = None) -> None:
        self.origin = f"{settings.url} {settings.username}"
        self._url = settings.url
        self._client = Client(settings, password or password_of(settings))

    def find(self, name: str) -> tuple[Any, str | None]:
        """The user's home, and the list with this name if it has one."""
        for url in (self._url, urljoin(self._url, "/.well-known/caldav")):
            try:
                principal = self._principal(url)
                named = [
                    calendar for calendar in principal.get_calendars() if same_name(calendar.get_display_name(), name)
                ]
                fitting = [str(calendar.url) for calendar in named if "VTODO" in calendar.get_supported_components()]
            except DAVError, Denied, ValueError:  # The last is how the library refuses a link to another host.
                continue
            if named and not fitting:
                raise UserError(f'the calendar "{name}" cannot hold tasks. Name another list in the config')
            return principal, min(fitting, default=None)
        raise UserError(f"found no CalDAV service at {self._client.host}. Check the path in the url, and the username")

    def locate(self, name: str) -> str:
        principal, address = self.find(name)
        try:
            address = address or str(principal.make_calendar(name, supported_calendar_component_set=["VTODO"]).url)
        except DAVError:
            raise UserError(f'{self._client.host} will not create the list "{name}". Create it there first') from None
        return address.rstrip("/") + "/"

    def fit(self, task: Task) -> Task:
        return task

    def changes(self, address: str, cursor: str | None, known: Mapping[str, str | None]) -> Changes:
        """A cursor holds the list's tag, and the ETags of other people's tasks so that those are fetched only once."""
        last_tag, others = json.loads(cursor or "[null, {}]")
        # The tag is read first, so whatever changes during the listing is found next time.
        properties = self._listed(self._client.propfind(address, _TAGS, 0)).parse_propfind()
        if all(entry.status == 404 for entry in properties):
            raise ListGone
        tag = sorted(str(value) for entry in properties for value in entry.properties.values() if value)
        if tag and tag == last_tag and None not in known.values():
            return Changes([], set(), cursor)
        etags = {
            _ref(entry.href): entry.properties.get("{DAV:}getetag") or ""
            for entry in self._listed(self._client.propfind(address, _ETAGS, 1)).parse_propfind()
            if entry.href.rstrip("/") != unquote(urlsplit(address).path).rstrip("/") and entry.status != 404
        }
        fresh = [ref for ref, etag in etags.items() if etag != known.get(ref, others.get(ref))]
        changed = []
        for entry in self._fetch(address, fresh):
            with suppress(ValueError):  # An event or a broken task is neither changed nor gone.
                changed.append(_read(entry)[0])
        others = {ref: etag for ref, etag in sorted(etags.items()) if ref not in known}
        return Changes(changed, known.keys() - etags.keys(), json.dumps([tag, others]))

    def create(self, address: str, uid: str, task: Task, source: Source) -> str:
        ref = f"{uid}.ics"
        self._put(address, ref, vtodo.calendar_of(vtodo.new_vtodo(uid, task, source, now())), {"If-None-Match": "*"})
        return ref

    def update(self, address: str, ref: str, seen: Task, task: Task) -> None:
        # The ETag comes from the body of a report, because compressing proxies weaken the one in a header.
        entry = next(self._fetch(address, [ref]), None)
        if not entry:
            raise Conflict
        try:
            remote, calendar = _read(entry)
        except ValueError:
            raise Refused("its task cannot be read") from None
        if remote.task != seen:
            raise Conflict
        if not remote.version:
            raise UserError(f"{self._client.host} gives tasks no ETag, so they cannot be changed safely")
        vtodo.rewrite(vtodo.main_vtodo(calendar), seen, task)
        try:
            self._put(address, ref, calendar, {"If-Match": remote.version.removeprefix("W/")})
        except Conflict:
            if not remote.version.startswith("W/"):
                raise
            # By the standard a weak ETag matches nothing, but a server that has no other kind compares them as text.
            self._put(address, ref, calendar, {"If-Match": remote.version})

    def close(self) -> None:
        self._client.close()

    def _principal(self, url: str) -> Any:
        """Not typed, because the library says of each of its methods that it may give a coroutine."""
        body = f"<propfind {_SPACES}><prop><current-user-principal/></prop></propfind>"
        tree = self._client.propfind(url, body, 0).tree
        href = None if tree is None else tree.findtext(".//{DAV:}current-user-principal/{DAV:}href")
        if not href:
            raise DAVError
        self._client.require_named(href := urljoin(url, href))
        return Principal(self._client, href)

    def _fetch(self, address: str, refs: Sequence[str]) -> Iterator[CalendarQueryResult]:
        """Leaves out what has just been deleted."""
        path = urlsplit(address).path
        for start in range(0, len(refs), BATCH):
            hrefs = "".join(f"<href>{escape(path + quote(ref))}</href>" for ref in refs[start : start + BATCH])
            response = self._client.report(address, _MULTIGET.format(hrefs), None)
            for entry in self._listed(response).parse_calendar_query():
                if entry.status >= 500:
                    raise PassingError(f"{self._client.host} failed to give a task (HTTP {entry.status})")
                if entry.calendar_data:
                    yield entry

    def _listed(self, response: DAVResponse) -> DAVResponse:
        """Anything but a real listing, such as a proxy's page, must not pass for an empty list."""
        if response.status in (404, 410):
            raise ListGone
        if response.status != 207 or response.tree is None or response.tree.find("{DAV:}response") is None:
            raise PassingError(f"{self._client.host} did not list the tasks (HTTP {response.status})")
        return response

    def _put(self, address: str, ref: str, calendar: Component, condition: dict[str, str]) -> None:
        headers = {"Content-Type": "text/calendar; charset=utf-8"} | condition
        try:
            status = self._client.put(address + quote(ref), vtodo.ics_text(calendar), headers).status
        except Denied:
            raise Refused("HTTP 403, as when a list is read-only") from None
        if status in (404, 412):
            raise Conflict
        if status >= 300:
            raise Refused(f"HTTP {status}")


def _read(entry: CalendarQueryResult) -> tuple[Remote, Component]:
    calendar = Calendar.from_ical((entry.calendar_data or "").encode())
    todo = vtodo.main_vtodo(calendar)
    return Remote(_ref(entry.href), str(todo.get("UID", "")), entry.etag or "", vtodo.read_task(todo)), calendar


def _ref(href: str) -> str:
    return href.rstrip("/").rpartition("/")[2]
