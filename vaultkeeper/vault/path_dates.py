"""The date in a note's name or folders, as daily notes and a Zettelkasten have it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.dates import MONTHS, AmbiguousDate, mentioned_dates, parse_date, time_in

_YEARS = range(1000, 2200)
_FOUR_DIGITS = lazy_pattern(r"\d{4}")
_YEAR = r"(?<!\d)(?<!\d\.)(?P<year>(?:19|20)\d\d)"
_MONTH = r"(?P<month>\d\d?(?:[-_. ]{1,3}[^\W\d_]{3,10}(?=/))?|[^\W\d_]{3,10})"  # 05, 05-May or May
_TIME = r"(?P<hour>[01]\d|2[0-3])[-_.h]?(?P<minute>[0-5]\d)(?:[-_.]?(?P<second>[0-5]\d)(?:\d{3})?)?"
_COMPACT_DAY = lazy_pattern(rf"(?<![A-Za-z]){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:[-_T ]?{_TIME})?(?!\d|\.\d|[a-z]+\d)")
_DAY = lazy_pattern(
    rf"(?<!\d)(?<!\d\.)(?P<year>\d{{4}})(?P<separator>[-_./ 年년]) ?{_MONTH}(?:[-_./ ]|[月월]/?) ?(?P<day>\d\d?)"
    rf"(?:[-_T ]{_TIME})?(?!\d|\.\d)"
)
_VERSION = lazy_pattern(r"(?i)(?:\bv|\b(?:version|ver|build)\b\W*)$")
_PERIOD_START = r"(?<![^\s/(\[_])"  # INV-2024-05 is a serial number
_WEEK = lazy_pattern(rf"(?i){_YEAR}[-_/ ]?(?:W|KW|Week ?)(?P<week>\d\d?)(?!\d)")
_QUARTER = lazy_pattern(rf"(?i){_YEAR}[-_/ ]?Q(?P<quarter>[1-4])(?!\d)")
_WHOLE_MONTH = lazy_pattern(rf"{_PERIOD_START}{_YEAR}(?:[-_](?=\d\d|\D)|[年년] ?){_MONTH}(?![-_.]?\d)")
_MONTH_IN_YEAR = lazy_pattern(r"(?P<year>(?:19|20)\d\d)/(?P<month>\d\d(?:[-_. ]+\w+)?|[^\W\d_]+)")


def date_in_path(folder: str, name: str) -> datetime | None:
    """Return the date of a note by its folder and its name, which has no ending; None if they give none.

    A week, a month or a quarter stands for its first day. A name like 03-04-2026 is not guessed at.
    """
    if not _FOUR_DIGITS.search(f"{folder}/{name}"):
        return None
    return next(_days_in(name), None) or _day_year_last(name) or _day_in_folders(folder, name) or _period(folder, name)


def _days_in(text: str, *, at_start: bool = False) -> Iterator[datetime]:
    """Yield the days that are written year first."""
    matches = [*(match for match in _DAY.finditer(text) if not _is_other_number(match)), *_COMPACT_DAY.finditer(text)]
    for match in sorted(matches, key=re.Match.start):
        if (at_start and match.start()) or int(match["year"]) not in _YEARS or _VERSION.search(text[: match.start()]):
            continue
        time = [int(match[part] or 0) for part in ("hour", "minute", "second")]
        if ":" in text:
            time = list(time_in(text))
        with suppress(ValueError):
            day = datetime(int(match["year"]), _month(match["month"]), int(match["day"]))
            yield _with_offset(text) or day.replace(hour=time[0], minute=time[1], second=time[2])


def _with_offset(text: str) -> datetime | None:
    """Return the moment if the whole text is one in ISO 8601 with a time zone."""
    if re.fullmatch(r"[\d-]+T[\d:.]+(?:Z|\+[\d:]+|-\d\d:\d\d)", text):
        return parse_date(text)
    return None


def _is_other_number(match: re.Match[str]) -> bool:
    """Tell whether it is a version, as in "PyCharm 2024.1.2", or a year and a time, as in "May 9, 2024 10.30"."""
    if match.start() == 0 or not match["month"].isdigit():
        return False
    is_unpadded = len(match["month"]) == 1 or len(match["day"]) == 1
    return match["separator"] == " " or (match["separator"] == "." and is_unpadded)


def _month(text: str) -> int:
    """Return the number of `05`, `05-May` or `May`, or 0 for what is no month."""
    if number := re.match(r"\d+", text):
        return int(number[0])
    return MONTHS.get(text.lower(), 0)


def _day_year_last(name: str) -> datetime | None:
    """Read "May 9th, 2024" or "09.05.2024"."""
    if not _FOUR_DIGITS.search(name) or name.isdigit() or re.search(r"\d{4}[-_.]\d\d?[-_.]\d", name):
        return None
    spaced = re.sub(r"(?<=\d)_(?=\d)", "-", name).replace("_", " ")
    if not any(date.day for date in mentioned_dates(spaced)):
        return None
    with suppress(AmbiguousDate):
        moment = parse_date(spaced)
        if moment and moment.year in _YEARS:
            return moment
    return None


def _day_in_folders(folder: str, name: str) -> datetime | None:
    """Read `2024/05/09` or `2024-05-09 Trip/Packing`. The innermost date counts."""
    parts = [*folder.split("/"), name]
    for at in reversed(range(len(parts) - 1)):
        if parts[at][:4].isdigit() and (day := next(_days_in("/".join(parts[at:]), at_start=True), None)):
            return day
    return None


def _period(folder: str, name: str) -> datetime | None:
    """Return the first day of the week, quarter or month that a note is named for. Its folder may give the year."""
    parent = folder.rpartition("/")[2]
    text = name
    if len(parent) == 4 and not _FOUR_DIGITS.search(name):
        text = f"{parent}/{name}"
    with suppress(ValueError):
        if match := _WEEK.search(text):
            return datetime.fromisocalendar(int(match["year"]), int(match["week"]), 1)
        if match := _QUARTER.search(text):
            return datetime(int(match["year"]), 3 * int(match["quarter"]) - 2, 1)
        if match := _WHOLE_MONTH.search(name) or _MONTH_IN_YEAR.fullmatch(text):
            return datetime(int(match["year"]), _month(match["month"]), 1)
        if match := re.fullmatch(rf"(?P<month>[^\W\d_]+)[-_, ]+{_YEAR}", name):
            return datetime(int(match["year"]), _month(match["month"]), 1)
    return None
