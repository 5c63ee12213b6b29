"""A hidden file that appears after the notes that name it hides the same as one that was there first."""

import pytest

from tests.support import write
from vaultkeeper.vault import file_stamps

HIDDEN_PLACES = ["Diary/", "Diary/2026/March/", ".journal/", "Work/.drafts/", "Work/Own/"]


@pytest.fixture(autouse=True, params=["young", "settled"])
def age_of_files(request, monkeypatch):
    if request.param == "settled":
        monkeypatch.setattr(file_stamps, "_TICK_NS", -1)


@pytest.fixture(autouse=True)
def exclusions(vault):
    write(vault, ".continuumignore", "Diary/")
    write(vault, "Diary/Old.md", "Nothing")
    write(vault, "Work/.continuumignore", "Own/")


@pytest.mark.parametrize("place", HIDDEN_PLACES)
@pytest.mark.parametrize("name", ["Therapy.md", "Therapy.png"])
def test_a_link_is_masked_once_the_file_appears(folder, vault, place, name):
    write(vault, "Links.md", f"See [[{name}]]")
    assert "Therapy" in folder.show("Links").body
    write(vault, place + name, "Tuesdays")
    assert folder.show("Links").body == "See [[hidden note]]"
    assert folder.recall("therapy") == []


@pytest.mark.parametrize("place", HIDDEN_PLACES)
def test_a_briefing_masks_it_too(memory, vault, place):
    write(vault, "Continuum/Knowledge/Hours.md", "No calls during [[Therapy]]")
    assert "Therapy" in memory.summary().text
    write(vault, f"{place}Therapy.md", "Tuesdays")
    assert "Therapy" not in memory.summary().text


def test_an_attachment_is_masked_once_an_ignore_file_beside_it_says_so(folder, vault):
    write(vault, "Links.md", "See ![[scan.png]]")
    write(vault, "Work/scan.png", "a picture")
    assert "scan" in folder.show("Links").body
    write(vault, "Work/.continuumignore", "*.png")
    assert "scan" not in folder.show("Links").body
    write(vault, "Work/.continuumignore", "")
    assert "scan" in folder.show("Links").body


def test_a_duplicate_is_hidden_once_the_excluded_note_says_the_same(folder, vault):
    write(vault, "Therapy 2.md", "On Tuesdays at the clinic")
    assert folder.recall("clinic")
    write(vault, "Diary/Therapy.md", "Quite another matter")
    assert folder.recall("clinic")
    write(vault, "Diary/Therapy.md", "On Tuesdays at the clinic")
    assert folder.recall("clinic") == []


def test_an_alias_given_later_to_an_excluded_note_is_masked(folder, vault):
    write(vault, "Diary/Therapy.md", "Tuesdays")
    write(vault, "Links.md", "[[Therapy]] and [[Counselling]]")
    assert "Counselling" in folder.show("Links").body
    write(vault, "Diary/Therapy.md", "---\naliases: [Counselling]\n---\nTuesdays")
    assert "Counselling" not in folder.show("Links").body


def test_an_attachment_that_is_no_longer_excluded_shows_again_in_a_rebuilt_index(folder, vault):
    write(vault, "Links.md", "See ![[scan.png]]")
    write(vault, "Work/Own/scan.png", "a picture")
    assert "scan" not in folder.show("Links").body
    write(vault, "Work/.continuumignore", "")
    folder.reindex()
    assert "scan" in folder.show("Links").body


@pytest.mark.parametrize("rules", ["out/shelf/.continuumignore", "out/.continuumignore"])
def test_a_link_to_an_excluded_note_behind_a_symbolic_link_is_masked(memory, vault, tmp_path, rules):
    write(tmp_path, rules, "Divorce.md")
    write(tmp_path, "out/shelf/Other.md", "Nothing")
    (vault / "Shelf").symlink_to(tmp_path / "out/shelf")
    (tmp_path / "out/shelf/Round").symlink_to(tmp_path / "out/shelf")
    write(vault, "Continuum/Hub.md", "heron [[Divorce]]")
    assert memory.recall("heron")[0].snippet == "heron [[Divorce]]"
    write(tmp_path, "out/shelf/Divorce.md", "In May")
    assert memory.recall("heron")[0].snippet == "heron [[hidden note]]"
    write(tmp_path, rules, "")
    assert memory.recall("heron")[0].snippet == "heron [[Divorce]]"


def test_a_link_is_masked_once_the_drive_with_the_excluded_note_is_there(memory, vault, tmp_path):
    (vault / "Drive").symlink_to(tmp_path / "drive")
    write(vault, "Continuum/Hub.md", "heron [[Divorce]]")
    assert memory.recall("heron")[0].snippet == "heron [[Divorce]]"
    write(tmp_path, "drive/.continuumignore", "Divorce.md")
    write(tmp_path, "drive/Divorce.md", "In May")
    assert memory.recall("heron")[0].snippet == "heron [[hidden note]]"


def test_a_note_whose_folder_is_replaced_by_a_file_has_gone_and_is_not_hidden(memory, vault):
    note = write(vault, "Plans/Kiln.md", "Fire it slowly")
    memory.recall("kiln")
    write(vault, "Continuum/Knowledge/Hours.md", "See [[Kiln]]")
    assert memory.show("Hours").body == "See [[Kiln]]"
    note.unlink()
    note.parent.rmdir()
    write(vault, "Plans", "Now a file")
    assert memory.show("Hours").body == "See [[Kiln]]"


def test_an_excluded_note_whose_folder_is_replaced_by_a_file_stays_hidden(memory, vault):
    note = write(vault, "Diary/March/Therapy.md", "Tuesdays")
    write(vault, "Continuum/Knowledge/Hours.md", "See [[Therapy]]")
    assert memory.show("Hours").body == "See [[hidden note]]"
    note.unlink()
    note.parent.rmdir()
    write(vault, "Diary/March", "Now a file")
    assert memory.show("Hours").body == "See [[hidden note]]"
