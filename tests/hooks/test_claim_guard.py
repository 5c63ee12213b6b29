"""The hook before an edit and `claim check` give one answer, wherever the notes are and however they link."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import COMMAND, continuum, write

CLAIM_BY_TITLE = '---\nagent: codex\npaths: [src]\ntask: "[[Cap the retries]]"\n---\n'


def edit_of(project):
    given = {"session_id": "one", "cwd": str(project), "tool_name": "Edit", "tool_input": {"file_path": "src/a.py"}}
    return json.dumps(given)


@pytest.fixture(params=["with an index", "with no index"])
def refusers(request, project, home):
    """Return a function that says which of the hook and the command refuse src/a.py."""

    def ask():
        if request.param == "with no index":
            shutil.rmtree(home / "cache", ignore_errors=True)
        found = []
        hook = continuum("hook", "pre-tool", input=edit_of(project), env={**os.environ, "CONTINUUM_DEBUG": "1"})
        assert hook.stderr == ""
        if "deny" in hook.stdout:
            found.append("hook")
        check = subprocess.run([COMMAND, "claim", "check", "src/a.py", "--agent", "claude"], capture_output=True)
        assert check.returncode in (0, 3)
        if check.returncode == 3:
            found.append("command")
        return found

    return ask


@pytest.fixture
def task(memory):
    return memory.tasks.create("Cap the retries")


@pytest.fixture
def desk(task):
    return task.file.parent.parent


def archive(file, desk):
    (desk / "Archive").mkdir(exist_ok=True)
    return file.rename(desk / "Archive" / file.name)


def test_a_claim_that_names_its_task_by_title_ends_when_the_task_is_completed(task, desk, refusers):
    claim = write(desk, "Claims/By hand.md", CLAIM_BY_TITLE)
    assert refusers() == ["hook", "command"]
    continuum("task", "complete", task.id)
    assert refusers() == []
    assert "status: released" in claim.read_text()


def test_a_claim_that_names_its_task_by_title_ends_when_the_task_is_closed_by_hand(task, desk, refusers):
    write(desk, "Claims/By hand.md", CLAIM_BY_TITLE)
    assert refusers() == ["hook", "command"]
    task.file.write_text(task.file.read_text().replace("status: open", "status: done"))
    assert refusers() == []


def test_completing_a_task_does_not_pass_its_claim_to_another_of_the_same_title(memory, desk, task):
    memory.tasks.create("Cap the retries")
    write(desk, "Claims/By hand.md", CLAIM_BY_TITLE)
    memory.tasks.complete(memory.claims.list()[0].task)
    assert memory.claims.list() == []


def test_an_ended_claim_does_not_come_back_for_a_later_task_of_the_same_title(memory, task, desk, refusers):
    write(desk, "Claims/By hand.md", CLAIM_BY_TITLE)
    task.file.write_text(task.file.read_text().replace("status: open", "status: done"))
    write(desk, "Tasks/Cap the retries (T-aaaaaaaa).md", "---\ncreated: 2099-01-01\n---\n")
    assert refusers() == []


@pytest.mark.parametrize(
    ("link", "leads_there"),
    [("Cap the retries.md", True), ("Tasks/Cap the retries", True), ("Other/Cap the retries", False)],
)
def test_a_title_may_be_typed_with_its_folder_or_ending(memory, task, desk, link, leads_there):
    write(desk, "Claims/By hand.md", CLAIM_BY_TITLE.replace("Cap the retries", link))
    assert (memory.claims.list()[0].task == task.id) is leads_there


def test_a_claim_follows_its_task_into_an_archive(memory, task, desk, refusers):
    memory.tasks.claim(task.id, ["src"], agent="codex")
    moved = archive(task.file, desk)
    assert refusers() == ["hook", "command"]
    moved.write_text(moved.read_text().replace("in_progress", "done"))
    assert refusers() == []
    assert memory.claims.list() == []


def test_a_claim_holds_outside_its_folder_until_it_is_released_there(memory, desk, refusers):
    claim = memory.claims.add(["src"], "Split the store", agent="codex")
    moved = archive(claim.file, desk)
    assert refusers() == ["hook", "command"]
    moved.write_text(moved.read_text().replace("status: active", "status: released"))
    assert refusers() == []


def test_a_note_that_is_made_a_claim_where_it_lies_holds_at_once(desk, refusers):
    note = write(desk, "Drafts/Untitled.md", "")
    assert refusers() == []
    note.write_text("---\ntype: claim\nagent: codex\npaths: [src]\n---\n")
    assert refusers() == ["hook", "command"]


def test_while_nothing_changes_the_hook_denies_without_loading_the_index(memory, project):
    memory.claims.add(["src"], "Split the store", agent="codex")
    continuum("hook", "pre-tool", input=edit_of(project))
    command = [sys.executable, "-X", "importtime", COMMAND, "hook", "pre-tool"]
    done = subprocess.run(command, input=edit_of(project), capture_output=True, text=True, check=True)
    assert "deny" in done.stdout
    assert "sqlite3" not in done.stderr


def test_after_a_write_that_is_no_claim_an_unclaimed_edit_is_allowed_without_loading_the_index(memory, project):
    memory.claims.add(["lib"], "Split the store", agent="codex")
    continuum("hook", "pre-tool", input=edit_of(project))
    memory.remember("Staging listens on 6543")
    command = [sys.executable, "-X", "importtime", COMMAND, "hook", "pre-tool"]
    done = subprocess.run(command, input=edit_of(project), capture_output=True, text=True, check=True)
    assert done.stdout == ""
    assert "sqlite3" not in done.stderr


@pytest.mark.parametrize("ending", ["status: done", "status: done\nprivate: true"])
def test_a_claim_holds_again_when_its_task_is_reopened(task, desk, refusers, ending):
    write(desk, "Claims/By hand.md", CLAIM_BY_TITLE.replace("Cap the retries", task.file.stem))
    as_open = task.file.read_text()
    task.file.write_text(as_open.replace("status: open", ending))
    assert refusers() == []
    task.file.write_text(as_open)
    assert refusers() == ["hook", "command"]


def test_notes_become_claims_when_their_folder_is_renamed(desk, refusers):
    write(desk, "Drafts/By hand.md", "---\nagent: codex\npaths: [src]\n---\n")
    assert refusers() == []
    (desk / "Drafts").rename(desk / "Claims")
    assert refusers() == ["hook", "command"]


def test_an_excluded_claim_holds_until_it_is_released(desk, refusers):
    claim = write(desk, "Claims/By hand.md", "---\nagent: codex\npaths: [src]\n---\n")
    write(desk, "Claims/.continuumignore", "*.md\n")
    assert refusers() == ["hook", "command"]
    claim.write_text(claim.read_text().replace("agent:", "status: released\nagent:"))
    assert refusers() == []
