"""A session's hooks repeat no scan of the notes, and no question to git."""

import json

import pytest

from tests.support import git, write
from vaultkeeper.hooks import dispatch, events
from vaultkeeper.index import reconcile
from vaultkeeper.system import git as git_facts
from vaultkeeper.vault import file_stamps


def hook(event, project, **payload):
    given = {"session_id": "one", "cwd": str(project), **payload}
    return dispatch.answer(["hook", event, "--host", "claude"], json.dumps(given).encode())


def calls_of(module, name, monkeypatch):
    calls, function = [], getattr(module, name)

    def counting(*arguments, **options):
        calls.append(arguments)
        return function(*arguments, **options)

    monkeypatch.setattr(module, name, counting)
    return calls


@pytest.fixture
def at_work(memory, project, monkeypatch):
    monkeypatch.setattr(file_stamps, "_TICK_NS", -1)
    monkeypatch.setattr(events, "start_scan", lambda *_: None)  # a forked scan could not be counted
    git(project, "init", "--initial-branch", "main")
    write(project, "pump.py", "pressure = 3\n")
    git(project, "add", ".")
    git(project, "commit", "--message", "Add the pump")
    memory.remember("The pump runs at three bar")
    memory.messages.post("Mind the pump", to="claude", agent="codex")
    memory.summary()


@pytest.mark.usefixtures("at_work")
def test_a_session_starts_with_no_scan_after_the_briefings_and_one_call_of_git(project, vault, monkeypatch):
    scans, git_calls = calls_of(reconcile, "scan", monkeypatch), calls_of(git_facts, "output_of", monkeypatch)
    assert "Mind the pump" in hook("session-start", project)
    assert [under for scanned, under in scans if scanned.root == vault] == ["Continuum/", ""]
    assert [arguments[1] for arguments in git_calls] == ["status"]


@pytest.mark.usefixtures("at_work")
def test_a_prompt_with_no_new_message_scans_once(project, vault, monkeypatch):
    hook("session-start", project)
    hook("prompt", project, prompt="Good morning")
    scans = calls_of(reconcile, "scan", monkeypatch)
    hook("prompt", project, prompt="How hard does the pump run?")
    assert [scanned.root for scanned, _ in scans].count(vault) == 1
