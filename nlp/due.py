"""Turn the words of a deadline into the last day, or the moment, that they allow.

A wrong date is worse than none, so words that are vague or contradict themselves give None.
"""

import math
import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_MAX_LENGTH = 200  # Longer text is no deadline, and the cap bounds the patterns' work.
_LATE_DAYS = 14  # A date this little in the past is overdue, not next year's.
_MON, _TUE, _WED, _FRI, _SAT, _SUN = 0, 1, 2, 4, 5, 6
_DAY = timedelta(days=1)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_NUMBERS = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_WORDS = {
    **{name[:3]: name for name in _WEEKDAYS + _MONTHS},
    **{"tues": "tuesday", "thur": "thursday", "thurs": "thursday", "sept": "september"},
    **{name + "s": name for name in _WEEKDAYS},
    **{name: str(n) for n, name in enumerate(_NUMBERS, 1)},
    **{"thirty": "30", "forty": "40", "sixty": "60", "ninety": "90", "weds": "wednesday", "nxt": "next"},
    **{"wk": "week", "wks": "weeks", "wknd": "weekend", "mth": "month", "qtr": "quarter", "b4": "before"},
    **{"eow": "end of week", "eom": "end of month", "eoq": "end of quarter", "eoy": "end of year"},
    **{"tonite": "tonight", "tdy": "today", "xmas": "christmas", "midday": "noon", "arvo": "afternoon"},
    **{"morn": "morning", "nite": "night", "beg": "beginning"},
}
_ZONES = {
    "e[sd]?t|eastern": "America/New_York",
    "c[sd]?t|central": "America/Chicago",
    "m[sd]?t|mountain": "America/Denver",
    "p[sd]?t|pacific": "America/Los_Angeles",
    "bst|uk time|london time": "Europe/London",
    "ces?t": "Europe/Paris",
    "ae[sd]t": "Australia/Sydney",
    "utc|gmt": "UTC",
}
_HOLIDAYS = (
    (r"christmas eve", 12, 24),
    (r"christmas(?: day)?$", 12, 25),
    (r"new year'?s? eve", 12, 31),
    (r"halloween$", 10, 31),
)
_WD = f"(?:{'|'.join(_WEEKDAYS)})"
_MO = f"(?:{'|'.join(_MONTHS)})"
_TH = "(?:st|nd|rd|th)"
_YEAR = r"(?:19|[2-9]\d)\d\d\b"
_TO = "(?:-|to|or|and|through|thru)"
_UNIT = r"(?:min(?:ute)?|h(?:ou)?r|h|(?:business )?day|week|month|year)s?\b"
_COUNT = r"\b(\d{1,3}(?:\.\d)?) ?(business day|day|week|month|year)s?\b"
_PERIOD = "(?:weekend|week|month|quarter|year)"

