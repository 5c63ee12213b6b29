"""A memory whose `files` were typed by hand goes stale as one that a command tied."""

import os
import shutil
import time
from datetime import date, timedelta

import pytest

from tests.support import continuum, data, git, tree, write

CODE = "import os\n\ndef retry():\n    return 3\n"
DAY = 86400
BY_GIT = "has changed since the last commit before this memory"
UNKNOWN = "retry.py cannot be checked: no version from this memory's time is here"


def dated(file, days_ago):
    os.utime(file, (time.time() - days_ago * DAY,) * 2)
    return file


def type_note(vault, header="files: retry.py:3-4"):
    return write(vault, "Continuum/Knowledge/Retries.md", f"---\n{header}\n---\nRetries stop at three")


def reason(memory):
    return memory.recall("retries")[0].stale_reason


@pytest.fixture
def as_of(monkeypatch):
    """Run git as of some days ago."""

    def run(days_ago, folder, *arguments):
        with monkeypatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", f"{int(time.time() - days_ago * DAY)} +0000")
            git(folder, *arguments)

    return run


@pytest.fixture
def commit(project, as_of):
    git(project, "init")

    def make(days_ago, text):
        write(project, "retry.py", text)
        git(project, "add", "-A")
        as_of(days_ago, project, "commit", "-m", "Work")

    make(10, CODE)
    return make


@pytest.mark.parametrize(
    ("files", "now", "expected"),
    [
        ("retry.py", CODE, None),
        ("retry.py", CODE + "more = 1\n", f"retry.py {BY_GIT}"),
        ("retry.py:3-4", "# New\n" + CODE + "more = 1\n", None),
        ("retry.py:3-4", CODE.replace("3", "5"), f"retry.py:3-4 {BY_GIT}"),
    ],
)
def test_git_tells_whether_the_code_has_changed_since_the_note(memory, project, vault, commit, files, now, expected):
    dated(type_note(vault, f"files: {files}"), 5)
    before = tree(vault)
    write(project, "retry.py", now)
    assert reason(memory) == expected
    assert ("[stale: " in memory.summary().text) == bool(expected)
    assert [each.why for each in memory.memory.review()] == [expected] * bool(expected)
    assert tree(vault) == before


def test_a_change_before_the_note_does_not_count(memory, vault, commit):
    commit(7, CODE.replace("3", "4"))
    dated(type_note(vault), 5)
    assert reason(memory) is None


def test_the_mark_outlasts_a_save_of_the_note_and_the_cache_until_it_is_confirmed(memory, vault, home, commit):
    dated(type_note(vault), 5)
    commit(3, CODE.replace("3", "5"))
    assert reason(memory)
    type_note(vault, "files: retry.py:3-4\ntags: [net]")
    assert reason(memory)
    shutil.rmtree(home / "cache")
    assert "retry.py:3-4 has changed" in continuum("show", "Retries").stderr
    memory.memory.confirm("Retries")
    assert reason(memory) is None


def test_a_file_that_is_added_to_an_old_note_counts_from_then(memory, project, vault, commit):
    type_note(vault, "created: 2020-01-01")
    memory.recall("retries")
    type_note(vault, "created: 2020-01-01\nfiles: retry.py")
    assert reason(memory) is None
    write(project, "retry.py", CODE.replace("3", "5"))
    assert reason(memory) == "retry.py has changed"


def test_a_file_that_a_commit_has_added_to_an_old_note_counts_from_that_commit(memory, vault, commit, as_of):
    git(vault, "init")
    commit(6, CODE.replace("3", "5"))
    for days_ago, line in ((8, ""), (2, "\nfiles: retry.py")):
        type_note(vault, f"created: {date.today() - timedelta(days=8)}{line}")
        git(vault, "add", "-A")
        as_of(days_ago, vault, "commit", "-m", "Notes")
    assert reason(memory) is None


def test_an_older_commit_that_is_pulled_after_the_note_counts(memory, project, vault, commit, as_of):
    as_of(9, project, "switch", "-c", "theirs")
    commit(8, CODE.replace("3", "5"))
    as_of(7, project, "switch", "-")
    dated(type_note(vault), 5)
    as_of(2, project, "merge", "theirs")
    assert reason(memory) == f"retry.py:3-4 {BY_GIT}"


def test_a_note_that_came_by_git_counts_from_its_commit(memory, vault, commit, as_of):
    commit(3, CODE.replace("3", "5"))
    type_note(vault)
    git(vault, "init")
    git(vault, "add", "-A")
    as_of(5, vault, "commit", "-m", "Notes")
    assert reason(memory) == f"retry.py:3-4 {BY_GIT}"


def test_without_git_the_lines_count_once_they_have_been_seen(memory, project, vault):
    dated(write(project, "retry.py", CODE), 10)
    dated(type_note(vault), 5)
    assert reason(memory) is None
    write(project, "retry.py", CODE + "more = 1\n")
    assert reason(memory) is None
    write(project, "retry.py", CODE.replace("3", "5"))
    assert reason(memory) == "retry.py:3-4 has changed"


def test_with_no_earlier_version_the_mark_says_that_the_file_cannot_be_checked(memory, project, vault):
    dated(type_note(vault), 5)
    write(project, "retry.py", CODE)
    assert data("recall", "retries")[0]["stale_reason"] == UNKNOWN


def test_a_shallow_clone_says_that_it_cannot_tell_until_it_has_the_history(memory, vault, commit, as_of, tmp_path):
    origin = tmp_path / "origin"
    type_note(origin)
    git(origin, "init")
    git(origin, "add", "-A")
    as_of(5, origin, "commit", "-m", "Notes")
    commit(3, CODE.replace("3", "5"))
    as_of(1, origin, "commit", "--allow-empty", "-m", "Later")
    git(vault, "init")
    git(vault, "pull", "--depth=1", origin.as_uri())
    assert reason(memory) == UNKNOWN
    git(vault, "pull", "--unshallow", origin.as_uri())
    as_of(0, memory.env.resolve().root, "commit", "--allow-empty", "-m", "More")
    assert reason(memory) == f"retry.py:3-4 {BY_GIT}"


def test_a_range_that_is_edited_by_hand_is_judged_too(memory, project, commit):
    note = memory.remember("Retries stop at three", files=["retry.py:1"])
    memory.recall("retries")
    note.file.write_text(note.file.read_text().replace("retry.py:1-1", "retry.py:3-4", 1))
    assert reason(memory) is None
    write(project, "retry.py", CODE.replace("3", "5"))
    assert reason(memory) == "retry.py:3-4 has changed"


def test_the_code_that_a_teammate_meant_may_arrive_after_their_note(memory, project, vault, commit, as_of):
    as_of(9, project, "switch", "-c", "theirs")
    commit(6, CODE.replace("3", "5"))
    as_of(6, project, "switch", "-")
    type_note(vault)
    git(vault, "init")
    git(vault, "add", "-A")
    as_of(5, vault, "commit", "-m", "Notes")
    memory.recall("retries")
    git(project, "merge", "theirs")
    assert reason(memory) is None


@pytest.mark.parametrize(
    "path", ["x" * 5000, "-S", ":(glob)*", ".git/HEAD/x", "retry.py:0", "retry.py:90-99", "."], ids=len
)
def test_an_odd_path_does_not_stop_a_recall(memory, vault, commit, path):
    dated(type_note(vault, f"files: '{path}'"), 5)
    assert memory.recall("retries")
