import pytest

from vaultkeeper.vault.parsing import parse_note


def created(vault, name):
    return parse_note(vault, f"{name}.md", b"").note.created


@pytest.mark.parametrize(
    "name",
    [
        *("20240509", "20240509 standup", "Standup 20240509", "IMG_20240509_notes", "20240509a", "2024_05_09"),
        *("2024.05.09", "2024.5.9", "2024 05 09", "Call 2024.05.09 with Ada", "Call-2024-5-9", "2024-May-09"),
        *("2024/05/09", "Daily/2024/05/09 Thursday", "2024/05-May/09", "2024/May/9", "2024/05-09", "2024/May 9th"),
        *("2024/2024-05/09", "2024/05/09/Standup", "2024-05-09 Trip/Packing", "2023/01/02/2024-05-09"),
        *(
            "May 9th, 2024",
            "Thursday, 9 May 2024",
            "9_May_2024",
            "09.05.2024",
            "May 9 2024 10.30",
            "2024年5月9日",
            "2024년 5월 9일",
        ),
    ],
)
def test_a_day_is_read_from_a_name_or_a_path(own, name):
    assert created(own, name) == "2024-05-09T00:00:00"


@pytest.mark.parametrize(
    ("name", "moment"),
    [
        ("202405091115 idea", "2024-05-09T11:15:00"),
        ("20240509111507", "2024-05-09T11:15:07"),
        ("2024-05-09 1115", "2024-05-09T11:15:00"),
        ("2024-05-09T111500Z", "2024-05-09T11:15:00+00:00"),
        ("2024-W19", "2024-05-06T00:00:00"),
        ("2024/W19 review", "2024-05-06T00:00:00"),
        ("2024-Q2", "2024-04-01T00:00:00"),
        *((name, "2024-05-01T00:00:00") for name in ("2024-05", "Budget 2024-05", "2024/05", "May 2024", "2024年5月")),
    ],
)
def test_a_time_is_kept_and_a_period_stands_for_its_first_day(own, name, moment):
    assert created(own, name) == moment


@pytest.mark.parametrize(
    "name",
    [
        *("invoice 12345678", "10010203", "20241345", "2024050912", "920240509", "a20240509f3", "2024-02-30"),
        *("v2024.05.09", "PyCharm 2024.1.2", "1.2024.05.09", "2024.05.09.1", "10.0.19041", "1.2.3456", "2024.1"),
        *("CVE-2024-0509", "INV-2024-05", "4711-03-12", "2024", "2023-24", "2024-budget", "03-04-2024"),
        *("2024/Plans", "2024/05/Plans", "2024/Plans/9", "Backup of 2024-05-09/Plans"),
    ],
)
def test_other_numbers_are_no_dates(own, name):
    assert created(own, name) is None
