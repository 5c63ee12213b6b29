"""What the index has seen stays excluded, if it is given a rule and another name between two reads."""

import os
import shutil

import pytest

from tests.support import write
from vaultkeeper.environments.places import plain_vault
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.reporting import Reporter
from vaultkeeper.vault import moved_places

DAY = "The otter went to therapy.\n"


@pytest.fixture
def notes(tmp_path):
    root = tmp_path / "Plain"
    write(root, "Th/Day.md", DAY)
    write(root, "Th/Night.md", "The otter slept badly.\n")
    write(root, "Work/Plan.md", "Build a dam.\n")
    return root


@pytest.fixture(params=[Cache, WatchedCache])
def indexed(request, notes):
    settings = load_settings(os.environ)
    vault, cache = plain_vault(settings, notes), request.param(settings)

    def read():
        return cache.ask([vault], lambda each: sorted(each[0].column("SELECT path FROM files")), Reporter())

    read()
    yield read
    if isinstance(cache, WatchedCache):
        cache.forget(vault)


@pytest.mark.parametrize(
    ("file", "rules"), [(".continuumignore", "Th/"), (".obsidian/app.json", '{"userIgnoreFilters": ["Th/"]}')]
)
def test_a_folder_stays_excluded_with_what_is_added_later(notes, indexed, file, rules):
    write(notes, file, rules)
    (notes / "Th").rename(notes / "Therapy")
    write(notes, "New/Soup.md", "Tomatoes.\n")
    assert indexed() == ["New/Soup.md", "Work/Plan.md"]
    write(notes, "Therapy/Later.md", "More.\n")
    assert indexed() == ["New/Soup.md", "Work/Plan.md"]


@pytest.mark.parametrize(("new", "text"), [("Work/Moved.md", DAY), ("Th/Moved.md", "Quite other words.\n")])
def test_a_file_stays_excluded(notes, indexed, new, text):
    write(notes, ".continuumignore", "Th/Day.md")
    (notes / "Th/Day.md").rename(notes / new)
    (notes / new).write_text(text)
    assert indexed() == ["Th/Night.md", "Work/Plan.md"]


def test_a_rule_for_a_path_that_went_earlier_hides_nothing(notes, indexed):
    (notes / "Th").rename(notes / "Therapy")
    before = indexed()
    write(notes, ".continuumignore", "Th/")
    assert indexed() == before


def test_a_file_that_is_moved_out_of_a_folder_that_is_still_there_is_shown(notes, indexed):
    write(notes, ".continuumignore", "Th/")
    (notes / "Th/Day.md").rename(notes / "Day.md")
    assert indexed() == ["Day.md", "Work/Plan.md"]


def test_deleting_it_puts_no_doubt_on_another_that_was_renamed(notes, indexed):
    write(notes, ".continuumignore", "Th/")
    shutil.rmtree(notes / "Th")
    (notes / "Work").rename(notes / "Job")
    assert indexed() == ["Job/Plan.md"]


def test_it_is_not_shown_where_the_record_cannot_be_saved(notes, indexed, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(moved_places, "save_places", refuse)
    write(notes, ".continuumignore", "Th/")
    (notes / "Th").rename(notes / "Therapy")
    assert indexed() == ["Work/Plan.md"]


def test_a_read_of_the_environment_folder_alone_does_not_lose_track(memory, vault):
    write(vault, "Day.md", DAY)
    memory.recall("otter")
    write(vault, ".continuumignore", "/Day.md")
    (vault / "Day.md").rename(vault / "Continuum/Moved.md")
    memory.remember("Staging listens on 6543")
    assert [hit.path for hit in memory.recall("otter")] == []
