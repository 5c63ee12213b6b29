from datetime import datetime

import pytest

from vaultkeeper.errors import InvalidInput
from vaultkeeper.vault.dates import parse_bound
from vaultkeeper.vault.parsing import parse_note


def note(vault, path, text=""):
    return parse_note(vault, path, text.encode()).note


def test_a_file_dropped_into_a_record_folder_is_a_record_with_the_same_id_on_every_clone(own, tmp_path):
    here = note(own, "Tasks/Fix the pump.md")
    there = note(own._replace(root=tmp_path, own="Continuum/"), "Continuum/Tasks/Fix the pump.md")
    assert (here.type, here.title, here.id[:2]) == ("task", "Fix the pump", "T-")
    assert there.id == here.id


@pytest.mark.parametrize("path", ["Continuum/Templates/Task.md", "Tasks/Mine.md"])
def test_templates_and_the_users_own_notes_are_never_records(own, path):
    assert note(own._replace(own="Continuum/"), path, "---\ntype: task\n---\n").type == "note"


def test_the_headers_id_wins_and_the_title_is_the_name_without_an_id(own):
    found = note(own, "Knowledge/Pond log (K-aaaaaaaa).md", "---\nID: k-BBBBBBBB\n---\n")
    assert (found.id, found.title) == ("K-bbbbbbbb", "Pond log")


def test_keys_and_values_are_read_in_any_case_and_usual_spelling(own):
    found = note(own, "x.md", '\ufeff---\r\nType: Task\r\nSTATUS: Done\r\nProject: "[[billing]]"\r\n---\r\n')
    assert (found.type, found.status, found.project, found.scope) == ("task", "completed", "billing", "project")


@pytest.mark.parametrize(
    "typed",
    ["2026-03-09", "2026/3/9", "9 March 2026", "March 9th, 2026", "09.03.2026", '"[[2026-03-09]]"', "9. März 2026"],
)
def test_a_date_is_read_however_it_is_spelt(own, typed):
    assert note(own, "x.md", f"---\ncreated: {typed}\n---\n").created == "2026-03-09T00:00:00"


def test_a_daily_note_is_dated_by_its_name(own):
    assert note(own, "Daily/2026-03-09.md").created == "2026-03-09T00:00:00"


def test_an_ambiguous_date_is_reported_and_not_guessed(own):
    parsed = parse_note(own, "x.md", b"---\na: 1\ndate: 03/04/2026\n---\n")
    assert parsed.note.created is None
    assert parsed.problem.line == 3
    with pytest.raises(InvalidInput, match="either way round"):
        parse_bound("03/04/2026")
    assert parse_bound("25/04/2026") == parse_bound("04/25/2026") == datetime(2026, 4, 25)