# Applied in order, so that the rules below need to know one spelling of each thing.
_REWRITES = (
    (r"\b(?:tom+[oa]r+ow?s?|tmrw?|tmw|tomo|tomm|2mor+ow?)\b", "tomorrow"),
    (r"\b([2-9])0[ -]([1-9])(?= " + _UNIT + ")", r"\1\2"),
    (r"\b(?:working|work|biz|trading) ?(day)|\bweek(day)", r"business \1\2"),
    (r"\b(?:calendar|more|full) ", ""),
    (r"\b(?:half|1/2) (?:an )?hour", "30 minutes"),
    (r"\b(?:a |the |1 )?fortnight", "2 weeks"),
    (r"\b(?:a )?couple(?: of)?\b", "2"),
    (rf"\b(?:an? )?({_UNIT}) or 2\b(?! {_UNIT})", r"2 \1"),
    (rf"\b(?:an?|(?<=within )the(?= hour)|the next(?= day| hour)|(?<=in )the next) ({_UNIT})", r"1 \1"),
    (rf"\bweek (?:on )?(?=today|tomorrow)|\bweek on (?={_WD})", "week from "),
    (r"\bnext (business day)\b", r"1 \1"),
    (r"\b(?:w/c|wc|week (?:commencing|beginning|starting))\b", "week of"),
    (rf"\b({_PERIOD})[ -]?end\b(?<!weekend)", r"end of \1"),
    (rf"\b(?:first|1st) week (?:of|in) ({_MO})", r"week of \1 3"),  # The 3rd is always in it.
    (r"\b1st thing\b", "first thing"),
    (rf"\bfirst(?= of (?:the month|next month|{_MO}))|(?<=the )first$", "1st"),
    (rf"\b({_MO}) first\b(?! thing)", r"\1 1st"),
    (r"\bhalf (?:past )?(\d\d?)\b", r"\1:30"),
    (r"\b(?:12(?::00)? ?)?noon\b", "12:00pm"),
    (r"\b(?:12 )?midnight\b", "11:59pm"),  # The end of the day named, not its start.
    (r"\b(\d\d?)(?:\.([0-5]\d))(?= ?[ap]m\b|$(?<=[03]0)|$(?<=[14]5))", r"\1:\2"),
    (r"\b(\d\d?)([0-5]\d)(?= ?[ap]m\b)", r"\1:\2"),
    (r"\b(\d\d?) ?(?:o'?clock|ish)\b", r"\1:00"),
    # Of a range only the end matters.
    (rf"\b\d\d?(?::\d\d)? ?[ap]m ?{_TO} ?(?=\d\d?(?::\d\d)? ?[ap]m\b)", ""),
    (r"\b\d\d?:\d\d ?- ?(?=\d\d?\b(?!/))", "at "),
    (rf"(\d/\d\d?|{_MO}|{_MO} \d\d?|\d{_TH}) ?- ?(?=\d\d?/|\d\d? {_MO}|{_MO} \d|\d\d?{_TH})", r"\1 to "),
    (rf"(?<![\d/:-])\d\d?(?::\d\d)? ?{_TO} ?(?=\d\d?(?::\d\d)? ?(?:[ap]m\b|{_UNIT}))", ""),
    (rf"\b({_MO}) \d\d?{_TH}? ?{_TO} ?(?:the )?(\d\d?{_TH}?)\b(?!:| ?[ap]m| {_MO})", r"\1 \2"),
    (rf"(?<![\d/:-])\d\d?{_TH}? ?{_TO} ?(?:the )?(?=\d\d?{_TH}? (?:of )?{_MO})(?<!\d)", ""),
)
_ALTERNATIVES = re.compile(rf" (?:or|and|to|through|thru|till|until) |(?:(?<=day)|(?<=ght))(?:/| ?- ?)(?={_WD}|to)")
_CLOCK = re.compile(
    r"(?<![\d/:])(\d\d?)(?::(\d\d))?(?::\d\d)? ?([ap])m?\b"
    r"|(?<![\d/:])(\d\d?):(\d\d)(?::\d\d)?\b"
    rf"|(?:\b(?:by|at|before|around|until|till|than) |@ ?|^)(\d\d?)"
    rf"(?=$| (?:on |this |next |in the )?(?:to(?:day|night|morrow)|{_WD}"
    r"|morning|afternoon|evening|sharp|latest|at the))"
)
_SAME_DAY = re.compile(
    r"\b(?:today|tonight|morning|afternoon|evening|night|lunch(?:time)?|dinner|eod|eob|eop|cob|cop|[ap]m|all day"
    r"|(?:end|close) of (?:the )?(?:business|play|day)|for the day|day's end|first thing|right now|minutes?|hours)\b"
    r"|^now$|little while"
)
_EARLY = re.compile(r"\b(?:in the (?:morning|am)|^(?:by )?the morning$|first thing)\b")
_UNSURE = re.compile(
    rf"\b(?:yesterday|ago|every|each|(?:last|past) (?:{_WD}|night|{_PERIOD})(?! (?:of|in)\b)|following day|fiscal|fy\d*"
    r"|that (?:morning|afternoon|evening|night|day|week)|(?:i|you|we|they) may|not before"
    rf"|{_MO} (?:\d\d?{_TH}? )?2[123]\d\d"  # A far year, or a time without its colon?
    rf"|^after (?:{_WD}|{_MO}|the \d+{_TH})"
    rf"|(?:few|several) (?:business )?(?:days|weeks|months)|{_UNIT} (?:before|after|prior|ahead|of (?:rec|sign))\w*)\b"
)


