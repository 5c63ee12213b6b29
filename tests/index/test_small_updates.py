"""An update after one changed note costs what that note does, and not what the vault holds."""

import os

import pytest
from whoosh import index

from tests.support import paths, write
from vaultkeeper.index import audiences, sidecar
from vaultkeeper.index.hidden_notes import hidden_notes
from vaultkeeper.store.context import Extent
from vaultkeeper.vault import file_stamps


@pytest.fixture(autouse=True)
def settled(monkeypatch):
    monkeypatch.setattr(file_stamps, "_TICK_NS", -1)


@pytest.fixture
def whoosh(folder, vault):
    """The Whoosh folder of a vault that is large enough for four changes to wait."""
    for number in range(200):
        write(vault, f"Pond/{number}.md", f"heron number{number}")
    return folder.status().vaults[0].index / sidecar.WHOOSH_FOLDER


def test_a_small_change_is_found_before_it_is_in_a_segment(folder, vault, whoosh):
    files = set(os.listdir(whoosh))
    write(vault, "Pond/7.md", "otter")
    assert paths(folder.recall("otter")) == ["Pond/7.md"]
    assert len(folder.recall("heron", limit=200)) == 199
    assert set(os.listdir(whoosh)) == files


def test_stock_whoosh_is_never_more_than_a_few_changes_behind(folder, vault, whoosh):
    for number in range(1, 13):
        write(vault, f"New {number}.md", "otter")
        assert len(folder.recall("otter", limit=20)) == number
        with index.open_dir(whoosh).searcher() as searcher:
            assert number - 4 <= len(list(searcher.documents(text="otter"))) <= number


def test_deletions_alone_reach_stock_whoosh(folder, vault, whoosh):
    for number in range(5):
        (vault / f"Pond/{number}.md").unlink()
        folder.status()
    assert index.open_dir(whoosh).doc_count() == 195


def test_a_link_to_nothing_is_sought_without_listing_the_folders_again(folder, vault, whoosh, monkeypatch):
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda place: listed.append(place) or scandir(place))
    write(vault, "New.md", "See [[Nowhere]]")
    folder.status()
    assert str(vault / "Pond") not in listed


def test_audiences_are_not_decided_anew_for_a_note_that_has_nothing_to_do_with_hidden_ones(
    folder, vault, whoosh, monkeypatch
):
    write(vault, "Diary.md", "---\nprivate: true\n---\nKept from agents")
    folder.status()
    folder.status()
    monkeypatch.setattr(audiences, "decide", None)
    write(vault, "Otter notes.md", "An otter, as in [[Diary]] and [[Nowhere]]")
    assert folder.show("Otter notes").body == "An otter, as in [[hidden note]] and [[Nowhere]]"


def test_a_duplicate_is_hidden_once_it_is_edited_to_read_like_a_hidden_note(folder, vault, whoosh):
    write(vault, "Diary.md", "---\nprivate: true\n---\nThe otter is ill")
    write(vault, "Diary copy.md", "An otter swims in the pond")
    folder.status()
    assert paths(folder.recall("otter")) == ["Diary copy.md"]
    write(vault, "Diary copy.md", "The otter is ill")
    assert folder.recall("otter") == []


def test_a_note_that_is_read_again_for_a_merge_has_its_new_links_masked(memory, vault):
    write(vault, ".continuumignore", "Diagnosis.md")
    write(vault, "Diagnosis.md", "Kept from agents")
    write(vault, "Links.md", "Nothing yet")
    memory.status()
    write(vault, "Links.md", "See [[Diagnosis]]")
    for number in range(9):
        write(vault, f"Continuum/Tasks/{number}.md", "Drain the pond")
    memory.tasks.list()  # scans the environment folder alone
    assert "Diagnosis" not in memory.show("Links").body


def test_a_note_is_known_as_hidden_once_a_rule_in_another_folder_excludes_it(folder, vault):
    file = write(vault, "Health/Diagnosis.md", "Kept from agents")
    folder.status()
    write(vault, ".continuumignore", "Health/")
    assert folder._context.read(lambda store: hidden_notes(store.snapshots[0], is_whole=True), Extent.VAULT) == {file}


def test_notes_that_were_indexed_late_are_not_taken_for_unindexed_ones(memory, vault):
    write(vault, "Garden/Pond.md", "The otter lives here")
    memory.tasks.list()  # scans the environment folder alone
    assert paths(memory.recall("otter")) == ["Garden/Pond.md"]
    recorded = memory._context.read(lambda store: store.snapshots[0].column("SELECT names FROM folders"), Extent.VAULT)
    assert "Pond.md" not in "".join(recorded)
