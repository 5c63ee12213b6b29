"""A purge of a short note with no id, which another machine has renamed and reworded."""

import pytest

from tests.sync.test_moving import attach_again, shared_text

REWORDED = "---\ntags: [urgent]\n---\nThe customer kakapo still owes us money, ask Wombat\n"


@pytest.fixture(autouse=True)
def renamed(team, ada, bob):
    """Bob has purged the note and Ada has taken it from its place. Neither has synced since."""
    debt = ada.write("Knowledge/Debt.md", "Customer kakapo owes money\n")
    team.settle()
    bob.memory.forget("Debt", purge=True)
    debt.unlink()


@pytest.mark.parametrize("order", ["purge first", "edit first"])
def test_only_its_new_words_are_kept(team, ada, bob, order):
    ada.write("Knowledge/Arrears of kakapo.md", REWORDED)
    ada.write("Knowledge/Lunch.md", "Bring money for lunch\n")
    if order == "edit first":
        ada.sync()
    bob.sync()
    team.settle()
    (conflict,) = ada.holding("Wombat")
    kept = "Arrears of (purged)\ntags: [urgent]\nThe (purged) still (purged) us (purged), ask Wombat\n"
    assert ada.read(conflict).endswith(kept)
    assert len(ada.memory.sync.conflicts()) == 1
    assert b"kakapo" not in shared_text(team)
    assert ada.holding("kakapo") == []
    versions = [file for file in (team.root / "ada/home/state").rglob("*") if file.is_file()]
    assert [file for file in versions if b"kakapo" in file.read_bytes()] == []
    assert bob.read("Knowledge/Lunch.md") == "Bring money for lunch\n"


def test_it_may_have_been_split_in_two(team, ada, bob):
    ada.write("Knowledge/One.md", "Money is what kakapo owes, says Wombat\n")
    ada.write("Knowledge/Two.md", "Our customer kakapo has money, says Numbat\n")
    bob.sync()
    ada.sync()
    assert b"kakapo" not in shared_text(team)
    assert b"Wombat" in shared_text(team)
    assert b"Numbat" in shared_text(team)


def test_a_private_copy_stays_as_it_is(team, ada, bob):
    text = REWORDED.replace("tags: [urgent]", "private: true")
    ada.write("Knowledge/Arrears.md", text)
    bob.sync()
    ada.sync()
    assert ada.read("Knowledge/Arrears.md") == text
    assert b"Wombat" not in team.history()


def test_it_is_kept_private_in_a_folder_that_has_lost_its_history(team, ada, bob):
    ada.write("Knowledge/Arrears of kakapo.md", REWORDED)
    bob.sync()
    attach_again(team, ada)
    (kept,) = ada.holding("Wombat")
    assert "Kept from a purge" in kept
    assert b"Wombat" not in team.history()
