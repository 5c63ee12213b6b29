"""Where the kernel's events prove nothing, a process that stays running still answers from the disk as it is now."""

import os
from unittest import mock

import pytest

from tests.support import paths, write
from vaultkeeper import Continuum
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index import live_scan
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.system.inotify import Unwatchable
from vaultkeeper.vault import file_stamps


@pytest.fixture
def running(memory, project, vault, monkeypatch):
    monkeypatch.setattr(file_stamps, "_TICK_NS", -1)
    monkeypatch.setattr(live_scan, "Inotify", mock.Mock(side_effect=Unwatchable))
    write(vault, "a.md", "walrus")
    opened = Continuum.open(project, cache=WatchedCache(load_settings(os.environ)))
    for _ in range(2):
        assert paths(opened.recall("walrus")) == ["a.md"]
    return opened


def test_each_change_is_in_the_next_answer(running, vault):
    write(vault, "a.md", "a falcon")
    assert paths(running.recall("falcon")) == ["a.md"]
    write(vault, ".continuumignore", "a.md\n")
    assert paths(running.recall("falcon")) == []
    write(vault, ".continuumignore", "other.md\n")
    assert paths(running.recall("falcon")) == ["a.md"]


def test_a_state_that_only_another_process_saw_is_undone(running, memory, vault):
    write(vault, "b.md", "heron")
    assert paths(memory.recall("heron")) == ["b.md"]
    (vault / "b.md").unlink()
    assert running.status().notes == memory.status().notes


def test_a_read_of_the_desk_scans_only_the_environment_folder(running, vault, monkeypatch):
    monkeypatch.setattr(live_scan, "scan", None)
    write(vault, "Continuum/Tasks/By hand.md", "")
    assert [task.title for task in running.tasks.list()] == ["By hand"]
