"""Links to hidden notes through conflicts, teammates' edits and withdrawal."""

import pytest

from vaultkeeper.sync.masked_links import masks_between, unmasked
from vaultkeeper.vault.conflicts import contested_lines, is_settled

PRIVATE = "---\nprivate: true\n---\n"
MASK = "[[hidden note]]"


def masked(text):
    return text.replace("[[Zebra]]", MASK).replace("[[Yak]]", MASK).encode()


@pytest.mark.parametrize(
    ("live", "later"),
    [
        ("Doctor: [[Zebra]]. Lawyer: [[Yak]].\n", "Doctor: [[Zebra]].\nLawyer: [[Yak]].\n"),
        ("Doctor: [[Zebra]].\nLawyer: [[Yak]].\n", "Lawyer: [[Yak]]. Doctor: [[Zebra]].\n"),
        ("Intro\nDoctor:\n[[Zebra]]\nLawyer:\n[[Yak]]\n", "Intro\nLawyer:\n[[Yak]]\n"),
        ("Ship on Monday [[Zebra]]\n", "Ship on Friday [[Zebra]]\n"),
        ("Ask [[Zebra]] today\n", f"Bob's own {MASK}\nAsk [[Zebra]] today\n"),
        ("A\n- [[Zebra]]\n- [[Yak]]\nB\n", "New\nA\n- [[Zebra]]\n- [[Yak]]\nB\n"),
        ("A\n- [[Zebra]]\n- [[Yak]]\nB\n", f"A\n- {MASK}\nB\n"),
        ("- [x] Call [[Zebra]]\n- [ ] Call [[Yak]]\n", "- [x] Call [[Zebra]]\n- [x] Call [[Yak]]\n"),
        ("A\n- [[Zebra]]\n- [[Yak]]\nB\n", "A\nNew\n- [[Zebra]] first\n- then [[Yak]]\nMore\nB\n"),
        ("See [[Zebra]] and [[Yak]]\n", "Please see [[Zebra]] or [[Yak]] today\n"),
        ("A\n" + "- [[Zebra]]\n- [[Yak]]\n" * 70, "B\n" + "- [[Zebra]]\n- [[Yak]]\n" * 70),
        ("Doctor: [[Zebra]]\n", f"Bob's lawyer is {MASK}\n"),
        ("Call Jo [[Zebra]]\nCall Al [[Yak]]\n", f"Call Al [[Yak]]\nCall Bob's {MASK}\n"),
        ('---\nsee: ["[[Zebra]]"]\n---\n', '---\nsee: ["[[hidden note#0123abcd4567]]"]\n---\n'),
    ],
    ids=lambda text: text[:40],
)
def test_a_link_goes_back_to_its_own_mask_or_to_none(live, later):
    assert unmasked(masked(later), masks_between(masked(live), live.encode())).decode() == later


def test_masking_a_link_settles_no_conflict():
    live = "Ship on Tuesday, see [[Zebra]] and [[Plan]]\n"
    for written, read in ((masked(live), live.encode()), (live.encode(), masked(live))):
        marks = contested_lines(written, b"Ship on Friday\n")
        assert not is_settled(marks, read)
        assert is_settled(marks, read.replace(b"Tuesday", b"Sunday"))


def test_a_conflict_on_a_masked_line_stays_open_and_the_other_version_has_my_links(team, ada, bob):
    ada.write("Zebra.md", PRIVATE)
    ada.write("Yak.md", PRIVATE)
    ada.write("Hub.md", "Ship on Monday, see [[Zebra]]\n")
    team.settle()
    bob.write("Hub.md", f"Ship on Tuesday, see {MASK}\n")
    bob.sync()
    ada.write("Hub.md", mine := "Ask [[Yak]] first. Ship on Friday, see [[Zebra]]\n")
    team.settle()
    (conflict,) = ada.memory.sync.conflicts()
    ada.run("sync", "resolve", conflict.id, "--keep", "other")
    assert ada.read("Hub.md") == mine
    assert b"Zebra" not in team.history() and b"Yak" not in team.history()


def test_a_teammates_link_does_not_release_a_hidden_notes_picture(team, ada, bob):
    ada.write("Health.md", PRIVATE + "![[image.png]]")
    ada.write("image.png", "leak")
    bob.write("Design.md", "![[image.png]]\n")
    team.settle()
    ada.write("Design.md", "![[image.png]]\nMore\n")
    ada.sync()
    assert b"leak" not in team.history()
    ada.write("Mine.md", "![[image.png]]\n")
    ada.sync()
    assert "image.png" in team.shared()


def test_a_teammates_link_does_not_release_a_picture_of_a_note_outside_the_folder(team, ada, bob, vault):
    ada.memory.init(vault=vault)
    (vault / "Health.md").write_text(PRIVATE + "![[image.png]]")
    ada.write("image.png", "leak")
    bob.write("Design.md", "![[image.png]]\n")
    team.settle()
    assert b"leak" not in team.history()
    ada.write("Mine.md", "![[image.png]]\n")
    ada.sync()
    assert "image.png" in team.shared()


def test_withdrawing_most_notes_loses_none_and_keeps_a_teammates_words(team, ada, bob):
    for number in range(3):
        ada.write(f"Plan{number}.md", f"Plan {number}")
    bob.write("Bob.md", "[Never on Fridays](Plan0.md)\n")
    team.settle()
    for number in range(3):
        ada.write(f"Plan{number}.md", PRIVATE)
    ada.run("sync", "--withdraw")
    team.settle()
    assert bob.read("Bob.md") == f"Never on Fridays {MASK}\n"
    bob.write("Bob.md", f"Never on Fridays {MASK} at all\n")
    team.settle()
    assert ada.read("Bob.md") == "[Never on Fridays](Plan0.md) at all\n"
    bob.write("Bob.md", f"Never on Mondays {MASK} at all\n")
    bob.sync()
    ada.sync()
    assert ada.read("Bob.md") == "Never on Mondays [Never on Fridays](Plan0.md) at all\n"


def test_a_hidden_notes_name_is_masked_in_the_formulas_of_a_base(team, ada, bob):
    base = """filters:
  or:
    - file.hasLink("Zebra's pay")
    - 'owner == link(''Yak'')'
    - "file.name == \\"Yak\\""
    - file.hasLink("Plan")
"""
    for name in ("Zebra's pay", "Yak"):
        ada.write(f"{name}.md", PRIVATE)
    ada.write("Pay.base", base)
    team.settle()
    assert bob.read("Pay.base") == base.replace("Zebra's pay", "hidden note.md").replace("Yak", "hidden note.md")
    bob.write("Pay.base", bob.read("Pay.base") + "views: []\n")
    team.settle()
    assert ada.read("Pay.base") == base + "views: []\n"
