"""A retraction, supersession, archiving, confirmation or purge speaks of the text that its author saw."""

import os

import pytest

from tests.support import git

OLD, NEW = "Staging listens on 5432", "Staging listens on 6543"
either_order = pytest.mark.parametrize("judge_first", [True, False])


@pytest.fixture
def note(team, ada, bob):
    note = ada.memory.remember(OLD, key="staging-port")
    ada.sync()
    bob.sync()
    return note


def meet(ada, bob, ada_first):
    first, second = (ada, bob) if ada_first else (bob, ada)
    for machine in (first, second, first):
        machine.sync()


def live_texts(machine):
    return sorted(
        machine.memory.show(hit.id).body.strip() for hit in machine.memory.recall("staging", type="knowledge")
    )


def judge(machine, note, how):
    if how == "retract":
        machine.memory.forget(note.id, "Out of date")
    elif how == "supersede":
        machine.memory.remember("There is no staging", supersedes=note.id)
    elif how == "confirm":
        machine.memory.memory.confirm(note.id)
    else:
        machine.write(note.path, machine.read(note.path).replace("---\n", "---\nstatus: archived\n", 1))


@either_order
@pytest.mark.parametrize("how", ["retract", "supersede", "archive", "confirm"])
def test_a_verdict_does_not_pass_to_a_teammates_new_text(ada, bob, note, how, judge_first):
    judge(ada, note, how)
    bob.memory.remember(NEW, key="staging-port")
    revised = bob.read(note.path)
    meet(ada, bob, judge_first)
    assert ada.files() == bob.files()
    assert ada.read(note.path).replace("status: reinstated\n", "") == revised
    assert ada.memory.show(note.id).live
    (conflict,) = ada.memory.sync.conflicts()
    assert OLD in conflict.file.read_text()


def test_the_verdict_can_be_chosen_after_all(ada, bob, note):
    judge(ada, note, "retract")
    bob.memory.remember(NEW, key="staging-port")
    meet(ada, bob, True)
    bob.memory.sync.resolve(note.id, "other")
    assert live_texts(bob) == []


def test_a_verdict_stands_where_only_a_property_was_changed(ada, bob, note):
    judge(ada, note, "retract")
    bob.memory.remember(OLD, key="staging-port", tags=["ops"])
    meet(ada, bob, True)
    assert live_texts(bob) == []
    assert not bob.memory.sync.conflicts()


def test_the_driver_keeps_a_verdict_from_new_text_too(ada, bob, note):
    bob.memory.remember(NEW, key="staging-port")
    bob.sync()
    judge(ada, note, "retract")
    git(ada.folder, "commit", "-am", "By hand")
    git(ada.folder, "pull", "--no-rebase", "--no-edit")
    assert live_texts(ada) == [NEW]
    assert len(ada.memory.sync.conflicts()) == 1


@either_order
def test_a_purge_wins_and_only_the_new_words_are_kept(team, ada, bob, note, judge_first):
    ada.memory.forget(note.id, purge=True)
    bob.write(note.path, bob.read(note.path).replace(OLD, f"{OLD}, says Dana\nAsk the platform team"))
    meet(ada, bob, judge_first)
    assert ada.files() == bob.files()
    assert bob.holding("5432") == []
    assert not any("Staging" in path for path in team.shared())
    (conflict,) = bob.memory.sync.conflicts()
    bob.memory.sync.resolve(conflict.id, "other")
    (kept,) = bob.memory.recall("platform team")
    assert bob.memory.show(kept.id).body == "(purged), says Dana\nAsk the platform team\n"


@either_order
def test_a_purged_title_does_not_come_back_in_a_teammates_link(ada, bob, note, judge_first):
    ada.memory.forget(note.id, purge=True)
    bob.memory.remember("There is none", supersedes=note.id)
    meet(ada, bob, judge_first)
    assert ada.holding("Staging") == []


def test_a_private_edit_outlives_a_purge_and_is_not_sent(team, ada, bob, note):
    ada.memory.forget(note.id, purge=True)
    bob.write(note.path, bob.read(note.path).replace("---\n", "---\nprivate: true\n", 1) + "leak\n")
    team.settle()
    assert bob.holding("leak") == [note.path]
    assert ada.holding("5432") == []


@pytest.mark.parametrize(("keep", "text"), [("current", OLD), ("other", NEW)])
def test_two_machines_that_start_one_key_get_one_live_note_and_a_conflict(team, ada, bob, keep, text):
    ada.memory.remember(OLD, key="staging-port")
    bob.memory.remember(NEW, key="staging-port")
    meet(ada, bob, True)
    (conflict,) = ada.memory.sync.conflicts()
    ada.memory.sync.resolve(conflict.id, keep)
    assert live_texts(ada) == [text]


def test_two_machines_that_start_one_key_with_one_text_have_no_conflict(ada, bob):
    for machine in (ada, bob):
        machine.memory.remember(OLD, key="staging-port")
    meet(ada, bob, True)
    assert live_texts(ada) == [OLD]
    assert not ada.memory.sync.conflicts()


def test_two_successors_of_one_note_both_stay_with_a_conflict(team, ada, bob):
    old = ada.memory.remember(OLD)
    team.settle()
    ada.memory.remember(NEW, supersedes=old.id)
    bob.memory.remember("There is no staging", supersedes=old.id)
    meet(ada, bob, True)
    assert live_texts(ada) == [NEW, "There is no staging"]
    assert [conflict.about for conflict in ada.memory.sync.conflicts()] == [["superseded_by"]]


def test_two_first_edits_of_an_undated_note_agree_on_the_earlier_date(team):
    ada, bob = team.add("ada"), team.add("bob")
    ada.write("Knowledge/Port.md", "Staging listens on 5432\n")
    os.utime(ada.folder / "Knowledge/Port.md", (1_736_500_000, 1_736_500_000))
    team.settle()
    ada.memory.set_properties("Port", {"tags": ["db"]})
    bob.memory.pin("Port")
    team.settle()
    assert "created: 2025-01-" in bob.read("Knowledge/Port.md")
    assert not bob.memory.sync.conflicts()
