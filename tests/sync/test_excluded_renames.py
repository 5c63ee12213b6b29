"""A file that this machine excludes stays excluded when git or a sync renames it."""

import shutil

import pytest

from tests.support import git, write

TEXT = "The pond is lined with clay and holds eleven carp.\n"


@pytest.fixture
def ada(team, tmp_path):
    first = team.add("first")
    first.write("Pond.md", TEXT)
    first.sync()
    (tmp_path / "vault").mkdir()
    return team.add("ada", vault=tmp_path / "vault")


def push_rename(team):
    plain = team.plain_clone()
    git(plain, "mv", "Pond.md", "Lake.md")
    git(plain, "commit", "-m", "Rename")
    git(plain, "push")


def exclude(machine, by):
    if by == "obsidian":
        write(machine.folder.parent, ".obsidian/app.json", '{"userIgnoreFilters": ["Continuum/Pond.md"]}')
    else:
        machine.write(".continuumignore", "Pond.md\n")


@pytest.mark.parametrize("by", ["obsidian", "ignore file"])
@pytest.mark.parametrize("way", ["sync", "pull"])
def test_a_teammates_rename_does_not_bring_it_into_sight(team, ada, by, way):
    exclude(ada, by)
    push_rename(team)
    if way == "sync":
        ada.sync()
    else:
        git(ada.folder, "pull")
    assert ada.read("Lake.md") == TEXT
    assert not ada.memory.recall("carp")
    ada.sync(withdraw=True)
    assert "Lake.md" not in team.shared()


def test_it_stays_out_of_sight_after_a_pull_that_ran_no_hook(team, ada):
    exclude(ada, "ignore file")
    push_rename(team)
    ada.write(".git/hooks/post-merge", "#!/bin/sh\n")
    git(ada.folder, "pull")
    assert not ada.memory.recall("carp")
    ada.sync()
    assert ada.read(".continuumignore") == "Pond.md\n/Lake.md\n"
    ada.write(".continuumignore", "Pond.md\n")
    assert ada.memory.recall("carp")


def test_a_note_that_git_takes_along_with_a_renamed_folder_is_not_sent(team, ada):
    team.machines[0].write("Drafts/Theirs.md", "What they have drafted so far.\n")
    team.settle()
    ada.write(".continuumignore", "Drafts/\n")
    ada.write("Drafts/Mine.md", "leak\n")
    git(ada.folder, "add", "Drafts")
    git(ada.folder, "commit", "-m", "By hand")
    plain = team.plain_clone()
    git(plain, "mv", "Drafts", "Final")
    git(plain, "commit", "-m", "Rename")
    git(plain, "push")
    git(ada.folder, "-c", "merge.directoryRenames=true", "pull", "--rebase")
    ada.sync()
    assert ada.holding("leak") == ["Final/Mine.md"]
    assert b"leak" not in team.history()


def test_it_stays_out_of_sight_after_a_squashed_merge(team, ada):
    exclude(ada, "ignore file")
    push_rename(team)
    git(ada.folder, "pull", "--no-rebase", "--squash")
    assert not ada.memory.recall("carp")
    git(ada.folder, "commit", "-m", "Their work")
    assert not ada.memory.recall("carp")
    ada.sync()
    assert not ada.memory.recall("carp")
    assert not [path for path in team.shared() if path.startswith("Conflicts/")]


def test_a_hidden_edit_is_not_sent_after_a_pull_that_ran_no_hook(team, ada):
    exclude(ada, "ignore file")
    ada.write("Pond.md", f"{TEXT}leak\n")
    push_rename(team)
    shutil.rmtree(ada.folder / ".git/hooks")
    git(ada.folder, "pull", "--autostash")
    ada.sync()
    assert ada.holding("leak") == ["Lake.md"]
    assert b"leak" not in team.history()


def test_a_teammates_note_that_is_pulled_under_an_exclusion_is_not_withdrawn(team, ada):
    ada.write(".continuumignore", "Drafts/\n")
    team.machines[0].write("Drafts/Theirs.md", "theirs")
    team.machines[0].sync()
    git(ada.folder, "pull")
    ada.sync(withdraw=True)
    assert "Drafts/Theirs.md" in team.shared()


def test_an_excluded_note_that_was_pushed_by_hand_can_be_withdrawn(team, ada):
    ada.write(".continuumignore", "Drafts/\n")
    ada.write("Drafts/Mine.md", "mine")
    git(ada.folder, "add", "-A")
    git(ada.folder, "commit", "-m", "By hand")
    git(ada.folder, "push")
    ada.sync(withdraw=True)
    assert "Drafts/Mine.md" not in team.shared()


def test_a_teammates_rename_with_a_large_edit_does_not_bring_it_into_sight(team, ada):
    exclude(ada, "ignore file")
    team.machines[0].move("Pond.md", "Lake.md")
    team.machines[0].write("Lake.md", TEXT + "A jetty is to be built on the far side of the water.\n" * 5)
    team.machines[0].sync()
    ada.sync()
    assert ada.read(".continuumignore") == "Pond.md\n/Lake.md\n"


def test_renaming_an_excluded_folder_oneself_sends_nothing(team, ada):
    ada.write(".continuumignore", "Diary/\n")
    ada.write("Diary/Day.md", "leak\n")
    team.machines[0].write("Diary/Theirs.md", "theirs")
    team.settle()
    (ada.folder / "Diary").rename(ada.folder / "Diaries")
    ada.sync()
    assert b"leak" not in team.history()
    assert "Diary/Theirs.md" in team.shared()


def test_moving_a_file_out_of_an_excluded_folder_oneself_shares_it(team, ada):
    ada.write(".continuumignore", "Drafts/\n")
    ada.write("Drafts/Lake.md", "The lake holds twelve carp.\n")
    ada.sync()
    ada.move("Drafts/Lake.md", "Lake.md")
    team.settle()
    assert "Lake.md" in team.shared()
    assert ada.memory.recall("carp")


def test_a_hook_of_the_users_own_is_left_alone(ada):
    ada.write(".git/hooks/post-merge", "#!/bin/sh\n")
    ada.sync()
    assert ada.read(".git/hooks/post-merge") == "#!/bin/sh\n"


def test_a_folder_that_a_sync_has_brought_is_followed_and_a_teammates_note_in_it_stays_theirs(team, ada):
    bob = team.add("bob")
    bob.write("Scratch/Plan.md", "Bob has a plan for the quarter.\n")
    bob.sync()
    ada.write(".continuumignore", "Scratch/\n")
    ada.sync()
    ada.write("Scratch/Own.md", "The walrus is Ada's secret.\n")
    (ada.folder / "Scratch").rename(ada.folder / "Mine")
    assert ada.sync().held == []
    assert ada.memory.sync.run(withdraw=True).sent == []
    bob.sync()
    assert b"walrus" not in team.history()
    assert bob.holding("a plan for") == ["Scratch/Plan.md"]
