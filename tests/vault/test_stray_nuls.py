import random

import pytest

from tests.support import RANDOM, paths, write

TOKEN = "ghp_" + "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"
PRIVATE = "---\nprivate: true\n---\nThe pump is loud"


@pytest.mark.parametrize(
    "text",
    [
        "\0The pump",
        "The pu\0mp",
        "The\0pump",
        "The pump\n" + "\0" * 4096,
        "Loud\n" + "\0" * 4096 + "pump",
        "---\na: b\0\n---\npump",
    ],
    ids=range(6),
)
def test_a_note_with_stray_nuls_is_found_and_status_names_it(folder, vault, text):
    write(vault, "a.md", text)
    (hit,) = folder.recall("pump")
    assert "\0" not in hit.snippet
    assert "NUL" in folder.status().problems[0].message


def test_utf_16_and_binary_files_are_still_skipped(folder, vault):
    for number, text in enumerate(["pump", "насос насос pump", "水泵水泵水泵水泵水泵 pump"]):
        for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32"):
            write(vault, f"{encoding} {number}.md", text.encode(encoding))
    write(vault, "binary.md", b"pump \0" + random.Random(1).randbytes(900))
    assert folder.recall("pump") == []
    assert [problem.message for problem in folder.status().problems] == ["it is not UTF-8 text; save it as UTF-8"] * 13


def test_no_nul_in_a_header_shows_a_private_note(folder, vault):
    for at in range(PRIVATE.index("The")):
        for size in (1, 2, 5, 21):
            nuls = "\0" * size
            write(vault, f"added {at} {size}.md", PRIVATE[:at] + nuls + PRIVATE[at:])
            write(vault, f"replaced {at} {size}.md", PRIVATE[:at] + nuls + PRIVATE[at + size :] + " pump")
    assert paths(folder.recall("pump")) == []


def test_a_secret_with_a_nul_in_it_is_masked(folder, vault):
    write(vault, "a.md", f"The pump has API_TOKEN={RANDOM[:9]}\0{RANDOM[9:]}")
    assert folder.recall("pump")[0].snippet == "The pump has API_TOKEN=‹secret›"
    assert folder.recall(RANDOM[9:]) == []


def test_an_edit_keeps_the_nuls(writer, own, vault):
    file = write(vault, "a.md", "---\r\na: b\0\r\0\nc: d\r\n---\r\nThe\0pump\0\0")
    writer.set(own, "a.md", {"c": "e"})
    assert file.read_bytes() == b"---\r\na: b\0\r\0\nc: e\r\n---\r\nThe\0pump\0\0"


@pytest.mark.parametrize("line", [f"key\0{TOKEN}\0more", f"PATH=/bin\0GH={TOKEN}\0LANG=C"], ids=range(2))
def test_a_secret_between_nuls_is_masked(folder, vault, line):
    write(vault, "a.md", f"{line} pump")
    (hit,) = folder.recall("pump")
    assert TOKEN not in hit.snippet
    assert folder.recall(TOKEN) == []


def test_a_line_with_secrets_that_no_one_reading_can_mask_hides_its_note(folder, vault):
    write(vault, "a.md", f"pump key\0{TOKEN}\0more and {TOKEN[:9]}\0{TOKEN[9:]}")
    assert folder.recall("pump") == []


@pytest.mark.parametrize(
    "text", ["Diary\0private:: true\npump", "---\ntitle: x\0private: true\n---\npump"], ids=range(2)
)
def test_a_mark_after_a_nul_hides_its_note(folder, vault, text):
    write(vault, "a.md", text)
    assert folder.recall("pump") == []
