"""The English phrases that name a time, such as "last week" or "since Monday", and the local days that they mean."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.dates import mentioned_dates

_EARLIEST = date(1971, 1, 1)  # Windows has no local time before 1970
_RECENT_DAYS = 14
_ROUGH_TIMES = ("recently", "lately")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ROUGH_NUMBERS = {"couple": (2, 3), "few": (2, 5), "several": (3, 7)}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_IN_A_DAY = {"hour": 24, "minute": 24 * 60}

_WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
_MONTH = (
    "(?:january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_UNIT = "(?:minute|hour|day|weekend|week|month|quarter|year)"
_COUNT = rf"(?:\d{{1,3}}|{'|'.join(_NUMBERS)}|(?:a )?(?:couple(?: of)?|few|several)|an?)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DAY_OR_MONTH = f"(?:(?:the )?{_DAY} (?:of )?{_MONTH}|{_MONTH}(?: {_DAY})?)"
_DATE = rf"\d{{4}}-\d\d(?:-\d\d)?|(?:{_DAY_OR_MONTH}|q[1-4])(?:(?:,| of)? \d{{4}})?|\d{{4}}"


class Period(NamedTuple):
    """The days from `first` to `last`, both included."""

    first: date
    last: date

    def __str__(self) -> str:
        if self.first == self.last:
            return str(self.first)
        if self.first == _EARLIEST:
            return f"up to {self.last}"
        return f"{self.first} to {self.last}"


class TimePhrase(NamedTuple):
    """A phrase as typed, where it starts and ends in its text, and its days."""

    typed: str
    start: int
    end: int
    period: Period

    @property
    def is_named(self) -> bool:
        """Whether it names a weekday, a month or a year, as a note written at any time might."""
        return bool(_NAME.search(self.typed))


def time_phrases(text: str, today: date) -> list[TimePhrase]:
    """Return the phrases of a text that name days up to `today`. "Recently" gives way to any other."""
    if _ANCHORED.search(text):  # "last week before 3 May" does not count from today
        return []
    found = []
    for match in _PHRASE.finditer(text):
        if _is_owned(match) or _recurs(match[0], text):
            continue
        try:
            first, last = _period_of(match, today)
        except (ValueError, OverflowError):  # 30 February, or a time that has not come
            continue
        last = min(last, today)
        if _EARLIEST <= first <= last:
            found.append(TimePhrase(match[0], *match.span(), Period(first, last)))
    exact = [phrase for phrase in found if phrase.typed.lower() not in _ROUGH_TIMES]
    return exact or found


def common_period(periods: list[Period]) -> Period:
    """Return the days that all share, as in "after March, before June"; or else all that they span."""
    firsts, lasts = zip(*periods, strict=True)
    if max(firsts) <= min(lasts):
        return Period(max(firsts), min(lasts))
    return Period(min(firsts), max(lasts))


def _is_owned(match: re.Match[str]) -> bool:
    """Tell "her last week", "the Today view" and "at the last minute" from times."""
    if _THE_LAST.fullmatch(match[0]):
        return True
    return bool(match["alone"] and _DETERMINER.search(match.string[: match.start()]))


def _recurs(phrase: str, text: str) -> bool:
    """Tell "what happens on Monday", which is about every Monday or the next, from "what happened on Monday"."""
    return bool(_BARE_NAME.fullmatch(phrase) and _PRESENT.search(text) and not _PAST.search(text))


def _period_of(match: re.Match[str], today: date) -> Period:
    if match["to"]:
        end = _days(match["to"], today)
        return Period(_days(match["from"], min(end.last, today), today).first, end.last)
    period = _days(match["time"] or match["alone"], today)
    word = (match["word"] or "").lower()
    if word == "since":
        return Period(period.first, today)
    if word == "after":
        return Period(period.last + timedelta(1), today)
    if word in ("before", "prior to"):
        return Period(_EARLIEST, period.first - timedelta(1))
    if word in ("until", "till", "up to"):
        return Period(_EARLIEST, period.last)
    return period


def _days(time: str, latest: date, today: date | None = None) -> Period:
    """Read one time. A name stands for its last turn up to `latest`, and the rest count from today."""
    time = time.lower()
    for pattern, read in _RELATIVE:
        if match := re.fullmatch(pattern, time):
            return read(today or latest, *match.groups())
    if time in _WEEKDAYS:
        return _weekday(latest, time)
    return _date(latest, time)


def _day(today: date, back: int) -> Period:
    day = today - timedelta(back)
    return Period(day, day)


def _months(year: int, month: int, count: int) -> Period:
    """Return some whole months. `month` may lie outside 1 to 12."""
    start = 12 * year + month - 1
    end = start + count
    return Period(date(start // 12, start % 12 + 1, 1), date(end // 12, end % 12 + 1, 1) - timedelta(1))


def _unit(today: date, unit: str, back: int) -> Period:
    """Return the calendar's day, week, month and so on that lies `back` before today's. Weeks start on Monday."""
    if unit in _IN_A_DAY:
        return _day(today, back // _IN_A_DAY[unit])
    if unit == "day":
        return _day(today, back)
    if size := _MONTHS_IN.get(unit):
        return _months(today.year, today.month - (today.month - 1) % size - size * back, size)
    sunday = today + timedelta(6 - today.weekday() - 7 * back)
    if unit == "weekend":
        return Period(sunday - timedelta(1), sunday)
    return Period(sunday - timedelta(6), sunday)


def _this_or_last(today: date, which: str, unit: str) -> Period:
    return _unit(today, unit, int(which != "this"))


def _count(text: str | None) -> tuple[int, int]:
    """Return the least and the most that a count can mean."""
    for word in (text or "").split():
        if word.isdecimal():
            return int(word), int(word)
        if word in _NUMBERS:
            return _NUMBERS.index(word) + 1, _NUMBERS.index(word) + 1
        if word in _ROUGH_NUMBERS:
            return _ROUGH_NUMBERS[word]
    return 1, 1


def _ago(today: date, count: str, unit: str) -> Period:
    least, most = _count(count)
    return Period(_unit(today, unit, most).first, _unit(today, unit, least).last)


def _past(today: date, count: str | None, unit: str) -> Period:
    _, most = _count(count)
    if unit == "weekend":
        return Period(_unit(today, unit, most).first, _unit(today, unit, 1).last)
    if size := _MONTHS_IN.get(unit):
        month = _months(today.year, today.month - size * most, 1)
        return Period(month.first.replace(day=min(today.day, month.last.day)), today)
    if unit == "week":
        return Period(today - timedelta(7 * most), today)
    return Period(_unit(today, unit, most).first, today)


def _weekday(latest: date, name: str) -> Period:
    return _day(latest, (latest.weekday() - _WEEKDAYS.index(name)) % 7)


def _weekday_of_week(today: date, name: str, which: str) -> Period:
    return _weekday(_this_or_last(today, which, "week").last, name)


def _month_of_year(today: date, name: str, which: str) -> Period:
    return _date(_this_or_last(today, which, "year").last, name)


def _date(latest: date, text: str) -> Period:
    """Read a day, a month, a quarter or a year. Raises ValueError if there is none such."""
    if text.startswith("q"):
        return _quarter(latest, text)
    year, month, day = next(iter(mentioned_dates(f"in {text}")), (None, None, None))
    if month is None:
        return _months(int(text), 1, 12)
    if year is None:
        year = latest.year
        if (month, day or 1) > (latest.month, latest.day):
            year -= 1
    if day is None:
        return _months(year, month, 1)
    return _day(date(year, month, day), 0)


def _quarter(latest: date, text: str) -> Period:
    """Read `q4` or `q4 2025`."""
    month, year = 3 * int(text[1]) - 2, latest.year
    if text[2:]:
        year = int(text[-4:])
    elif month > latest.month:
        year -= 1
    return _months(year, month, 3)


def _latest_weekend(today: date) -> Period:
    saturday = _weekday(today, "saturday").first
    return Period(saturday, saturday + timedelta(1))


_RELATIVE: tuple[tuple[str, Callable[..., Period]], ...] = (
    ("(?:the )?day before yesterday", lambda today: _day(today, 2)),
    ("yesterday(?: morning| afternoon| evening)?", lambda today: _day(today, 1)),
    ("today|tonight|this (?:morning|afternoon|evening)", lambda today: _day(today, 0)),
    ("(?:over|at|on|during) the weekend", _latest_weekend),
    ("last night", lambda today: Period(today - timedelta(1), today)),
    ("|".join(_ROUGH_TIMES), lambda today: Period(today - timedelta(_RECENT_DAYS), today)),
    (f"({_WEEKDAY}) (?:of )?(this|last) week", _weekday_of_week),
    (f"({_MONTH}) (?:of )?(this|last) year", _month_of_year),
    (f"(?:the )?({_UNIT}) before last", lambda today, unit: _unit(today, unit, 2)),
    ("(this|last|the previous) (weekend|week|month|quarter|year)", _this_or_last),
    (f"(?:the last|last(?= {_COUNT} )|(?:the |this )?past)(?: ({_COUNT}))? ({_UNIT})s?", _past),
    (f"({_COUNT}) ({_UNIT})s? ago", _ago),
    (f"(?:last|this past) ({_WEEKDAY})", lambda today, name: _weekday(today - timedelta(1), name)),
    (f"this ({_WEEKDAY})", lambda today, name: _weekday_of_week(today, name, "this")),
    (f"last ({_MONTH})", lambda today, name: _date(today.replace(day=1) - timedelta(1), name)),
)
"""The times that need no word before them, each with what reads it from today and the pattern's groups."""

