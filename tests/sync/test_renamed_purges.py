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
def test_of_one_that_was_added_to_only_the_new_words_are_kept(team, ada, bob, order):
    ada.write("Knowledge/Arrears of kakapo.md", "---\ntags: [urgent]\n---\nCustomer kakapo owes money\nAsk Wombat\n")
    ada.write("Knowledge/Lunch.md", "Bring money for lunch\n")
    if order == "edit first":
        ada.sync()
    bob.sync()
    team.settle()
    (conflict,) = ada.holding("Wombat")
    kept = "Arrears of (purged)\ntags: [urgent]\nAsk Wombat\n"
    assert ada.read(conflict).endswith(kept)
    assert len(ada.memory.sync.conflicts()) == 1
    assert b"kakapo" not in shared_text(team)
    assert ada.holding("kakapo") == []
    versions = [file for file in (team.root / "ada/home/state").rglob("*") if file.is_file()]
    assert [file for file in versions if b"kakapo" in file.read_bytes()] == []
    assert bob.read("Knowledge/Lunch.md") == "Bring money for lunch\n"


def test_new_notes_with_its_words_are_kept_whole_and_private(team, ada, bob):
    texts = {"One": "Money is what kakapo owes, says Wombat\n", "Two": "No customer owes us money, says Numbat\n"}
    for name, text in texts.items():
        ada.write(f"Knowledge/{name}.md", text)
    bob.sync()
    ada.sync()
    assert ada.sync().sent == []
    assert b"mbat" not in team.history()
    assert ada.memory.sync.conflicts() == []
    for name, text in texts.items():
        assert ada.read(f"Knowledge/{name}.md").endswith(text)
    assert ada.memory.recall("Wombat") == []
    del ada.environ["CONTINUUM_AGENT"]
    assert "Knowledge/One.md may be a note that another machine has purged" in ada.run("sync").stderr


def test_one_that_was_shared_first_stays_and_is_named_to_the_purger(ada, bob):
    ada.write("Knowledge/Arrears.md", REWORDED)
    ada.sync()
    bob.sync()
    assert bob.read("Knowledge/Arrears.md") == REWORDED
    assert "Knowledge/Arrears.md came from another machine" in bob.warnings[-1]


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
