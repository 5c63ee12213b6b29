"""What is hidden on one machine is neither lost, shown nor sent when a teammate's changes arrive."""

import pytest

from tests.support import RANDOM, eventually, git
from vaultkeeper import ContinuumError
from vaultkeeper.sync.masked_links import masks_between, unmasked
from vaultkeeper.vault.sync_state import read_sync_state

PRIVATE = "---\nprivate: true\n---\n"
BODY = "line one\n\nline two\n\nline three\n"
SHARED = f"---\nid: N-aaaaaaaa\n---\n{BODY}"
HEADERS = {
    "private": "---\nid: N-aaaaaaaa\nprivate: true\n---\n",
    "no space": "---\nprivate:true\nid: N-aaaaaaaa\n---\n",
    "not closed": "---\nid: N-aaaaaaaa\nprivate: yes\n",
    "personal": "---\nid: N-aaaaaaaa\nscope: personal\n---\n",
    "excluded": "---\nid: N-aaaaaaaa\n---\n",
}


@pytest.fixture
def shared(team, ada, bob):
    ada.write("Team.md", SHARED)
    ada.sync()
    bob.sync()


def hide_and_edit(machine, how):
    machine.write("Team.md", HEADERS[how] + BODY.replace("three", "leak"))
    if how == "excluded":
        machine.write(".continuumignore", "Team.md\n")


@pytest.mark.parametrize("how", HEADERS)
@pytest.mark.parametrize("change", ["the same line", "rename", "deletion"])
def test_a_hidden_edit_stays_in_its_note_and_stays_hidden(team, ada, bob, shared, how, change):
    if change == "rename":
        bob.move("Team.md", "Crew.md")
        bob.write("Crew.md", SHARED.replace("one", "1"))
    elif change == "deletion":
        (bob.folder / "Team.md").unlink()
    else:
        bob.write("Team.md", SHARED.replace("three", "3"))
    bob.sync()
    theirs = bob.files()
    hide_and_edit(ada, how)
    team.settle()
    assert ada.holding("line leak") == ["Crew.md" if change == "rename" else "Team.md"]
    assert b"leak" not in team.history()
    assert bob.files() == theirs


@pytest.mark.parametrize("how", HEADERS)
@pytest.mark.parametrize("way", ["--no-rebase", "--rebase"])
def test_the_driver_keeps_a_hidden_edit_out_of_the_conflict_note(team, ada, bob, shared, how, way):
    bob.write("Team.md", SHARED.replace("three", "3"))
    bob.sync()
    hide_and_edit(ada, how)
    git(ada.folder, "commit", "-am", "By hand")
    git(ada.folder, "pull", way, "--no-edit")
    assert ada.holding("line leak") == ["Team.md"]
    assert len(ada.holding("line 3")) == 1
    ada.sync()
    assert b"leak" not in team.history()


@pytest.mark.parametrize("held", [f"{SHARED}API_TOKEN={RANDOM}\n".encode(), SHARED.encode("utf-16")])
def test_an_edit_that_is_held_back_stays_in_its_note(team, ada, bob, shared, held):
    bob.write("Team.md", f"{SHARED}line four\n")
    bob.sync()
    ada.write("Team.md", held)
    ada.sync()
    assert set(held.splitlines()) <= set(ada.files()["Team.md"].splitlines())
    assert ada.holding("line four")


@pytest.mark.parametrize(
    ("path", "content", "ignoring"),
    [
        ("Ideas.md", f"{PRIVATE}leak", {}),
        ("Ideas.md", "---\nscope: personal\n---\nleak", {}),
        ("Ideas.md", "leak", {".continuumignore": "Ideas.md"}),
        ("Ideas.md", "leak", {".gitignore": "/Ideas.md"}),
        ("Ideas.md", "leak", {".obsidian/app.json": '{"userIgnoreFilters": ["Ideas.md"]}'}),
        ("Ideas.md/one [1].md", "leak", {".continuumignore": "Ideas.md/one*"}),
        ("Plans", "leak", {}),
        ("map.png", "leak", {}),
    ],
)
def test_a_file_that_stays_here_steps_aside_for_one_of_its_name(team, ada, bob, path, content, ignoring):
    theirs = {"Ideas.md": b"![[map.png]]", "map.png": b"\0", "Plans/a.md": b"a"}
    for name, text in theirs.items():
        bob.write(name, text)
    for name, text in {path: content, **ignoring}.items():
        ada.write(name, text)
    found_before = len(ada.memory.recall("leak"))
    bob.sync()
    team.settle()
    assert theirs.items() <= ada.files().items()
    assert theirs.items() <= bob.files().items()
    (mine,) = ada.holding("leak")
    assert "(mine)" in mine
    assert len(ada.memory.recall("leak")) == found_before
    assert b"leak" not in team.history()
    assert not any("Ideas" in warning for warning in ada.warnings)