_ALONE = "|".join(pattern for pattern, _ in _RELATIVE)
_TIME = f"{_ALONE}|{_WEEKDAY}|{_DATE}"
_PHRASE = lazy_pattern(
    r"(?<![^\s(,;])(?:"
    f"(?:between|from) (?P<from>{_TIME}) (?:and|to|until|till|through) (?P<to>{_TIME})"
    f"|(?P<word>since|after|before|prior to|until|till|up to|in|on|during|from|over|within) (?P<time>{_TIME})"
    f"|(?:earlier )?(?P<alone>{_ALONE}|{_WEEKDAY}(?=['’]s))"
    # Not `today()`, half of a date, "last week of the sprint" or "after 2000 ms".
    r")(?:['’]s?)?(?![\w(=/]|[-.:]\w|,? \d{4}| (?:of|ms|milliseconds|seconds|bytes|rows|lines|requests)\b)",
    re.IGNORECASE,
)
_THE_LAST = lazy_pattern(f"(?:on |until |before |after )?the last {_UNIT}", re.IGNORECASE)
_DETERMINER = lazy_pattern(r"\b(?:the|every|each|his|her|its|their|our|my|your) $", re.IGNORECASE)
_ANCHORED = lazy_pattern(rf"\b(?:{_UNIT}|{_WEEKDAY}|night)s? (?:before|after) (?:{_DATE})\b", re.IGNORECASE)
_NAME = lazy_pattern(rf"\b(?:{_WEEKDAY}|{_MONTH}|q[1-4]|\d{{4}})\b", re.IGNORECASE)
_BARE_NAME = lazy_pattern(rf".*(?<!last)(?<!past)(?<!since) (?:{_WEEKDAY}|{_MONTH}|q[1-4]|the weekend)", re.IGNORECASE)
_PRESENT = lazy_pattern(r"\b(?:is|are|do|does|will|can|should|must|happens|what's)\b", re.IGNORECASE)
_PAST = lazy_pattern(r"\b(?:did|was|were|had|happened|decided|decisions?|notes)\b", re.IGNORECASE)
