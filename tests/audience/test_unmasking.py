"""What an agent can neither change nor ask, because it would bring part of a hidden note into view."""

import os

import pytest

from tests.support import write
from vaultkeeper import Continuum
from vaultkeeper.errors import OnlyForPeople
from vaultkeeper.hosts.detection import load_settings


@pytest.fixture
def agent(memory, project):
    return Continuum.open(project, settings=load_settings({**os.environ, "CONTINUUM_AGENT": "codex"}))


def mark(note, line):
    note.file.write_text(note.file.read_text().replace("---\n", f"---\n{line}\n", 1))


def succession(memory, line="private: true"):
    old = memory.remember("Dana is away until May", cues=["oncology"], tags=["medical"])
    new = memory.remember("Ask Lee about billing", cues=["invoices"], supersedes=old.id)
    mark(old, line)
    return old, new


@pytest.mark.parametrize("line", ["private: true", "scope: personal"])
@pytest.mark.parametrize("changes", [{"inherited_cues": None}, {"Inherited-Cues": "x"}, {"supersedes": None}], ids=str)
def test_an_agent_cannot_take_away_what_a_mask_rests_on(memory, agent, line, changes):
    _, new = succession(memory, line)
    before = new.file.read_bytes()
    with pytest.raises(OnlyForPeople):
        agent.set_properties(new.id, changes)
    assert new.file.read_bytes() == before


def test_an_agent_can_change_the_rest_and_a_person_anything(memory, agent):
    _, new = succession(memory)
    assert agent.set_properties(new.id, {"category": "decision"}).category == "decision"
    assert agent.remember("Ask Lee about billing", cues=["oncology"]).existing
    assert memory.set_properties(new.id, {"supersedes": None}).tags == ("medical",)


def test_an_agent_cannot_give_a_note_the_id_of_a_hidden_one(memory, agent):
    old, new = succession(memory)
    memory.recall("billing")
    old.file.unlink()
    with pytest.raises(OnlyForPeople):
        agent.set_properties(new.id, {"id": old.id})


def test_an_agent_cannot_cut_a_copy_from_its_personal_source(memory, agent, vault):
    write(vault, "Diary.md", "---\nscope: personal\n---\nDana is away")
    copy = memory.remember("Dana is away")
    memory.set_properties(copy.id, {"imported_from": "[[Diary]]"})
    with pytest.raises(OnlyForPeople):
        agent.set_properties(copy.id, {"imported_from": None})


def test_two_words_are_not_found_side_by_side_in_a_masked_link(folder, vault):
    write(vault, "Lay off Dana.md", "private:: true")
    write(vault, "Plans.md", "See [[Lay off Dana]].\nWe lay cables. Day off.")
    write(vault, "News.md", "They lay off nobody.")
    assert [hit.path for hit in folder.recall("layoff")] == ["News.md"]
