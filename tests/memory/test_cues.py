"""Cues: other words by which a memory is found."""

import pytest

from tests.support import data
from vaultkeeper.errors import InvalidInput, SecretRefused
from vaultkeeper.vault.header import read_header

TUESDAYS = "Releases go out on Tuesdays only"


def cues_in(text):
    return read_header(text).properties.all("cues")


def stored_cues(note):
    return cues_in(note.file.read_text())


def found(memory, query):
    return [hit.id for hit in memory.recall(query)]


def hide(note):
    note.file.write_text(note.file.read_text().replace("---\n", "---\nprivate: true\n", 1))


@pytest.fixture
def chain(memory):
    """Three memories, each superseding the one before."""
    first = memory.remember(TUESDAYS, cues=["deploy", "rollout"])
    second = memory.remember("Releases go out on Mondays", cues=["calendar"], supersedes=first.id)
    third = memory.remember("Releases go out on Fridays", cues=["shipping", "Rollout"], supersedes=second.id)
    return first, second, third


def test_a_cue_finds_the_memory_and_the_hit_shows_its_text(memory):
    memory.remember(TUESDAYS, cues=["deploy", "ship to production"])
    assert [hit.snippet for hit in memory.recall("when can I deploy")] == [TUESDAYS]


def test_the_command_takes_cues(memory):
    data("remember", TUESDAYS, "--cue", "deploy, ship  it", "--cue", "Deploy")
    assert stored_cues(memory.recall("ship")[0]) == ["deploy", "ship it"]


@pytest.mark.parametrize("cues", [["x" * 101], [f"word{number}" for number in range(21)]])
def test_too_many_or_too_long_cues_are_refused(memory, cues):
    with pytest.raises(InvalidInput, match="at most 20 cues"):
        memory.remember(TUESDAYS, cues=cues)


def test_a_secret_in_a_cue_is_refused(memory):
    with pytest.raises(SecretRefused):
        memory.remember(TUESDAYS, cues=["ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"], force=True)


def test_saying_it_again_adds_only_the_new_cues(memory):
    first = memory.remember(TUESDAYS, cues="deploy")
    assert memory.remember(TUESDAYS, cues=["DEPLOY"]).hash == first.hash
    assert stored_cues(memory.remember(TUESDAYS, cues=["rollout"])) == ["deploy", "rollout"]


def test_a_full_list_of_cues_loses_none_to_new_ones(memory):
    cues = [f"word{number}" for number in range(20)]
    memory.remember(TUESDAYS, cues=cues)
    assert stored_cues(memory.remember(TUESDAYS, cues=["deploy"])) == cues


def test_an_update_by_key_keeps_the_cues(memory):
    memory.remember(TUESDAYS, key="release-day", cues=["deploy"])
    assert stored_cues(memory.remember("Mondays", key="release-day")) == ["deploy"]


@pytest.mark.parametrize("typed", ["cue: deploy, rollout", "Cues: deploy, rollout"])
def test_cues_typed_by_hand_are_inherited(memory, typed):
    old = memory.remember(TUESDAYS)
    old.file.write_text(old.file.read_text().replace("---\n", f"---\n{typed}\n", 1))
    assert stored_cues(memory.remember("Mondays", supersedes=old.id)) == ["deploy", "rollout"]


def test_a_successor_has_its_own_cues_and_then_the_inherited(chain):
    assert stored_cues(chain[2]) == ["shipping", "Rollout", "calendar", "deploy"]


def test_a_shared_successor_inherits_no_personal_cue(memory):
    old = memory.remember(TUESDAYS, scope="personal", cues=["deploy"])
    assert stored_cues(memory.remember("Mondays", supersedes=old.id, scope="project")) == []


def test_hiding_a_memory_hides_only_the_cues_that_came_from_it(memory, chain):
    first, _, third = chain
    unrelated = memory.remember("The runner needs Docker", cues=["deploy"])
    hide(first)
    assert found(memory, "deploy") == [unrelated.id]
    assert found(memory, "rollout") == [third.id]
    assert found(memory, "calendar") == [third.id]
    assert "deploy" not in repr(memory.show(third.id))


def test_hidden_cues_outlast_an_edit_and_are_not_passed_on(memory, chain):
    first, _, third = chain
    hide(first)
    memory.remember("Releases go out on Fridays", cues=["weekday"])
    assert "deploy" in stored_cues(third)
    assert found(memory, "deploy") == []
    assert "deploy" not in memory.remember("Never", supersedes=third.id).file.read_text()


def test_purging_a_memory_erases_only_the_cues_that_came_from_it(memory, chain):
    first, second, third = chain
    unrelated = memory.remember("The runner needs Docker", cues=["deploy"])
    memory.forget(first.id, purge=True)
    assert stored_cues(second) == ["calendar"]
    assert stored_cues(third) == ["shipping", "Rollout", "calendar"]
    assert "deploy" not in third.file.read_text()
    assert stored_cues(unrelated) == ["deploy"]


def test_a_briefing_shows_no_cue(memory):
    memory.pin(memory.remember(TUESDAYS, cues=["rollout"]).id)
    text = memory.summary().text
    assert TUESDAYS in text
    assert "rollout" not in text
