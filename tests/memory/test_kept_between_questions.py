"""Meaning and likeness cost what is asked or what has changed, and what is kept for that changes no answer."""

import sqlite3
import time
from contextlib import closing

import pytest

from tests.hooks.test_capturing import Talk
from tests.memory import test_embeddings
from tests.support import paths, write
from vaultkeeper.index.vectors import VectorStore
from vaultkeeper.memory import earlier_wordings, semantic
from vaultkeeper.store import live_memories, live_wordings
from vaultkeeper.vault import file_stamps, limits

endpoint, enabled = test_embeddings.endpoint, test_embeddings.enabled


@pytest.fixture(autouse=True)
def settled_at_once(monkeypatch):
    monkeypatch.setattr(file_stamps, "_TICK_NS", -1)


def calls_to(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


def change_store(home, *statements):
    with closing(sqlite3.connect(next(home.glob("cache/vectors/*.sqlite")), isolation_level=None)) as db:
        for statement in statements:
            db.execute(statement)


def test_after_an_edit_only_the_edited_notes_signs_are_read(enabled, vault, monkeypatch):
    test_embeddings.write_memories(vault, 20)
    enabled.recall("boat")
    asked = calls_to(monkeypatch, VectorStore, "signs_and_passages")
    write(vault, "Continuum/Knowledge/k1.md", "yellow vessel")
    assert "Continuum/Knowledge/k1.md" in paths(enabled.recall("boat"))
    assert len({key for _, _, keys in asked for key in keys}) == 1


def test_a_prompt_reads_the_signs_of_memories_alone(enabled, vault, monkeypatch):
    test_embeddings.write_memories(vault, 3)
    write(vault, "Continuum/Tasks/chore.md", "chore")
    asked = calls_to(monkeypatch, VectorStore, "signs_and_passages")
    test_embeddings.ask_at_a_prompt(enabled)
    assert len({key for _, _, keys in asked for key in keys}) == 3


def test_a_note_that_another_process_has_dropped_is_embedded_again(enabled, home):
    enabled.recall("boat")
    change_store(home, "DELETE FROM notes")
    assert paths(enabled.recall("green", mode="semantic")) == ["b.md"]


def test_only_the_vectors_that_no_note_uses_any_more_are_dropped(enabled, vault, endpoint):
    write(vault, "c.md", "green tree")
    (vault / "a.md").rename(vault / "a.txt.away")
    (vault / "b.md").unlink()
    enabled.embeddings.refresh()
    (vault / "a.txt.away").rename(vault / "a.md")
    write(vault, "b.md", "green tree")
    enabled.embeddings.refresh()
    assert endpoint.saw("blue ship") == 2
    assert endpoint.saw("green tree") == 1


def test_a_store_from_before_the_log_is_followed_too(enabled, home):
    triggers = [f"DROP TRIGGER {name}" for name in ("note_added", "note_dropped")]
    change_store(home, *triggers, "DROP TABLE changes")
    enabled.recall("boat")
    change_store(home, "DELETE FROM notes")
    assert paths(enabled.recall("green", mode="semantic")) == ["b.md"]


def test_a_memory_is_found_by_meaning_again_once_the_link_that_retired_it_has_gone(enabled, vault):
    old = enabled.remember("red vessel")
    successor = write(vault, "Continuum/Knowledge/New.md", f'---\nsupersedes: "[[{old.id}]]"\n---\nwhite horse')
    enabled.embeddings.refresh()
    assert old.path not in paths(enabled.recall("boat"))
    successor.unlink()
    assert old.path in paths(enabled.recall("boat"))


def test_a_recall_leaves_own_notes_that_it_has_no_time_for_and_says_so(enabled, vault, endpoint, monkeypatch, warnings):
    monkeypatch.setattr(semantic, "_SECONDS_FOR_OWN_NOTES", 0.3)
    endpoint.before_answering = lambda texts: len(texts) > 2 and time.sleep(0.3)
    write(vault, "Continuum/Tasks/chore.md", "chore")
    test_embeddings.write_memories(vault, 12)
    enabled.recall("fact1")
    assert endpoint.saw("chore") == 0
    assert any("can be found only by keyword until embedded" in str(warning) for warning in warnings)
    endpoint.before_answering = lambda texts: None
    monkeypatch.setattr(semantic, "_SECONDS_FOR_OWN_NOTES", 60)
    assert "Continuum/Knowledge/fleet.md" in paths(enabled.recall("boat"))
    assert endpoint.saw("fact11") == 1


@pytest.mark.parametrize("others", [20, 60])
def test_a_recall_reads_only_the_memories_near_its_hits(memory, vault, monkeypatch, others):
    for number in range(others):
        write(vault, f"Continuum/Knowledge/k{number}.md", f"fact{number} holds{number}")
    memory.remember("Staging Postgres listens on port 5432")
    memory.remember("Staging Postgres listens on port 6543")
    made = calls_to(monkeypatch, live_memories, "LiveMemory")
    assert memory.recall("postgres")[1].perhaps_replaced_by
    assert len({arguments[1] for arguments in made}) == 2


def test_a_mark_comes_and_goes_with_the_newer_memory(memory):
    memory.remember("Staging Postgres listens on port 5432")
    assert not memory.recall("5432")[0].perhaps_replaced_by
    new = memory.remember("Staging Postgres listens on port 6543")
    assert memory.recall("5432")[0].perhaps_replaced_by == new.id
    new.file.unlink()
    assert not memory.recall("5432")[0].perhaps_replaced_by


class TestEarlierWordings:
    SAID = "The nightly export runs from the blue cluster"

    @pytest.fixture(autouse=True)
    def revised(self, memory, vault):
        for key, text in {"export": self.SAID, "invoices": "Invoices are numbered by hand"}.items():
            memory.remember(text, key=key)
            memory.remember(f"Nobody knows about {key} today", key=key)
        write(vault, "Continuum/Journal/said.md", self.SAID)
        memory.recall("nightly")

    def test_only_a_version_that_may_be_repeated_is_read_again(self, memory, monkeypatch):
        read = calls_to(monkeypatch, earlier_wordings, "_signature_in")
        assert "since revised" in memory.recall("nightly")[0].stale_reason
        assert len(read) == 1

    def test_a_later_update_counts_at_once(self, memory, vault):
        memory.remember("Accountants approve each refund", key="invoices")
        write(vault, "Continuum/Journal/more.md", "Nobody knows about invoices today")
        assert "since revised" in memory.recall("nobody knows", type="entry")[0].stale_reason

    def test_the_cache_has_none_of_their_words(self, home):
        (cached,) = home.glob("cache/*/earlier-wordings")
        assert b"blue" not in cached.read_bytes()


def test_what_is_kept_of_the_memories_outlasts_a_new_conversation(memory, project, home, monkeypatch):
    memory.remember("Staging Postgres listens on 5432")
    memory.remember("Staging Postgres now listens on 6543")
    talk = Talk(project, home.parent, "claude", "s1")
    talk.turn("Hello")
    first = [(hit.id, hit.perhaps_replaced_by) for hit in memory.recall("staging postgres")]
    read = calls_to(monkeypatch, live_wordings.LiveWordings, "__init__")
    talk.turn("And the otter?")
    assert [(hit.id, hit.perhaps_replaced_by) for hit in memory.recall("staging postgres")] == first
    assert read == []


@pytest.mark.parametrize("path", ["long.md", "Continuum/Knowledge/long.md"])
def test_a_very_long_note_is_left_to_a_refresh_and_keeps_no_other_waiting(enabled, vault, endpoint, monkeypatch, path):
    monkeypatch.setattr(limits, "CHARACTERS_EMBEDDED_IN_PASSING", 1000)
    write(vault, path, "purple harbour\n" * 100)
    write(vault, "short.md", "red vessel")
    test_embeddings.ask_at_a_prompt(enabled)
    assert "short.md" in paths(enabled.recall("boat"))
    assert path in paths(enabled.recall("harbour"))
    assert endpoint.saw("purple") == 0
    enabled.embeddings.refresh()
    assert endpoint.saw("purple") > 0
