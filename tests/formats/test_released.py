"""`1/` was written by Continuum 0.1.0, with ROOT in the place of its folder's path. Never edit it: add another."""

import shutil
from pathlib import Path

import pytest

from tests.support import continuum, data, tree
from vaultkeeper import Continuum


@pytest.fixture
def stored(tmp_path, project, monkeypatch):
    shutil.copytree(Path(__file__).with_name("1"), tmp_path, dirs_exist_ok=True)
    bindings = tmp_path / "home/state/bindings.json"
    bindings.write_text(bindings.read_text().replace("ROOT", str(tmp_path)))
    monkeypatch.setenv("CONTINUUM_HOME", str(tmp_path / "home"))
    return Continuum.open(project)


def test_format_1_opens_whole_and_unchanged(stored, tmp_path):
    before = tree(tmp_path / "Notes")
    assert stored.env.resolve().environment.id == "E-51f8k6cx" and not stored.status().problems
    assert {(note.title, note.category, note.scope) for note in stored.list(type="knowledge")} == {
        ("Staging Postgres listens on 6543", "reference", "project"),
        ("We use pnpm", "decision", "environment"),
        ("I like short answers", "preference", "personal"),
    }
    assert [data("recall", word)[0]["title"] for word in ("tuesday", "support")] == ["Runbook", "Done"]
    assert [(task.title, task.status, task.blocked_by) for task in stored.tasks.list()] == [
        ("Rotate the key", "in_progress", []),
        ("Cap the retries", "open", ["T-fsp9wr3w"]),
    ]
    assert [each.text for each in (*stored.tasks.steps("Rotate the key"), *stored.tasks.notes("Rotate the key"))] == [
        "Make a new key",
        "The old key is in two places",
    ]
    assert [item.text for item in stored.checklist.show().items] == ["Brief the team"]
    assert stored.handoffs.show().next_step == "Revoke the old one"
    assert "codex" in continuum("claim", "add", "src", "--purpose", "Mine", status=3).stderr
    assert [each.title for each in stored.messages.list(agent="claude", unread=True)] == ["Still unread"]
    assert len(stored.history("T-fsp9wr3w")) == 3 and tree(tmp_path / "Notes") == before


def test_format_1_can_be_worked_on(stored):
    assert stored.restore("K-vjk8b73b").category == "fact"
    stored.tasks.complete("T-fsp9wr3w")
    assert stored.tasks.next().title == "Cap the retries" and not stored.claims.list()
