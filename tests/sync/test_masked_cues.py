"""Cues on several machines."""

import pytest

from tests.memory.test_cues import TUESDAYS, cues_in, found, hide, stored_cues

MONDAYS = "Releases go out on Mondays"


def cues_on(machine, note):
    return cues_in((machine.folder / "Knowledge" / note.file.name).read_text())


@pytest.fixture
def successor(team, ada, bob):
    """A shared memory that has a cue from one that was hidden before it was sent."""
    old = ada.memory.remember(TUESDAYS, cues=["layoffs"])
    new = ada.memory.remember(MONDAYS, cues=["deploy"], supersedes=old.id)
    hide(old)
    ada.sync()
    bob.sync()
    return new


def test_cues_added_on_two_machines_are_all_kept(team, ada, bob):
    note = ada.memory.remember(TUESDAYS, cues=["deploy"])
    team.settle()
    ada.memory.remember(TUESDAYS, cues=["rollout"])
    bob.memory.remember(TUESDAYS, cues=["shipping"])
    team.settle()
    assert sorted(cues_on(bob, note)) == ["deploy", "rollout", "shipping"]
    assert not ada.memory.sync.conflicts()


def test_hidden_cues_are_not_sent_and_outlast_a_teammates_edits(team, ada, bob, successor):
    assert cues_on(bob, successor) == ["deploy"]
    before = successor.file.read_text()
    theirs = bob.folder / "Knowledge" / successor.file.name
    theirs.write_text(theirs.read_text() + "At noon.\n")
    bob.sync()
    ada.sync()
    assert successor.file.read_text() == before + "At noon.\n"

    bob.memory.remember(f"{MONDAYS}\nAt noon.", cues=["shipping"])
    bob.sync()
    ada.sync()
    ada.sync()
    assert stored_cues(successor) == ["deploy", "shipping", "layoffs"]
    assert found(ada.memory, "layoffs") == []
    assert b"layoffs" not in team.history()


def test_hidden_cues_stay_hidden_when_both_sides_add_cues(team, ada, bob, successor):
    ada.memory.remember(MONDAYS, cues=["rollout"])
    bob.memory.remember(MONDAYS, cues=["shipping"])
    for machine in (bob, ada, bob):
        machine.sync()
    assert sorted(cues_on(bob, successor)) == ["deploy", "rollout", "shipping"]
    assert "layoffs" in stored_cues(successor)
    assert b"layoffs" not in team.history()


def test_a_purge_reaches_the_cues_of_a_successor_written_meanwhile(team, ada, bob):
    old = ada.memory.remember(TUESDAYS, cues=["layoffs"])
    team.settle()
    new = bob.memory.remember(MONDAYS, cues=["deploy"], supersedes=old.id)
    ada.memory.forget(old.id, purge=True)
    for machine in (ada, bob, ada):
        machine.sync()
    assert cues_on(bob, new) == ["deploy"]
    assert cues_on(ada, new) == ["deploy"]


def test_merges_add_no_empty_lines_to_the_header(ada, bob, successor):
    for cue in ("shipping", "rollout"):
        bob.memory.remember(MONDAYS, cues=[cue])
        for machine in (bob, ada, ada, bob):
            machine.sync()
    assert "\n\n" not in successor.file.read_text()
    assert stored_cues(successor) == ["deploy", "shipping", "rollout", "layoffs"]
