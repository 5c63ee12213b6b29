from datetime import date

import pytest

from vaultkeeper.search.time_reading import read_time

WEDNESDAY = date(2026, 5, 13)


@pytest.mark.parametrize(
    ("phrase", "days"),
    [
        ("today", "2026-05-13"),
        ("this morning", "2026-05-13"),
        ("Yesterday", "2026-05-12"),
        ("the day before yesterday", "2026-05-11"),
        ("this week", "2026-05-11 to 2026-05-13"),
        ("last week", "2026-05-04 to 2026-05-10"),
        ("the week before last", "2026-04-27 to 2026-05-03"),
        ("last weekend", "2026-05-09 to 2026-05-10"),
        ("over the weekend", "2026-05-09 to 2026-05-10"),
        ("in Q1", "2026-01-01 to 2026-03-31"),
        ("in Q4", "2025-10-01 to 2025-12-31"),
        ("since Q3 2024", "2024-07-01 to 2026-05-13"),
        ("last month", "2026-04-01 to 2026-04-30"),
        ("last quarter", "2026-01-01 to 2026-03-31"),
        ("earlier this year", "2026-01-01 to 2026-05-13"),
        ("last year", "2025-01-01 to 2025-12-31"),
        ("on Monday", "2026-05-11"),
        ("last Wednesday", "2026-05-06"),
        ("last Friday", "2026-05-08"),
        ("on Monday last week", "2026-05-04"),
        ("in March", "2026-03-01 to 2026-03-31"),
        ("in June", "2025-06-01 to 2025-06-30"),
        ("last May", "2025-05-01 to 2025-05-31"),
        ("in March last year", "2025-03-01 to 2025-03-31"),
        ("in March 2024", "2024-03-01 to 2024-03-31"),
        ("in 2024", "2024-01-01 to 2024-12-31"),
        ("on May 3rd, 2023", "2023-05-03"),
        ("on the 3rd of May", "2026-05-03"),
        ("on 2026-03-09", "2026-03-09"),
        ("since Monday", "2026-05-11 to 2026-05-13"),
        ("since last week", "2026-05-04 to 2026-05-13"),
        ("before March", "up to 2026-02-28"),
        ("until yesterday", "up to 2026-05-12"),
        ("after March", "2026-04-01 to 2026-05-13"),
        ("after January and before April", "2026-02-01 to 2026-03-31"),
        ("between March and June", "2025-03-01 to 2025-06-30"),
        ("from Monday to yesterday", "2026-05-11 to 2026-05-12"),
        ("yesterday and today", "2026-05-12 to 2026-05-13"),
        ("3 days ago", "2026-05-10"),
        ("two weeks ago", "2026-04-27 to 2026-05-03"),
        ("a few days ago", "2026-05-08 to 2026-05-11"),
        ("in the past 10 days", "2026-05-03 to 2026-05-13"),
        ("in the last week", "2026-05-06 to 2026-05-13"),
        ("over the last three months", "2026-02-13 to 2026-05-13"),
        ("in the last 24 hours", "2026-05-12 to 2026-05-13"),
        ("recently", "2026-04-29 to 2026-05-13"),
    ],
)
def test_a_time_is_read_as_its_days(phrase, days):
    when = read_time(f"What did we decide {phrase}?", WEDNESDAY)
    assert str(when.period) == days
    assert when.topic == []


def test_recently_gives_way_to_an_exact_time():
    assert str(read_time("what had she started recently, as said on 3 June 2023?", WEDNESDAY).period) == "2023-06-03"


@pytest.mark.parametrize(
    "text",
    [
        "what happens on Mondays",
        "what happens on Monday",
        "releases in March are frozen",
        "May I deploy",
        "last week of the sprint",
        "the last build",
        "changes at the last minute",
        "her last week",
        'who said "last week"',
        "why `today` and date.today() differ",
        "what did she do last week before 23 January 2022",
        "it timed out after 2000 ms",
        "what did we plan in March 2031",
        "what did we do on 30 February 2024",
        "999 years ago",
    ],
)
def test_what_only_looks_like_a_time_is_not_read_as_one(text):
    assert read_time(text, WEDNESDAY) is None
