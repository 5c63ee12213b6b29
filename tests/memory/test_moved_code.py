"""Following code through a long history, at a cost that does not grow with the memories that are tied to it."""

import json
import os
import shutil
import time

import pytest

from tests.support import continuum, git, write

RETRY = "def retry():\n    return 3\n"


def lines(name):
    return "".join(f"{name}_{number} = {number}\n" for number in range(20))


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "-m", "Work")


def reason(memory):
    return memory.recall("retries")[0].stale_reason


def ids_of(memory, path):
    return [hit.id for hit in memory.recall(file=path)]


def hook(event, **payload):
    return continuum("hook", event, input=json.dumps({"session_id": "s", "cwd": ".", **payload})).stdout


def read(path):
    return hook("post-tool", tool_name="Read", tool_input={"file_path": path})


@pytest.fixture
def tied(memory, project):
    git(project, "init", "--initial-branch", "main")
    write(project, "src/retry.py", RETRY + lines("first"))
    write(project, "lib/other.py", lines("other"))
    commit(project)
    return memory.remember("Retries stop at three", files=["src/retry.py:1-2"])


def test_a_file_is_followed_through_renames_and_a_rewrite(memory, project, tied):
    git(project, "mv", "src/retry.py", "src/second.py")
    commit(project)
    assert reason(memory) is None
    write(project, "src/second.py", lines("rewritten"))
    commit(project)
    git(project, "mv", "src/second.py", "src/third.py")
    commit(project)
    write(project, "src/second.py", lines("unrelated"))
    commit(project)
    assert reason(memory) == "src/retry.py:1-2 has changed (the file is now src/third.py)"
    assert ids_of(memory, "src/third.py") == [tied.id]
    assert ids_of(memory, "src/second.py") == []
    git(project, "mv", "src/third.py", "src/fourth.py")
    assert ids_of(memory, "src/fourth.py") == [tied.id]


def test_moved_lines_are_found_before_and_after_their_commit_and_not_on_another_branch(memory, project, tied):
    write(project, "src/retry.py", lines("first"))
    commit(project)
    assert reason(memory) == "src/retry.py:1-2 has changed"
    git(project, "checkout", "-b", "moved")
    write(project, "lib/other.py", lines("other") + RETRY)
    assert reason(memory) is None
    commit(project)
    assert ids_of(memory, "lib/other.py") == [tied.id]
    assert ids_of(memory, "lib") == [tied.id]
    git(project, "checkout", "main")
    assert reason(memory) == "src/retry.py:1-2 has changed"
    assert ids_of(memory, "lib") == []


def test_a_rename_on_a_squashed_branch_is_followed(memory, project, tied):
    git(project, "checkout", "-b", "feature")
    write(project, "src/draft.py", lines("draft"))
    commit(project)
    memory.remember("The otter is a draft", files=["src/draft.py"])
    git(project, "mv", "src/draft.py", "src/final.py")
    write(project, "src/final.py", lines("draft") + "more = 1\n")
    commit(project)
    git(project, "checkout", "main")
    git(project, "merge", "--squash", "feature")
    commit(project)
    assert memory.recall("otter")[0].stale_reason == "src/draft.py has changed (the file is now src/final.py)"


def test_a_damaged_cache_of_the_code_changes_no_answer(memory, project, home, tied):
    git(project, "mv", "src/retry.py", "src/again.py")
    commit(project)
    assert reason(memory) is None
    files = list(home.glob("cache/code/*"))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes().replace(b"again", b"wrong"))
    assert ids_of(memory, "src/again.py") == [tied.id]


def test_the_tool_hook_knows_code_that_has_moved_since_the_prompt(memory, project, tied):
    hook("prompt", prompt="Go on")
    assert read("lib/other.py") == ""
    write(project, "src/retry.py", lines("first"))
    write(project, "lib/other.py", lines("other") + RETRY)
    assert tied.id in read("lib/other.py")
    assert read("lib/other.py") == ""


@pytest.mark.skipif(os.name == "nt", reason="Windows does not run a shell script in the place of git")
def test_git_is_not_asked_about_each_stale_memory(memory, project, tied, tmp_path, monkeypatch):
    for number in range(8):
        write(project, "src/retry.py", lines(f"version{number}"))
        commit(project)
        memory.remember(f"Step {number} is special", files=[f"src/retry.py:{number + 1}-{number + 2}"])
    log = tmp_path / "calls"
    write(tmp_path, "bin/git", f'#!/bin/sh\necho "$@" >> "{log}"\nexec "{shutil.which("git")}" "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    assert sum(hit.stale for hit in memory.recall(file="src/retry.py")) == 8
    assert ids_of(memory, "lib/other.py") == []
    assert log.read_text().count(" log ") == 1
    assert " diff " not in log.read_text()


@pytest.mark.parametrize("path", ["lib/other.py", "lib/untracked.py"])
def test_a_process_that_has_searched_the_code_still_sees_a_later_move(memory, project, tied, path):
    write(project, "src/retry.py", lines("first"))
    commit(project)
    write(project, "lib/untracked.py", lines("new"))
    time.sleep(2.1)  # younger files are read again in any case
    assert [reason(memory) for _ in range(3)] == ["src/retry.py:1-2 has changed"] * 3
    write(project, path, RETRY)
    assert reason(memory) is None
