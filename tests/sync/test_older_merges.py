"""What arrives from a teammate whose version merges without the rules for verdicts and keys."""

import zlib

import pytest

from tests.support import git, write

PORT = "Knowledge/Port (K-aaaaaaaa).md"
LONG_AGO = "status: retracted\nretired: 2001-01-01T00:00:00+00:00\n"
LATER = "status: retracted\nretired: 2999-01-01T00:00:00+00:00\n"


def memory(text, more="", note_id="K-aaaaaaaa"):
    return f"---\nid: {note_id}\ntype: knowledge\nkey: port\n{more}---\n{text}\n"


def push_as_older(plain, path, content):
    write(plain, path, content)
    git(plain, "add", "-A")
    git(plain, "commit", "-m", "Sync 1 file")
    git(plain, "push")


@pytest.mark.parametrize(
    ("verdict", "had_synced", "outcome"),
    [(LONG_AGO, False, "conflict"), (LATER, False, "warning"), (LATER, True, None)],
)
def test_a_retraction_that_may_have_crossed_my_correction_is_noticed(team, ada, verdict, had_synced, outcome):
    for text in ("5432", "6543"):
        ada.write(PORT, memory(text))
        ada.sync()
    plain = team.plain_clone()
    if had_synced:
        push_as_older(plain, "Other.md", "Other")
    push_as_older(plain, PORT, memory("6543", verdict))
    warned = "older Continuum" in ada.run("sync").stderr
    assert warned == (outcome == "warning")
    assert bool(ada.memory.sync.conflicts()) == ("retracted" not in ada.read(PORT)) == (outcome == "conflict")


def test_a_correction_that_crossed_my_retraction_stands(team, ada):
    for more in ("", LONG_AGO):
        ada.write(PORT, memory("5432", more))
        ada.sync()
    push_as_older(team.plain_clone(), PORT, memory("6543", LONG_AGO))
    assert len(ada.sync().conflicts) == 1
    assert ada.read(PORT) == memory("6543")


def test_a_second_memory_with_my_key_is_superseded(team, ada):
    ada.write(PORT, memory("5432"))
    ada.sync()
    rival = "Knowledge/Port (K-bbbbbbbb).md"
    push_as_older(team.plain_clone(), rival, memory("6543", note_id="K-bbbbbbbb"))
    assert len(ada.sync().conflicts) == 1
    assert "superseded" in ada.read(rival)


def test_a_conflict_has_the_mark_of_its_line_as_it_is_sent_with_masks(team, ada, bob):
    """Version 0.2.0 deletes a conflict note once no line of the note has one of its `kept` marks."""
    ada.write("Road.md", "road")
    ada.write("Plan.md", "Ask [[Road]] and [[Home]] on Monday.\n")
    team.settle()
    ada.write("Plan.md", "Ask [[Road]] and [[Home]] on Tuesday.\n")
    bob.write("Plan.md", "Ask [[Road]] and [[Home]] on Friday.\n")
    team.settle()
    ada.write("Road.md", "private:: true")
    ada.sync(withdraw=True)
    bob.sync()
    (conflict,) = bob.holding("Friday")
    assert bob.read("Plan.md") == "Ask [[hidden note]] and [[Home]] on Tuesday.\n"
    assert f"L{zlib.crc32(bob.read('Plan.md').strip().encode()):08x}" in bob.read(conflict)
    assert "[[Road]]" in ada.read(conflict)
    assert not ada.sync().sent
