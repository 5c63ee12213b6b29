"""A personal note's links lead into the environment's vault, and follow what is hidden there."""

import shutil

import pytest

from tests.support import write

PRIVATE = "---\nprivate: true\n---\n"
WAYS = {
    "private": lambda vault: write(vault, "Health/Therapy.md", PRIVATE),
    "excluded": lambda vault: write(vault, ".continuumignore", "Health/\n"),
    "moved to a dot-folder": lambda vault: (vault / "Health").rename(vault / ".health"),
}


@pytest.fixture
def mine(memory, vault):
    write(vault, "Health/Therapy.md", "Tuesdays")
    write(vault, "Garden.md", "Leeks")
    note = memory.remember("No calls during [[Therapy]] or [[Garden]] or [[Nothing yet]]", scope="personal")
    assert "[[Therapy]]" in memory.summary().text
    return note


@pytest.mark.parametrize("way", WAYS)
def test_a_personal_notes_link_to_a_hidden_note_is_masked(memory, vault, mine, way):
    WAYS[way](vault)
    assert "Therapy" not in memory.summary().text
    assert memory.show(mine.id).body == "No calls during [[hidden note]] or [[Garden]] or [[Nothing yet]]\n"
    assert "Therapy" not in repr(memory.links(mine.id))
    assert memory.recall("therapy") == []


def test_the_link_comes_back_with_its_note(memory, vault, mine):
    WAYS["private"](vault)
    memory.summary()
    write(vault, "Health/Therapy.md", "Tuesdays again")
    assert "[[Therapy]]" in memory.summary().text


def test_the_link_stays_masked_once_its_note_and_the_cache_are_deleted(memory, vault, home, mine):
    WAYS["excluded"](vault)
    memory.summary()
    shutil.rmtree(vault / "Health")
    shutil.rmtree(home / "cache")
    assert "Therapy" not in memory.summary().text


def test_the_link_is_not_masked_while_a_visible_note_has_that_name(memory, vault, mine):
    write(vault, "Diary/Therapy.md", PRIVATE + "Mondays")
    assert "[[Therapy]]" in memory.show(mine.id).body


def test_a_personal_import_is_as_hidden_as_its_file(memory, vault, home):
    source = write(vault, "Health/Therapy.md", "---\nname: Tuesdays\ntype: feedback\n---\nI see Dana on Tuesdays")
    memory.imports.markdown(source)
    assert len(list(home.glob("personal/Knowledge/*.md"))) == 1
    assert "Dana" in memory.summary().text
    WAYS["private"](vault)
    assert "Dana" not in memory.summary().text


@pytest.mark.parametrize("hidden", ["Home", "Work"])
def test_a_checklist_is_as_hidden_as_each_note_that_its_items_were_imported_from(memory, vault, hidden):
    for folder in ("Home", "Work"):
        memory.imports.markdown(write(vault, f"{folder}/NOW.md", f"- [ ] Ring Dana at {folder}\n- [ ] Pack"))
    assert f"Dana at {hidden}" in memory.summary().text
    write(vault, f"{hidden}/NOW.md", PRIVATE)
    assert f"Dana at {hidden}" not in memory.summary().text
    write(vault, f"{hidden}/NOW.md", "Nothing for now.\n")
    assert f"Dana at {hidden}" in memory.summary().text


def test_a_checklist_stays_when_the_note_that_its_items_came_from_is_deleted(memory, vault):
    source = write(vault, "Work/NOW.md", "- [ ] Ring Dana")
    memory.imports.markdown(source)
    source.unlink()
    assert "Ring Dana" in memory.summary().text


def test_items_are_imported_into_a_checklist_that_is_personal_by_its_property(memory, vault):
    write(vault, "Continuum/Projects/billing/Checklist.md", "---\nscope: personal\n---\n- [ ] Pack\n")
    memory.imports.markdown(write(vault, "Work/NOW.md", "- [ ] Ring Dana"))
    assert "Ring Dana" in memory.summary().text
    write(vault, "Work/NOW.md", PRIVATE)
    assert "Ring Dana" not in memory.summary().text


def test_status_gives_the_line_of_a_personal_mark_outside_the_header(memory, vault):
    write(vault, "Token.md", "# The token\n\n- Owner: ada\n- Scope: personal\n")
    assert [problem.place for problem in memory.status().problems] == ["Token.md:4"]
