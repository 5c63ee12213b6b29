"""A claim that sync does not send never reaches the remote, so it gives way to one that does."""

import pytest

from tests.audience.test_table import in_header
from vaultkeeper.errors import CannotSync, Claimed

NO_LONGER = "A hidden claim no longer holds its paths"
hide = in_header("private: true")

WAYS = {
    "private": lambda ada, task, claim: hide(claim.file),
    "with its task": lambda ada, task, claim: hide(task.file),
    "ignored by git": lambda ada, task, claim: ada.write(".gitignore", f"*{claim.id}*\n"),
}


@pytest.fixture
def task(ada):
    return ada.memory.tasks.create("Plan it")


@pytest.fixture
def claim(ada, task):
    return ada.memory.tasks.claim(task.id, ["src", "merger"])


@pytest.mark.parametrize("way", WAYS)
def test_it_gives_way_to_a_teammates_and_nothing_of_it_leaves(team, ada, bob, task, claim, way):
    WAYS[way](ada, task, claim)
    theirs = bob.memory.claims.add(["src/a.py"], "Mend it")
    bob.sync()
    assert len(ada.sync().overlaps) == 1
    assert f'lost_to: "[[{theirs.file.stem}]]' in claim.file.read_text()
    assert ada.memory.claims.check(["merger"], agent="claude") == []
    assert ada.sync().overlaps == []
    assert [word for word in (claim.file.stem, "merger", "overlapped") if word.encode() in team.history()] == []


def test_a_person_is_told_its_name_and_an_agent_is_not(ada, bob, task, claim):
    hide(task.file)
    bob.memory.claims.add(["src"], "Mend it")
    bob.sync()
    for said in (ada.sync().overlaps[0], ada.memory.status().sync.problems[0]):
        assert said.startswith(NO_LONGER)
        assert claim.id not in said
    del ada.environ["CONTINUUM_AGENT"]
    assert f"{claim.id} is released" in ada.run("sync").stderr


def test_one_that_cannot_be_edited_does_not_stop_the_sync_and_gives_way_once_it_is_mended(ada, bob, claim):
    hide(claim.file)
    sound = claim.file.read_text()
    claim.file.write_text(sound.replace("\ntype:", "\nkiln: second: firing\ntype:"))
    bob.memory.claims.add(["src"], "Mend it")
    bob.sync()
    ada.sync()
    assert "cannot be released until it is mended" in ada.warnings[-1]
    claim.file.write_text(sound)
    assert NO_LONGER in ada.sync().overlaps[0]


def test_one_that_was_sent_holds_on_both_sides_until_it_is_withdrawn(ada, bob, claim):
    ada.sync()
    hide(claim.file)
    bob.memory.claims.add(["src"], "Made offline")
    assert len(bob.sync().overlaps) == 1
    assert ada.sync().overlaps == []
    assert ada.memory.messages.list() == []
    with pytest.raises(Claimed, match="hidden claim"):
        ada.memory.claims.check(["src"], agent="claude")
    ada.sync(withdraw=True)
    bob.memory.claims.add(["src"], "Free now", confirm=True)
    assert NO_LONGER in ada.sync().overlaps[0]


def test_an_offline_claim_gives_way_to_a_teammates_that_is_hidden_here(ada, bob, claim):
    theirs = bob.memory.claims.add(["src"], "Mend it")
    bob.sync()
    ada.write(".continuumignore", f"*{theirs.id}*\n")
    assert theirs.id not in ada.sync().overlaps[0]
    bob.sync()
    assert [each.id for each in bob.memory.claims.list()] == [theirs.id]


@pytest.mark.parametrize("paths", [["src"], ["lib"]], ids=["held already", "new"])
def test_the_remote_confirms_none_that_it_is_not_sent(ada, task, claim, paths):
    ada.write(".gitignore", "Claims/\n")
    with pytest.raises(CannotSync, match="cannot be shared"):
        ada.memory.tasks.claim(task.id, paths, confirm=True)
    assert [each.id for each in ada.memory.claims.list()] == [claim.id]