def test_a_digest_follows_the_private_entry_that_steps_aside(team, ada, bob):
    ada.write("Journal/Monday.md", f"{PRIVATE}leak")
    ada.write("Journal/Week.md", '---\ntype: digest\nsources:\n  - "[[Monday]]"\n---\nleak')
    bob.write("Journal/Monday.md", "theirs")
    bob.sync()
    team.settle()
    assert ada.memory.recall("leak") == []
    assert b"leak" not in team.history()


@pytest.mark.parametrize("file_first", [True, False])
def test_a_shared_file_and_a_shared_folder_of_one_name_both_survive(team, ada, bob, file_first):
    ada.write("Ideas.md", "file")
    bob.write("Ideas.md/one.md", "folder")
    (ada if file_first else bob).sync()
    team.settle()
    ada.sync()
    assert ada.files() == bob.files()
    assert ada.read("Ideas-2.md") == "file"
    assert ada.read("Ideas.md/one.md") == "folder"


def test_a_folder_can_be_replaced_by_a_file(team, ada, bob):
    ada.write("Ideas.md/one.md", "folder")
    team.settle()
    ada.move("Ideas.md/one.md", "one.md")
    (ada.folder / "Ideas.md").rmdir()
    ada.write("Ideas.md", "file")
    team.settle()
    assert bob.files() == ada.files()


def test_the_recorded_problems_name_no_hidden_note(team, ada, bob, shared):
    hide_and_edit(ada, "private")
    ada.write(".continuumignore", "Diary*")
    (ada.folder / "Diary.md").symlink_to("Team.md")
    ada.sync()
    (problem,) = read_sync_state(ada.folder).problems
    assert "--withdraw" in problem
    assert "Team" not in problem


def test_a_recorded_problem_stops_naming_a_note_that_is_hidden_later(ada):
    ada.write("Deploy.md", f"API_TOKEN={RANDOM}")
    ada.sync()
    assert "Deploy" in read_sync_state(ada.folder).problems[0]
    ada.write("Deploy.md", f"{PRIVATE}API_TOKEN={RANDOM}")
    assert "Deploy" not in read_sync_state(ada.folder).problems[0]


@pytest.mark.parametrize("change", ["edit", "deletion"])
def test_a_masked_link_is_no_edit_of_its_note(team, ada, bob, change):
    ada.write("leak.md", PRIVATE)
    ada.write("Plan.md", "Ask [[leak]] on Monday.\n")
    team.settle()
    if change == "edit":
        bob.write("Plan.md", bob.read("Plan.md").replace("Monday", "Friday"))
        expected = b"Ask [[leak]] on Friday.\n"
    else:
        (bob.folder / "Plan.md").unlink()
        expected = None
    team.settle()
    assert ada.files().get("Plan.md") == expected
    assert not ada.memory.sync.conflicts()
    assert b"leak" not in team.history()


def test_a_failure_before_the_sync_begins_is_recorded_too(ada):
    ada.write(".git/index.lock", "")
    with pytest.raises(ContinuumError):
        ada.sync()
    assert "Git is at work" in read_sync_state(ada.folder).problems[0]


def test_the_daemon_records_why_it_cannot_even_begin(ada):
    folder = ada.folder
    ada.run("sync", "auto", "on", "--every", "1")
    (folder / "Environment.md").unlink()
    ada.run("up")
    try:
        eventually(lambda: read_sync_state(folder).problems)
    finally:
        ada.run("down")


def test_what_was_masked_comes_back_in_a_version_that_a_teammate_changed():
    sent = b'---\n\nsupersedes: "[[K-aaaaaaaa]]"\n---\nSee [[hidden note]].\nAsk [[hidden note]] on Monday.\n'
    live = b'---\nkey: k\nsupersedes: "[[Old (K-aaaaaaaa)]]"\n---\nSee [[Diary]].\nAsk [her](Dana.md) on Monday.\n'
    assert unmasked(sent.replace(b"Monday", b"Friday"), masks_between(sent, live)) == live.replace(b"Monday", b"Friday")
    assert masks_between(sent, live.replace(b"See", b"Read")) is None


def test_a_repository_inside_the_folder_is_held_back_for_what_it_is(ada):
    ada.write("Wiki/Page.md", "A page")
    git(ada.folder / "Wiki", "init")
    assert "it is a git repository of its own" in ada.run("sync").stderr