def _first(today: date, weekday: int) -> date:
    return today + timedelta((weekday - today.weekday() - 1) % 7 + 1)


def _in_week(day: date, weekday: int, weeks: int = 0) -> date:
    return day + timedelta(weekday - day.weekday() + 7 * weeks)


def _month_end(year: int, month: int) -> date:
    return date(year + month // 12, month % 12 + 1, 1) - _DAY


def _on(today: date, month: int, day: int, year: str | None = None) -> date:
    if year:
        return date(int(year) + (2000 if len(year) == 2 else 0), month, day)
    floor = today - timedelta(_LATE_DAYS)
    return date(floor.year + ((month, day) < (floor.month, floor.day)), month, day)


def _month(name: str) -> int:
    return _MONTHS.index(name) + 1


def _numeric(m: re.Match[str], today: date, day_first: bool) -> date:
    month, day = int(m[1]), int(m[2])
    if month > 12 or (day_first and day <= 12):
        month, day = day, month
    return _on(today, month, day, m[3])


def _nth(today: date, day: int) -> date:
    ends = (_month_end(today.year, today.month + n) for n in range(3))
    return min(end.replace(day=day) for end in ends if day <= end.day and end.replace(day=day) >= today)


def _calendar_date(text: str, today: date, day_first: bool) -> date | None:
    """A date that is spelled out. One that does not exist raises ValueError."""
    year = f"(?: ({_YEAR}))?"
    if m := re.search(r"\b(\d{4})[-/](\d\d?)[-/](\d\d?)\b", text):
        return date(int(m[1]), int(m[2]), int(m[3]))
    if m := re.search(rf"\b(\d\d?){_TH}?[ -]?(?:of )?({_MO})\b{year}", text):
        return _on(today, _month(m[2]), int(m[1]), m[3])
    if m := re.search(rf"\b({_MO}) ?(?:the )?(\d\d?){_TH}?\b{year}", text):
        return _on(today, _month(m[1]), int(m[2]), m[3])
    if m := re.search(r"\b(\d\d?)[/.-](\d\d?)(?:[/.-](\d{4}|\d\d))?\b", text):
        return _numeric(m, today, day_first)
    if m := re.search(rf"\b(\d\d?){_TH}\b(?! (?:quarter|week|business|{_WD} (?:of|in)))", text) or re.search(
        rf"\b(?:the|{_WD}) (\d\d?)$", text
    ):
        return _nth(_month_end(today.year, today.month) + _DAY if "next month" in text else today, int(m[1]))
    for name, month, day in _HOLIDAYS:
        if re.search(name, text):
            return _on(today, month, day)
    return None


def _count(m: re.Match[str], today: date) -> date:
    n, unit = math.ceil(float(m[1]) * (7 if m[2] == "week" else 1)), m[2]
    if unit == "business day":
        for _ in range(n):
            today = _first(today, _MON) if today.weekday() >= _FRI else today + _DAY
        return today
    if unit in ("month", "year"):
        end = _month_end(today.year, today.month + n * (12 if unit == "year" else 1))
        return end.replace(day=min(today.day, end.day))
    return today + timedelta(n)


def _weeks_ahead(text: str) -> int:
    return 2 if "after next" in text else int(bool(re.search(rf"\b(?:next|following) (?:week|{_WD})", text)))


def _weekday(m: re.Match[str], today: date) -> date | None:
    weekday, text = _WEEKDAYS.index(m[0]), m.string
    if re.search(rf"{_WD} (?:of|in) (?:the |next )?(?:month|{_MO})", text):
        return None
    if weeks := _weeks_ahead(text):
        return _in_week(today, weekday, weeks)
    if "this week" in text and weekday >= today.weekday():
        return _in_week(today, weekday)
    return _first(today, weekday) + timedelta(7 if re.search(rf"{_WD} week$", text) else 0)


def _week(m: re.Match[str], today: date) -> date | None:
    text = m.string
    weeks = _weeks_ahead(text)
    if not re.search(r"\b(?:this|next|following|mid|end of|the|by)[ -]?week|^week", text) or re.search(
        r"week (?:i|you|we)\b", text
    ):
        return None  # Some other week, such as "launch week".
    if m[0] == "weekend":
        return max(today, _in_week(today, _FRI if _before(text) else _SUN, weeks))
    if weeks and _before(text):
        return _in_week(today, _SUN, weeks - 1)
    part = _TUE if re.search("early|beginning|start|first part", text) else _WED if "mid" in text else _FRI
    if not weeks and today.weekday() >= _SAT:
        weeks = 1  # The working week is over, so "this week" is the one about to start.
    day = _in_week(today, part, weeks)
    return day if day >= today else _in_week(today, _FRI)


def _long_period(m: re.Match[str], today: date) -> date | None:
    text, name = m.string, m[0]
    if re.search(r"\b(?:early|beginning|start|mid|middle|first|1st week|new year|after|week)\b", text):
        return None  # Part of a long period has no last day that readers agree on.
    size = 12 if name == "year" else 1 if name == "month" or name in _MONTHS else 3
    if name in _MONTHS or name[-1].isdigit():
        month = _month(name) if name in _MONTHS else 3 * int(name[-1])
        year = re.search(rf"\b{_YEAR}", text)
        end = _month_end(int(year[0]) if year else today.year + (month < today.month), month)
    else:
        end = _month_end(today.year, math.ceil(today.month / size) * size + size * ("next" in text))
    return _month_end(end.year - 1, end.month + 12 - size) if _before(text) else end


def _before(text: str) -> bool:
    return bool(re.search(r"\b(?:before|ahead of)\b", text)) and "end of" not in text


# The first pattern that matches decides, so the more exact ones come first.
_RULES: tuple[tuple[str, Callable[[re.Match[str], date], date | None]], ...] = (
    (r"day after tomorrow", lambda _, today: today + 2 * _DAY),
    (rf"{_COUNT} from (today|tomorrow|{_WD})", lambda m, today: _count(m, _day(m[3], today, False) or today)),
    (r"\btomorrow\b", lambda _, today: today + _DAY),
    (r"\b(?:today|tonight)\b", lambda _, today: today),
    (rf"\b{_WD}\b", _weekday),
    (_COUNT, _count),
    (r"\b(?:mid)?(?:weekend|week)\b(?! (?:of|in)\b)", _week),
    (rf"\b(?:{_MO}(?! (?!at the latest)[a-z]+ )|q[1-4])\b", _long_period),
    (r"\b(?:month|quarter|year)\b", _long_period),
)


def _day(text: str, today: date, day_first: bool) -> date | None:
    """The day that the words name, if any. Words that cannot be trusted raise ValueError."""
    named = re.search(rf"\b{_WD}\b", text)
    weekday = _WEEKDAYS.index(named[0]) if named else None
    day = None if re.search(rf"\d\.\d {_UNIT}", text) else _calendar_date(text, today, day_first)
    if day and "week of" in text:
        return _in_week(day + _DAY, _FRI if weekday is None else weekday)  # Some weeks start on Sunday.
    if day and weekday is None and _before(text) and day > today:
        return day - _DAY  # Only for dates: people who write "before Thursday" mostly accept Thursday.
    if not day:
        for pattern, rule in _RULES:
            if m := re.search(pattern, text):
                if not (day := rule(m, today)):
                    raise ValueError("no single day")
                break
    if day and weekday not in (None, day.weekday()):
        raise ValueError("the weekday contradicts the date")
    return day


def _clock(m: re.Match[str], rest: str) -> time:
    digits = m[1] or m[4] or m[6]
    hour, minute = int(digits), int(m[2] or m[5] or 0)
    if 1 <= hour <= 12 and (m[3] or digits[0] != "0"):
        if m[3]:
            late = m[3] == "p"
        else:  # With no other hint, a bare hour is in the working day.
            late = (
                hour == 12 or bool(re.search("afternoon|evening|night", rest)) or (hour < 7 and "morning" not in rest)
            )
        hour = hour % 12 + 12 * late
    return time(hour, minute)


def _moment(text: str, sent: datetime, day_first: bool, earlier: date | None) -> tuple[date, time | None] | None:
    """One alternative of a deadline. `earlier` is the day of the one before it, as in "Friday 2pm or 4pm"."""
    today = sent.date()
    found = _CLOCK.search(text)
    rest = f"{text[: found.start()]} {text[found.end() :]}".strip() if found else text
    clock = _clock(found, rest) if found else None
    # "Before" belongs to the time where there is one: "before 3pm on the 5th" is still the 5th.
    day = _day(rest.replace("before", "") if found else rest, today, day_first)
    if re.search(r"\b(?:get|have|has|find|spare) 1 ", rest) and not day:
        return None  # "When you get a minute" is no deadline.
    if not day and (m := re.search(r"\b(\d{1,3}(?:\.\d)?) ?(min(?:ute)?|h(?:ou)?r|h)s?\b", rest)):
        day = (sent + timedelta(minutes=float(m[1]) * (1 if m[2][0] == "m" else 60))).date()
    if day:
        return day, clock
    if _EARLY.search(rest) and "this" not in rest:
        return today + _DAY * (sent.hour >= 6), clock
    if not clock and (not _SAME_DAY.search(rest) or re.search(r"\b(?:minute (?:i|we|you)|(?:his|her|their) )", rest)):
        return None
    if not clock and "lunch" in rest and "after" not in rest and sent.hour >= 15:
        return today + _DAY, None
    if earlier or not clock or not found:
        return earlier or today, clock
    if clock < sent.time() and clock.hour < 12 and "this" not in rest:
        evening = clock.replace(hour=clock.hour + 12)
        if not found[3] and clock.hour >= 7 and evening > sent.time() and (found[4] or "")[:1] != "0":
            return today, evening
        if sent.hour >= 12:
            return today + _DAY, clock  # "By 9am", written after lunch.
    return today, clock


def _normalise(words: str) -> str:
    text = words.lower().replace("\u2019", "'").replace("\u2013", "-").replace("\u2014", "-")
    text = re.sub(r"(?<![a-z])([ap])\.m\b", r"\1m", text)
    text = re.sub(r"(?<!\d)\.|\.(?!\d)|[,;()!?*\"~]|(?<=day)'s(?! end)", " ", text)
    text = re.sub(r"\bsat (?=down|with)", "", text)  # The verb, not Saturday.
    text = " ".join(re.sub(r"b4\b|[a-z]+", lambda m: _WORDS.get(m[0], m[0]), text).split())
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def _resolve(text: str, sent: datetime, day_first: bool) -> str | None:
    if _UNSURE.search(re.sub("day after tomorrow|after next", "", text)):
        return None
    zone = None
    for pattern, name in _ZONES.items():
        text, hits = re.subn(rf" (?:{pattern})\b(?: time)?", "", text)
        zone = name if hits else zone
    text = text.replace("on or before", "by").replace("prior to", "before")
    moments: list[tuple[date, time | None]] = []
    for part in _ALTERNATIVES.split(text):
        if moment := _moment(part, sent, day_first, moments[-1][0] if moments else None):
            moments.append(moment)
    if not moments:
        return None
    day, clock = max(reversed(moments), key=lambda moment: moment[0])
    if clock is None or not 1 < day.year < 9999:  # Beyond these, a moment might not exist in another zone.
        return day.isoformat()
    offset = sent.utcoffset()
    here = None if offset is None else timezone(offset)
    if zone and here:
        return datetime.combine(day, clock, ZoneInfo(zone)).astimezone(here).isoformat()
    return datetime.combine(day, clock, here).isoformat()


def resolve(words: str, sent: datetime, *, day_first: bool) -> str | None:
    """Return an ISO day, an ISO moment in `sent`'s offset where the words give a clock time, or None.

    `day_first` says whether "12/4" is the 12th of April.
    """
    if len(words) > _MAX_LENGTH:
        return None
    try:
        return _resolve(_normalise(words), sent, day_first)
    except ValueError, OverflowError, ZoneInfoNotFoundError:  # Such as 30 February, 25:00 or a day past year 9999.
        return None
