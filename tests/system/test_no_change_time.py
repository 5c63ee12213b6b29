"""On a disk with no time of change, as FAT is, an edit that puts back size and time is still seen."""

import os
import sys

import pytest

from tests.support import paths, write
from vaultkeeper.system import survey
from vaultkeeper.vault import file_stamps, pdfs, scan

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in wraps POSIX statuses")
LONG_AGO = 1_600_000_000


@pytest.fixture(autouse=True, params=["zero", "the time of writing"])
def fat(request, monkeypatch):
    """Statuses as Windows gives them for FAT, and as the other systems do."""

    def on_fat(status_of):
        def wrapped(*arguments, **options):
            fields, named = status_of(*arguments, **options).__reduce__()[1]
            changed = 0 if request.param == "zero" else LONG_AGO * 10**9
            return os.stat_result(fields, {**named, "st_mtime_ns": LONG_AGO * 10**9, "st_ctime_ns": changed})

        return wrapped

    for module in (scan, file_stamps, pdfs, survey):
        monkeypatch.setattr(module, "status_of", on_fat(os.stat))
    monkeypatch.setattr(scan, "statuses_in", lambda _: on_fat(os.DirEntry.stat))
    monkeypatch.setattr(survey, "_CAN_OPEN_FOLDERS", False)


def test_new_words_are_found(folder, vault):
    write(vault, "a.md", "walrus")
    assert paths(folder.recall("walrus")) == ["a.md"]
    write(vault, "a.md", "falcon")
    assert paths(folder.recall("falcon")) == ["a.md"]


def test_an_unchanged_note_has_the_stamp_that_it_was_read_with(own):
    file = write(own.root, "a.md", "walrus")
    assert scan.scan(own).stamps == {"a.md": scan.read_file(file).stamp}


def test_a_link_is_masked_once_the_exclusions_name_its_note(folder, vault):
    write(vault, "Index.md", "walrus [[Diary]]")
    write(vault, "Diary.md", "falcon")
    write(vault, ".continuumignore", "Other.md")
    assert "Diary" in folder.recall("walrus")[0].snippet
    write(vault, ".continuumignore", "Diary.md")
    assert "Diary" not in folder.recall("walrus")[0].snippet


def test_a_link_is_masked_once_its_note_appears_in_an_excluded_folder(folder, vault):
    write(vault, "Index.md", "walrus [[Therapy]]")
    write(vault, "Diary/Monday.md", "falcon")
    write(vault, ".continuumignore", "Diary/")
    assert "Therapy" in folder.recall("walrus")[0].snippet
    write(vault, "Diary/Therapy.md", "heron")
    assert "Therapy" not in folder.recall("walrus")[0].snippet


def test_a_pdf_is_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(pdfs, "_ask_child", lambda _: b"text\n" + file.read_bytes())
    kept = str(tmp_path / "cache/vault/pdf/kept")
    file = write(tmp_path, "a.pdf", "walrus")
    assert pdfs.read_pdf(str(file), kept).data == b"walrus"
    file.write_text("falcon")
    assert pdfs.read_pdf(str(file), kept).data == b"falcon"


def test_the_hooks_survey_sees_a_changed_claim(tmp_path):
    file = write(tmp_path, "Claims/a.md", "paths: [app/one]")
    before = survey.Survey()
    before.take_folder(str(file.parent))
    file.write_text("paths: [app/two]")
    after = survey.Survey(before.as_json())
    after.take_folder(str(file.parent))
    assert after.changed() == {str(file)}
