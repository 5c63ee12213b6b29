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


@pytest.mark.parametrize("successor", ["new", "new with the same names", "another folder"])
def test_a_folder_stays_excluded_when_another_takes_its_name(notes, indexed, successor):
    write(notes, ".continuumignore", "Th/")
    (notes / "Th").rename(notes / "Therapy")
    if successor == "another folder":
        (notes / "Work").rename(notes / "Th")
    (notes / "Th").mkdir(exist_ok=True)
    if successor == "new with the same names":
        for path in ("Th/Day.md", "Th/Night.md", "Therapy/Day.md", "Therapy/Night.md"):
            write(notes, path, f"Other words in {path}.\n")
    write(notes, "New/Soup.md", "Tomatoes.\n")
    assert [path for path in indexed() if path != "Work/Plan.md"] == ["New/Soup.md"]


@pytest.mark.parametrize("text", [DAY, "Quite other words.\n"])
def test_a_file_stays_excluded_when_another_takes_its_name(notes, indexed, text):
    write(notes, ".continuumignore", "Th/Day.md")
    (notes / "Th/Day.md").rename(notes / "Work/Moved.md")
    (notes / "Work/Moved.md").write_text(text)
    write(notes, "Th/Day.md", "Begun again.\n")
    assert indexed() == ["Th/Night.md", "Work/Plan.md"]


def test_so_it_does_if_it_is_saved_anew_with_an_edit(notes, indexed):
    write(notes, ".continuumignore", "Th/Day.md")
    write(notes, "Work/Moved.md", DAY.replace("went", "ran"))
    write(notes, "saving", "Begun again.\n").replace(notes / "Th/Day.md")
    assert indexed() == ["Th/Night.md", "Work/Plan.md"]


def test_saving_it_anew_puts_no_doubt_on_other_notes(notes, indexed):
    write(notes, ".continuumignore", "Th/Day.md")
    write(notes, "saving", DAY + "It was long.\n").replace(notes / "Th/Day.md")
    write(notes, "Th/Noon.md", "Lunch.\n")
    write(notes, "Work/Plan.md", "Build two dams.\n").rename(notes / "Work/Final.md")
    assert indexed() == ["Th/Night.md", "Th/Noon.md", "Work/Final.md"]


@pytest.mark.parametrize(("old", "new"), [("Th/", "Therapy"), ("Late/Day.md", "Moved.md")])
def test_it_stays_excluded_though_the_cache_is_deleted_meanwhile(notes, indexed, old, new):
    write(notes, "Late/Day.md", "Seen by a later read.\n")
    before = indexed()
    write(notes, ".continuumignore", old)
    (notes / old).rename(notes / new)
    shutil.rmtree(load_settings(os.environ).cache)
    assert indexed() == [path for path in before if not path.startswith(old)]


def test_a_damaged_copy_of_what_was_seen_is_made_again(notes, indexed):
    settings = load_settings(os.environ)
    (copy,) = (settings.state / "seen").iterdir()
    copy.write_text("Not a database. " * 100)
    for name in ("One", "Two"):
        write(notes, f"{name}.md", name)
        indexed()
    write(notes, ".continuumignore", "Th/")
    (notes / "Th").rename(notes / "Therapy")
    shutil.rmtree(settings.cache)
    assert indexed() == ["One.md", "Two.md", "Work/Plan.md"]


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
