"""The review page in a real browser."""

import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from daemon import paths
from daemon.dates import today
from store.health import Target, record_fault, record_success
from store.models import Item, StoredMessage, now
from tests.browser import chromium, served
from tests.builders import mail, reply, store_item
from tests.told import item_from

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def server(database, tmp_path):
    with served(tmp_path) as server:
        yield server


@pytest.fixture
def address(server):
    return server[0]


@pytest.fixture
def page(browser, address):
    """A tab in which any script error, breach of the content policy or request to another host fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda it: urlsplit(it.url).hostname not in (None, "127.0.0.1") and faults.append(it.url))
        yield page
    assert faults == []


def titles(page):
    return page.locator(".row .title")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def stored(cli, field):
    return [item[field] for item in sorted(cli.json("list", "--all"), key=lambda item: item["id"])]


def store_titles(database, *names, **fields):
    """Items that are shown in this order, where the newest comes first."""
    for at, name in enumerate(names):
        store_item(database, name, mentioned_at=now() - timedelta(hours=at), **fields)


def day(days):
    return (today() + timedelta(days)).isoformat()


def test_a_whole_review_by_keyboard(page, address, database, cli):
    store_titles(database, "One", "Two", "Three", "Four", "Five", "Six")
    page.goto(address)
    expect(titles(page)).to_have_count(6)

    press(page, "a", "d", "x", "t")  # Faster than the server answers.
    expect(titles(page)).to_have_text(["Five", "Six"])
    assert stored(cli, "status")[:4] == ["accepted", "done", "dismissed", "dismissed"]
    assert stored(cli, "dismiss_reason")[2:4] == [None, "not a task"]

    press(page, "j", "e")
    expect(page.get_by_label("Title")).to_have_value("Six")
    page.get_by_label("Title").fill("Six, edited")
    page.get_by_label("Due").fill("some day")
    press(page, "Enter")
    expect(page.locator("#edit .error")).to_contain_text("not a date")
    page.get_by_label("Due").fill("tomorrow")
    press(page, "Enter")
    expect(page.locator(".row.current")).to_contain_text("Six, editedDue Tomorrow")
    expect(page.locator(".row.current .summary")).to_be_focused()

    press(page, "s")
    expect(page.get_by_role("dialog")).to_be_visible()
    press(page, "w")
    expect(titles(page)).to_have_text(["Five"])
    assert stored(cli, "snoozed_until")[5] == day(7)
    press(page, "a")
    expect(page.get_by_text("All caught up")).to_be_visible()

    press(page, *"uuuuuuu")
    expect(titles(page)).to_have_text(["One", "Two", "Three", "Four", "Five", "Six"])
    assert set(stored(cli, "status")) == {"suggested"}


def test_each_view_holds_its_items(page, address, database):
    alice, bob = ([{"name": name, "address": f"{name}@example.com"}] for name in ("Alice", "Bob"))
    for title, due in (("Late", day(-1)), ("Now", day(0)), ("Soon", day(3)), ("Whenever", None)):
        store_item(database, title, status="accepted", due=due)
    for title, people, days in (("Quote", bob, 9), ("Café menu", alice, 5), ("Deck", bob, 1)):
        store_item(database, title, list="waiting", people=people, mentioned_at=now() - timedelta(days))
    store_item(database, "Maybe", status="unsure")
    store_item(database, "Asleep", snoozed_until=today() + timedelta(2))
    store_item(database, "Over", status="done")
    page.goto(address)

    for view, headings, shown in (
        ("Mine", ["Overdue 1", "Today 1", "Later 1", "No date 1"], ["Late", "Now", "Soon", "Whenever"]),
        ("Unsure", [], ["Maybe"]),
        ("Snoozed", [], ["Asleep"]),
        ("Done", [], ["Over"]),
        ("Waiting on", ["Bob 2", "Alice 1"], ["Quote", "Deck", "Café menu"]),
    ):
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(titles(page)).to_have_text(shown)
        expect(page.locator("#list h2")).to_have_text(headings)
    expect(page.locator(".row").first).to_contain_text("Waiting 9 days")

    press(page, "/")
    page.keyboard.type("CAFE")
    expect(titles(page)).to_have_text(["Café menu"])
    press(page, "Escape")
    expect(titles(page)).to_have_count(3)
    press(page, "6", "r", "5", "w", "2")
    expect(titles(page)).to_have_text(["Late", "Now", "Soon", "Over", "Asleep", "Whenever"])


def test_a_long_list_is_paged_and_decided_in_bulk(page, address, database, cli):
    with database.write() as session:
        session.add_all(Item(title=f"Task {number}", list="mine", status="suggested") for number in range(60))
    page.goto(address)
    expect(titles(page)).to_have_count(25)
    page.get_by_role("button", name="Show more").click()
    expect(titles(page)).to_have_count(50)

    boxes = page.locator(".row").get_by_role("checkbox")
    boxes.nth(1).click()
    boxes.nth(4).click(modifiers=["Shift"])
    page.get_by_role("group", name="Selected items").get_by_role("button", name="Done").click()
    expect(page.locator("#toast")).to_contain_text("Finished 4 items")
    press(page, "*", "x")
    expect(titles(page)).to_have_count(6)
    page.get_by_role("button", name="Undo").click()
    expect(titles(page)).to_have_count(50)
    assert sorted(stored(cli, "status")) == ["done"] * 4 + ["suggested"] * 56


def test_an_item_opens_to_its_conversation_and_actions(page, address, database):
    sentence = "Please send the figures to me."
    ask = mail("They are for the board.\n\nPlease send the figures\nto me.", message_id="ask@example.com")
    messages = [ask, reply(ask, "Thanks for asking. The figures is delivered.")]
    item_from(database, messages, sentence, "Send the figures", helpful=("They are for the board.",))
    page.goto(address)

    detail = page.get_by_role("complementary")
    expect(detail.locator("mark.task")).to_have_text(sentence)
    expect(detail.locator("mark.helpful")).to_have_text("They are for the board.")
    expect(detail.locator(".message").last).to_contain_text("Seems to deliver it")
    expect(page.locator(".row")).to_contain_text("Looks done")
    assert "ask@example.com" in detail.get_by_role("link", name="Open in mail").first.get_attribute("href")
    assert detail.get_by_role("link", name="Reply to Alice").get_attribute("href").startswith("mailto:alice@")


def test_the_evidence_outlives_the_text_of_its_message(page, address, database):
    item_from(database, [mail("Hello. Please send the deck.")], "Please send the deck.", "Send the deck")
    with database.write() as session:
        session.get(StoredMessage, 1).forget_text()
    page.goto(address)
    expect(page.locator(".message .text")).to_have_text("Please send the deck.")
    expect(page.locator(".message")).to_contain_text("not kept")


def test_one_key_saves_the_calendar_event(page, address, database):
    store_item(database, "Book the review", agent="calendar", due="2027-03-04")
    page.goto(address)
    expect(titles(page)).to_have_count(1)
    with page.expect_download() as download:
        press(page, "o")
    assert download.value.suggested_filename == "todo-1.ics"
    assert "DTSTART;VALUE=DATE:20270304" in download.value.path().read_text()


def test_a_typed_todo_is_interpreted(page, address, cli):
    page.goto(address)
    expect(page.get_by_text("All caught up")).to_be_visible()
    press(page, "n")
    page.keyboard.type("call dentist fri 3pm\n")
    expect(page.locator("#toast")).to_contain_text("Added", timeout=900_000)  # The models may have to be fetched.
    (item,) = cli.json("list")
    assert (item["agent"], item["due"][11:16], item["status"]) == ("call", "15:00", "accepted")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#toast")).to_contain_text("Undone")
    assert cli.json("list", "--all") == []


def test_html_in_mail_is_shown_as_text(page, address, database):
    html = "<img src=x onerror=alert(1)><script>alert(2)</script><b>&amp;</b>"
    sentence = "Please read this."
    message = mail(
        f"{sentence}\n\n{html}", subject=html, sender='"<i>Eve</i>" <eve@example.com>', attachments=["<b>.pdf"]
    )
    item_from(database, [message], sentence, f"Read {html}", "review")
    page.goto(address)

    expect(page.locator(".subject")).to_have_text(html)
    expect(titles(page)).to_have_text([f"Read {html}"])
    expect(page.locator(".message .text")).to_contain_text("<script>")
    press(page, "a")
    expect(page.locator("#toast")).to_contain_text(html)
    press(page, "2")
    expect(page.locator(".subject")).to_be_visible()
    expect(page.locator("#main, #detail, #toast").locator("img, script, b, i")).to_have_count(0)


def test_health_is_always_in_sight(page, server, database):
    with database.write() as session:
        record_success(session, Target("task list", "Phone"))
        record_fault(session, Target("account", "work"), "the password was refused", needs_user=True)
    page.goto(server[0])
    for width in (1400, 380):
        page.set_viewport_size({"width": width, "height": 700})
        expect(page.locator("#health li")).to_have_text(["work Needs you", "Phone (tasks) Checked just now"])
        expect(page.locator("#health")).to_be_in_viewport(ratio=1)
    expect(page.locator("#problems")).to_contain_text("the password was refused")

    server[1].terminate()
    server[1].wait()
    press(page, "2")
    expect(page.locator("#problems")).to_contain_text("not running")


def test_a_narrow_window_opens_details_over_the_list(page, address, database):
    store_titles(database, "Wide" * 100, "Two")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address)
    expect(titles(page)).to_have_count(2)
    detail = page.get_by_role("complementary")
    expect(detail).to_be_hidden()
    press(page, "Enter")
    expect(detail).to_contain_text("WideWide")
    for part in ("html", "#main", "#detail"):
        assert page.locator(part).evaluate("it => it.scrollWidth <= it.clientWidth")
    press(page, "Escape")
    expect(detail).to_be_hidden()
    expect(page.locator(".row.current .summary")).to_be_focused()


def test_single_keys_can_be_turned_off(page, address, database, cli):
    store_titles(database, "One", "Two")
    page.goto(address)
    page.get_by_role("button", name="Keyboard").click()
    page.get_by_label("Use single-key shortcuts").uncheck()
    press(page, "Escape", "x", "ArrowDown")
    expect(page.locator(".row.current .title")).to_have_text("Two")
    assert stored(cli, "status") == ["suggested", "suggested"]


def test_only_the_launcher_gets_in(page, address, database):
    store_item(database, "Secret plan")
    base = address.partition("#")[0]
    page.goto(base)
    expect(page.get_by_text("This page is private")).to_be_visible()
    assert "Secret plan" not in page.content()

    (launcher,) = (paths.state_dir() / "pages").iterdir()
    page.goto(launcher.as_uri(), wait_until="commit")
    expect(titles(page)).to_have_text(["Secret plan"])
    assert page.url == base
    page.reload()
    expect(titles(page)).to_have_text(["Secret plan"])


def test_a_site_on_another_loopback_port_gets_nothing(page, address, database, cli):
    heard = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    base, token = address.split("#token=")
    store_item(database)
    page.goto(address)
    expect(titles(page)).to_have_count(1)
    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour:
        threading.Thread(target=neighbour.serve_forever, daemon=True).start()
        page.evaluate("url => { location = url }", f"http://127.0.0.1:{neighbour.server_port}/")
        page.wait_for_url(f"**:{neighbour.server_port}/")
        outcomes = page.evaluate(
            """([base, token]) => Promise.allSettled([
                fetch(`${base}api/views/review`, {credentials: "include"}),
                fetch(`${base}api/views/review`, {headers: {Authorization: `Bearer ${token}`}}),
                fetch(`${base}api/decisions/done`, {method: "POST", mode: "no-cors", body: '{"ids": [1]}'}),
            ]).then((results) => [...results.map((it) => it.status), localStorage.length, document.referrer])""",
            [base, token],
        )
        neighbour.shutdown()
    assert outcomes == ["rejected", "rejected", "rejected", 0, ""]
    assert heard
    assert not any(token in headers or "Cookie" in headers for headers in heard)
    assert stored(cli, "status") == ["suggested"]


def arrived(page, held):
    for _ in range(400):
        if held:
            return held[0]
        page.wait_for_timeout(50)
    pytest.fail("the page made no such request")


@contextmanager
def delayed(page, path):
    """The next request to this part of the API waits until the block ends."""
    held = []
    page.route(f"**/api/{path}*", lambda route: held.append(route), times=1)
    yield lambda: arrived(page, held)
    arrived(page, held).fallback()


def fail_once(page, path):
    page.route(f"**/api/{path}*", lambda route: route.fulfill(status=503, json={"error": "it is busy"}), times=1)


def settle(page):
    """Wait until every key pressed so far has had its turn."""
    page.evaluate("import('/static/turns.js').then(({inTurn}) => inTurn(() => {}))")


@pytest.fixture
def three(page, address, database):
    store_titles(database, "One", "Two", "Three")
    page.route("**/api/**", lambda route: route.continue_())  # A tab's first route can miss the very next request.
    page.goto(address)
    expect(page.locator("#detail h2")).to_have_text("One")


def test_keys_meant_for_a_dialog_decide_nothing(page, three, cli):
    with delayed(page, "decisions/accept"):
        press(page, "a", "s", "t")
    settle(page)
    assert stored(cli, "status") == ["accepted", "suggested", "suggested"]
    press(page, "T")  # As with Caps Lock.
    expect(titles(page)).to_have_text(["Three"])


def test_a_key_after_a_dialog_waits_for_the_list(page, three, cli):
    with delayed(page, "views/review") as request:
        press(page, "s", "t")
        request()
        press(page, "d")
    settle(page)
    assert stored(cli, "status") == ["suggested", "done", "suggested"]


def test_a_waiting_key_leaves_the_focus_in_a_text_box(page, three, cli):
    with delayed(page, "decisions/accept"):
        press(page, "a", "j", "n")
    expect(page.locator(".row.current .title")).to_have_text("Three")
    page.keyboard.type("dx")
    assert page.get_by_label("Add a to-do").input_value() == "dx"


@pytest.mark.parametrize(("failing", "first"), [("decisions/accept", "suggested"), ("views/review", "accepted")])
def test_a_failure_drops_the_keys_behind_it(page, three, cli, failing, first):
    fail_once(page, failing)
    with delayed(page, "decisions/accept"):
        press(page, "a", "x")
    settle(page)
    assert stored(cli, "status") == [first, "suggested", "suggested"]
    expect(page.get_by_text("It is busy").first).to_be_visible()


def test_select_all_waits_for_its_view(page, three, cli):
    with delayed(page, "views/mine"):
        press(page, "2", "*", "d")
    settle(page)
    assert stored(cli, "status") == ["done"] * 3


def test_a_search_waits_for_its_turn(page, three):
    with delayed(page, "decisions/accept"):
        press(page, "a", "2", "/")
        page.keyboard.type("three")
        page.wait_for_timeout(500)
    settle(page)
    assert titles(page).all_inner_texts() == ["Three"]


def test_leaving_an_empty_search_keeps_the_place(page, three):
    press(page, "j", "/", "Escape")
    settle(page)
    assert page.locator(".row.current .title").inner_text() == "Two"


@pytest.mark.parametrize("place", [".row", "#detail"])
def test_a_double_click_decides_one_item(page, three, cli, place):
    page.locator(place).first.hover()
    page.locator(place).first.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#detail h2")).to_have_text("Two")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    settle(page)
    assert stored(cli, "status") == ["dismissed", "suggested", "suggested"]


def test_keys_apply_to_details_that_hide_a_selection(page, three, cli):
    page.set_viewport_size({"width": 800, "height": 700})
    press(page, "Space", "j")
    settle(page)
    press(page, "Enter", "d")
    settle(page)
    assert stored(cli, "status") == ["suggested", "done", "suggested"]


def test_the_next_key_reaches_past_the_last_row(page, address, database):
    store_titles(database, *(f"Task {number}" for number in range(26)))
    page.goto(address)
    titles(page).nth(24).click()
    press(page, "j")
    settle(page)
    assert page.locator(".row.current .title").inner_text() == "Task 25"


def test_an_edit_that_fails_after_its_dialog_closed_is_reported(page, three):
    press(page, "e")
    page.get_by_label("Due").fill("some day")
    with delayed(page, "decisions/edit"):
        press(page, "Enter", "Escape")
    expect(page.locator("#toast")).to_contain_text("not a date")


def test_a_slow_typed_todo_leaves_the_cursor_alone(page, three, database):
    held = []
    page.route("**/api/items", lambda route: held.append(route))
    press(page, "n")
    page.keyboard.type("Four\n")
    press(page, "Escape", "j")
    expect(page.locator(".row.current .title")).to_have_text("Two")
    item = store_item(database, "Four")
    arrived(page, held).fulfill(json={"step": "", "item": {"id": item.id, "title": "Four", "agent": "call"}})
    expect(page.locator("#toast")).to_contain_text("Added")
    assert page.locator(".row.current .title").inner_text() == "Two"


def test_an_undo_that_failed_can_be_tried_again(page, three, cli):
    press(page, "a", "d")
    fail_once(page, "undo")
    press(page, "u")
    expect(page.locator("#toast")).to_contain_text("It is busy")
    press(page, "u")
    settle(page)
    assert stored(cli, "status") == ["accepted", "suggested", "suggested"]


def test_undo_tells_what_it_left_alone(page, three, cli):
    press(page, "a", "*", "x")
    expect(page.get_by_text("All caught up")).to_be_visible()
    cli("done", 1, 2)
    press(page, "u")
    expect(page.locator("#toast")).to_contain_text("except 1 item")
    press(page, "u")
    expect(page.locator("#toast")).to_contain_text("changed again in the meantime")
    press(page, "u")
    expect(page.locator("#toast")).to_contain_text("Nothing to undo")


def test_details_that_fail_do_not_show_another_item(page, three):
    fail_once(page, "items/2")
    press(page, "j")
    expect(page.locator("#detail")).to_contain_text("It is busy")
    expect(page.locator("#detail")).not_to_contain_text("One")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#detail h2")).to_have_text("Two")


def test_late_details_do_not_replace_newer_ones(page, three):
    held = []
    page.route("**/api/items/2", lambda route: held.append((route, route.fetch())), times=1)
    press(page, "j")
    arrived(page, held)
    press(page, "e")
    page.get_by_label("Title").fill("Newer")
    press(page, "Enter")
    expect(page.locator("#detail h2")).to_have_text("Newer")
    route, response = held[0]
    route.fulfill(response=response)
    page.wait_for_timeout(500)
    assert page.locator("#detail h2").inner_text() == "Newer"


def test_an_answer_cut_short_is_not_an_empty_list(page, three):
    page.route("**/api/views/*", lambda route: route.fulfill(body='{"sections": [{"na'))
    press(page, "1")
    expect(page.locator("#problems")).to_contain_text("not answering")
    expect(page.get_by_text("All caught up")).to_be_hidden()


def test_a_server_that_hangs_is_reported(page, address, database):
    store_titles(database, "One")
    page.clock.install()
    page.goto(address)
    expect(page.locator("#detail h2")).to_have_text("One")
    page.route("**/api/views/*", lambda route: None)
    page.clock.run_for(120_000)
    expect(page.locator("#problems")).to_contain_text("not answering")
