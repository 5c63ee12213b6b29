import os
import shutil
from datetime import datetime

import pytest

from tests.support import continuum, data, write


@pytest.fixture
def history(memory, vault):
    folder = vault / "Continuum/Knowledge"
    write(folder, "Red.md", '---\ncreated: 2020-01-10\nstatus: superseded\nsuperseded_by: "[[Blue]]"\n---\nRed pump')
    write(folder, "Blue.md", "---\ncreated: 2020-06-10\n---\nBlue pump")
    write(folder, "Green.md", "---\ncreated: 2022-01-10\n---\nGreen pump")


def titles(*options):
    return sorted(hit["title"] for hit in data("recall", "pump", *options))


def test_a_note_holds_until_the_successor_that_it_names_was_written(history):
    assert titles("--as-of", "2020-03") == ["Red"]
    assert titles("--as-of", "2021") == ["Blue"]


def test_all_adds_what_was_retired_by_then_but_nothing_written_later(history):
    assert titles("--all", "--as-of", "2021") == ["Blue", "Red"]


def test_an_edit_is_undone_from_the_version_that_it_replaced(memory, history):
    memory.notes.replace("Blue", "Blue pump", "Blue pump, noisy")
    memory.notes.replace("Blue", "noisy", "rusty")
    assert [hit.snippet for hit in memory.recall("pump", as_of="2021")] == ["Blue pump"]


def test_an_edit_by_hand_cannot_be_undone_and_a_warning_says_so(memory, history, warnings):
    blue = memory.show("Blue")
    blue.file.write_text(f"{blue.file.read_text()}, noisy")
    memory.pin("Blue")
    assert [hit.snippet for hit in memory.recall("pump", as_of="2021")] == ["Blue pump, noisy"]
    assert warnings[-1].startswith(f"{blue.id} said something else then")


def saved(file, day):
    when = datetime.fromisoformat(day).timestamp()
    os.utime(file, (when, when))
    return file


@pytest.mark.parametrize("header", ["", "---\ncreated: 2020-01-10\n---\n"])
def test_any_note_is_searched_as_it_was(memory, vault, header):
    saved(write(vault, "Pump.md", f"{header}The pump is quiet"), "2020-01-10")
    memory.notes.replace("Pump", "quiet", "rusty")
    (hit,) = memory.recall("pump", as_of="2021")
    assert (hit.snippet, hit.date, hit.saved_later) == ("The pump is quiet", "2020-01-10", None)
    assert memory.recall("rusty", as_of="2021") == []


def test_a_task_has_the_status_that_it_had(memory, vault):
    file = write(vault, "Continuum/Tasks/Oil the pump.md", "---\ncreated: 2020-01-10\nstatus: open\n---\nOil it")
    saved(file, "2020-01-10")
    memory.tasks.complete("Oil the pump", summary="It took a walrus")
    assert [hit.status for hit in memory.recall("oil", as_of="2021")] == ["open"]
    assert memory.recall("walrus", as_of="2021") == []


def test_text_that_was_saved_later_by_hand_is_marked(memory, vault):
    saved(write(vault, "2020-01-10.md", "The pump is rusty"), "2022-05-01")
    saved(write(vault, "2020-01-09.md", "The pump is quiet"), "2020-01-09")
    marks = {hit.title: hit.saved_later for hit in memory.recall("pump", as_of="2021")}
    assert marks == {"2020-01-10": "2022-05-01", "2020-01-09": None}
    assert "Saved later: this is its text of 2022-05-01" in continuum("recall", "pump", "--as-of", "2021").stdout


def test_a_previous_version_that_was_saved_later_is_marked(memory, vault):
    saved(write(vault, "2020-01-10.md", "The pump is rusty"), "2022-05-01")
    memory.notes.replace("2020-01-10", "rusty", "gone")
    (hit,) = memory.recall("pump", as_of="2021")
    assert (hit.snippet, hit.saved_later) == ("The pump is rusty", "2022-05-01")


def test_a_memory_that_was_only_pinned_since_is_not_marked(memory, history, vault):
    saved(vault / "Continuum/Knowledge/Blue.md", "2020-06-10")
    memory.pin("Blue")
    assert [hit.saved_later for hit in memory.recall("blue", as_of="2021")] == [None]


@pytest.mark.parametrize(("day", "quoted"), [("2020-01-09", ["2020-01-09"]), ("2022-05-01", [])])
def test_a_link_quotes_only_text_from_then(memory, vault, day, quoted):
    saved(write(vault, "2020-01-10.md", "The pump is fed by [[2020-01-09]]"), "2020-01-10")
    saved(write(vault, "2020-01-09.md", "A well"), day)
    assert [lead.title for lead in memory.recall("pump", as_of="2021")[0].links] == quoted


@pytest.mark.parametrize("path", ["Pump.md", "Continuum/Knowledge/Pump.md"])
def test_a_note_with_no_date_is_still_found_after_an_edit_by_hand(memory, vault, home, path):
    file = saved(write(vault, path, "The pump is quiet"), "2020-01-10")
    assert [hit.saved_later for hit in memory.recall("pump", as_of="2021")] == [None]
    file.write_text("The pump is quiet\nAnother line")
    saved(file, "2022-05-01")
    assert [hit.saved_later for hit in memory.recall("pump", as_of="2021")] == ["2022-05-01"]
    shutil.rmtree(home / "cache")
    assert [hit["saved_later"] for hit in data("recall", "pump", "--as-of", "2021")] == ["2022-05-01"]
