"""What a `.gitignore` keeps from sync stays here under a new name."""

import pytest

from tests.support import continuum, paths

TEXT = "The otter's leak of a salary.\n"


@pytest.fixture
def ignoring(ada):
    ada.write(".gitignore", "Knowledge/Local.md\nScratch/\n")
    ada.write("Knowledge/Local.md", TEXT)
    ada.write("Scratch/Draft.md", "Another leak, in a folder.\n")
    return ada


def told(machine, *arguments):
    """Run a command as a person, and return its warnings."""
    return continuum(*arguments, cwd=machine.project, env=machine.environ | {"CONTINUUM_AGENT": ""}).stderr


@pytest.mark.parametrize("seen_by", ["sync", "recall"])
@pytest.mark.parametrize(("old", "new"), [("Knowledge/Local.md", "Other.md"), ("Scratch", "Drafts")])
def test_it_is_not_sent_after_a_rename_and_agents_still_find_it(team, ignoring, seen_by, old, new):
    if seen_by == "sync":
        ignoring.sync()
    else:
        ignoring.memory.recall("leak")
    (ignoring.folder / old).rename(ignoring.folder / new)
    assert f"!/{new}" in told(ignoring, "sync")
    assert b"leak" not in team.history()
    assert len(paths(ignoring.memory.recall("leak"))) == 2


def test_note_move_says_that_it_stays_and_an_exception_shares_it(team, ignoring):
    assert "!/Knowledge/Moved.md" in told(ignoring, "note", "move", "Local", "Knowledge/Moved")
    ignoring.sync()
    assert b"leak" not in team.history()
    ignoring.write(".gitignore", "Knowledge/Local.md\nScratch/\n!/Knowledge/Moved.md\n")
    ignoring.sync()
    assert "Knowledge/Moved.md" in team.shared()


def test_moving_a_file_out_of_a_folder_that_is_still_there_shares_it(team, ignoring):
    ignoring.sync()
    (ignoring.folder / "Scratch/Draft.md").rename(ignoring.folder / "Draft.md")
    ignoring.sync()
    assert "Draft.md" in team.shared()


def test_it_outlasts_a_move_of_the_environment_folder(team, ada, vault):
    ada.write("Own/.gitignore", "Pay.md")
    ada.write("Own/Pay.md", TEXT)
    ada.sync()
    ada.move("Own/Pay.md", "Wages.md")
    ada.sync()
    ada.memory.init(vault=vault)
    ada.sync()
    assert b"leak" not in team.history()


@pytest.mark.parametrize(("old", "new"), [("Pay.md", "Wages.md"), ("Own", "Mine")])
def test_it_is_not_sent_when_it_is_given_a_rule_and_a_successor_at_once(team, ada, old, new):
    file = {"Pay.md": "Pay.md", "Own": "Own/Pay.md"}[old]
    ada.write(file, TEXT)
    ada.memory.recall("leak")
    ada.write(".gitignore", old)
    (ada.folder / old).rename(ada.folder / new)
    ada.write(file, "Begun again.\n")
    ada.sync()
    assert b"leak" not in team.history()


@pytest.fixture
def replace_shared(ada):
    def replace(text):
        ada.write(".gitignore", "*.tmp.md\n")
        ada.write("Plan.md", "We ship on the first of March.\n")
        ada.write("Plan.tmp.md", text)
        ada.sync()
        (ada.folder / "Plan.tmp.md").replace(ada.folder / "Plan.md")

    return replace


def test_a_shared_note_that_is_saved_by_way_of_an_ignored_draft_is_sent(team, ada, replace_shared):
    replace_shared("We ship on the first of March.\nOr in April.\n")
    assert told(ada, "sync") == ""
    assert b"April" in team.history()


def test_another_ignored_file_in_its_place_is_not_sent_and_withdraws_nothing(team, ada, replace_shared):
    replace_shared(TEXT)
    warnings = told(ada, "sync", "--withdraw")
    assert "!/Plan.md" in warnings
    assert "--withdraw" not in warnings
    assert "Plan.md" in team.shared()
    assert b"leak" not in team.history()


@pytest.mark.parametrize("is_saved_anew", [False, True])
def test_one_that_only_a_search_has_seen_is_not_sent_in_place_of_a_shared_note(team, ada, is_saved_anew):
    ada.write(".gitignore", "*.local.md\n")
    ada.write("Plan.md", "We ship on the first of March.\n")
    ada.sync()
    draft = ada.write("Plan.local.md", TEXT)
    ada.memory.recall("leak")
    if is_saved_anew:
        draft.unlink()
        draft = ada.write("saving", TEXT.replace("otter", "beaver"))
    draft.replace(ada.folder / "Plan.md")
    ada.sync()
    assert b"leak" not in team.history()
