from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.due import resolve

SENT = datetime.fromisoformat("2027-01-06T10:30:00-05:00")  # a Wednesday

DAYS = {
    "2027-01-06": ["today", "COB", "this afternoon", "tonite", "in an hour", "in half an hour", "end of the day"],
    "2027-01-07": ["tmrw", "Thursday morning", "in the morning", "today/tomorrow", "within 24 hours"],
    "2027-01-08": ["by EOD Friday", "EOW", "this week", "day after tomorrow", "Thu-Fri", "before the weekend"],
    "2027-01-09": ["in 2-3 days", "Sat."],
    "2027-01-10": ["this weekend", "before next week"],
    "2027-01-11": ["within 3 business days", "Friday or Monday", "Mon, Jan. 11th", "2027-01-11"],
    "2027-01-12": ["early next week", "Monday or Tuesday next week"],
    "2027-01-13": ["Wednesday", "a week from today", "within a week"],
    "2027-01-14": ["before the 15th", "Jan 12-14", "12-14 January", "on or before 14 Jan"],
    "2027-01-15": ["next Friday", "Friday next week", "next week", "w/c 12 Jan", "the 15th", "15/1", "Friday week"],
    "2027-01-22": ["two weeks from Friday", "the week after next", "week of Jan 18"],
    "2027-01-20": [
        "in two weeks",
        "in a fortnight",
        "in a week or two",
        "two weeks from today",
        "1/18-1/20",
        "8 Jan - 20 Jan",
    ],
    "2027-01-31": ["end of the month", "EOM", "month-end", "before February"],
    "2027-02-05": ["the 5th"],
    "2027-02-28": ["next month", "end of Feb"],
    "2027-09-30": ["end of Q3"],
    "2027-12-31": ["before year-end"],
    "2027-01-04": ["January 4"],
    "2027-09-02": ["Thurs 2 Sept", "Sept 2 1700"],
    "3027-01-12": ["12 Jan 3027"],
    "9999-12-31": ["by December 31, 9999", "9999-12-31 11pm"],
}
MOMENTS = {
    "tomorrow noon": "07T12:00",
    "fri 3pm": "08T15:00",
    "by five": "06T17:00",
    "by 8 tonight": "06T20:00",
    "Friday at 9": "08T09:00",
    "2-4pm Thursday": "07T16:00",
    "Friday 2pm or 4pm": "08T16:00",
    "before 3 p.m. on the 15th": "15T15:00",
    "Jan 12 at 17:30": "12T17:30",
    "Friday 9am-5pm": "08T17:00",
    "9:30-10 tomorrow": "07T10:00",
    "4.30pm": "06T16:30",
    "midnight Friday": "08T23:59",
    "tomorrow 2pm PT": "07T17:00",
}


@pytest.mark.parametrize(("words", "day"), [(words, day) for day, phrases in DAYS.items() for words in phrases])
def test_days(words: str, day: str) -> None:
    assert resolve(words, SENT, day_first=False) == day


@pytest.mark.parametrize(("words", "moment"), MOMENTS.items())
def test_clock_times_keep_the_senders_offset(words: str, moment: str) -> None:
    assert resolve(words, SENT, day_first=False) == f"2027-01-{moment}:00-05:00"


@pytest.mark.parametrize(
    "words",
    [
        *("", "ASAP", "soon", "after the meeting", "when I get back", "in a few days", "mid-March", "yesterday"),
        *("Friday, January 12", "tomorrow (Monday)", "February 30", "at 25:00", "every Friday"),
        *("two days before the launch", "as soon as you may", "once I have sat down", "not before Monday"),
        *("by Marc", "by Frida", "December 31, 2100"),
    ],
)
def test_vague_or_contradictory_words_give_nothing(words: str) -> None:
    assert resolve(words, SENT, day_first=False) is None


@pytest.mark.parametrize(("day_first", "day"), [(False, "2027-12-04"), (True, "2027-04-12")])
def test_day_first(day_first: bool, day: str) -> None:
    assert resolve("12/4", SENT, day_first=day_first) == day


def test_a_morning_hour_written_late_is_tomorrows() -> None:
    assert resolve("by 9am", SENT.replace(hour=16), day_first=False) == "2027-01-07T09:00:00-05:00"


PIECES = sorted({word for phrases in [*DAYS.values(), MOMENTS] for words in phrases for word in words.split()})


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.text(max_size=30) | st.lists(st.sampled_from([*PIECES, "0", "31", "999"]), max_size=6).map(" ".join),
    st.datetimes(timezones=st.sampled_from([None, UTC, timezone(timedelta(hours=5, minutes=30))])),
    st.booleans(),
)
def test_any_words_give_iso_or_nothing(words: str, sent: datetime, day_first: bool) -> None:
    due = resolve(words, sent, day_first=day_first)
    if due is not None and "T" in due:
        assert datetime.fromisoformat(due).utcoffset() == sent.utcoffset()
    elif due is not None:
        assert date.fromisoformat(due).isoformat() == due
