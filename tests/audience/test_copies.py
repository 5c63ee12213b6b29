"""What stays visible beside a hidden note, and how a copy comes back with its source."""

import json
import os

import pytest

from tests.support import RANDOM, continuum, git, write
from tests.sync.team import Team
from vaultkeeper import Continuum
from vaultkeeper.errors import InvalidInput, InvalidSettings, NotFound, OnlyForPeople

PRIVATE = "---\nprivate: true\n---\n"


def make_private(file):
    public = file.read_text()
    file.write_text(public.replace("---\n", "---\nprivate: true\n", 1))
    return public


@pytest.fixture
def agent(memory, project):
    return Continuum.open(project, agent="codex")


def test_a_successor_keeps_its_own_text_and_gets_back_the_link_and_the_key(memory):
    old = memory.remember("Dana is on leave", key="dana-leave")
    new = memory.remember("A colleague is away", supersedes=old.id)
    public = make_private(old.file)
    shown = memory.show(new.id)
    assert shown.body == "A colleague is away\n"
    assert shown.properties["supersedes"] == [f"[[{old.id}]]"]
    assert "key" not in shown.properties
    assert memory.recall("dana") == []
    assert memory.show(new.id, reveal=True).properties["key"] == "dana-leave"
    old.file.write_text(public)
    assert memory.show(new.id).properties["key"] == "dana-leave"


def test_a_link_is_masked_only_if_no_visible_note_has_that_name(folder, vault):
    write(vault, "Diary/Plan.md", PRIVATE)
    write(vault, "Work/Plan.md", "Ship it")
    write(vault, "Links.md", "[[Plan]] [[Diary/Plan|mine]] [[Nothing yet]]")
    assert folder.show("Links").body == "[[Plan]] [[hidden note]] [[Nothing yet]]"


def test_a_briefing_follows_a_linked_note_in_the_part_of_the_vault_that_it_does_not_scan(memory, vault):
    diary = write(vault, "Health/Therapy.md", "Tuesdays")
    write(vault, "Continuum/Knowledge/Hours.md", "No calls during [[Therapy]]")
    assert "Therapy" in memory.summary().text
    diary.write_text(PRIVATE)
    assert "Therapy" not in memory.summary().text
    diary.write_text("Tuesdays")
    assert "Therapy" in memory.summary().text
    write(vault, "Health/.continuumignore", "*")
    assert "Therapy" not in memory.summary().text


def test_a_numbered_note_is_hidden_with_its_namesake_only_if_it_says_the_same(folder, vault):
    write(vault, "Chapter.md", PRIVATE + "The heron stood in the pond all day")
    write(vault, "Chapter 1.md", "The heron stood in the pond all day")
    write(vault, "Chapter 2.md", "The heron flew to another county")
    assert [hit.path for hit in folder.recall("heron")] == ["Chapter 2.md"]


def test_a_conflict_copy_that_says_private_hides_its_original_too(folder, vault):
    write(vault, "Pay.md", "heron")
    write(vault, "Pay.sync-conflict-20300101-010101-AAAAAAA.md", PRIVATE + "heron")
    assert folder.recall("heron") == []


@pytest.mark.parametrize("backup", ["Backup/{}", ".stversions/{}", "Continuum/Knowledge/{} 1.md"])
def test_a_hidden_backup_or_duplicate_does_not_hide_the_note_itself(memory, vault, backup):
    entry = memory.memory.append("user", "The otter escaped")
    memory.memory.consolidate()
    write(vault, ".continuumignore", "Backup/")
    make_private(write(vault, backup.format(entry.file.stem).removesuffix(".md") + ".md", entry.file.read_text()))
    memory.reindex()
    assert len(memory.recall("otter")) == 2


def test_a_note_that_is_renamed_and_shown_again_brings_its_copies_back(memory):
    entry = memory.memory.append("user", "The otter escaped")
    memory.memory.consolidate()
    public = make_private(entry.file)
    assert memory.recall("otter") == []
    entry.file.unlink()
    write(entry.file.parent, "Otter.md", public)
    assert len(memory.recall("otter")) == 2


def test_an_entry_that_is_renamed_as_it_is_excluded_is_found_by_the_id_in_its_header(memory, vault):
    entry = memory.memory.append("user", "The otter escaped")
    memory.memory.consolidate()
    write(vault, ".continuumignore", "Mine.md")
    entry.file.rename(vault / "Mine.md")
    assert memory.recall("otter") == []


def test_a_copy_stays_hidden_when_the_environment_moves_and_its_excluded_source_stays_behind(project, vault):
    memory = Continuum.open(project)
    entry = memory.memory.append("user", "The otter escaped")
    memory.memory.consolidate()
    write(memory.env.resolve().environment.folder, ".continuumignore", entry.file.name)
    memory.init(vault=vault)
    assert memory.recall("otter") == []


def test_an_automatic_handoff_and_the_swept_items_are_as_hidden_as_the_checklist(memory, vault):
    folder = vault / "Continuum/Projects/billing"
    write(folder, "Checklist.md", PRIVATE + "- [ ] walrus\n")
    write(folder, "Done.md", "- [x] walrus\n")
    header = "---\nproject: billing\nautomatic: true\n---\n"
    write(vault, "Continuum/Handoffs/Latest work of codex.md", header + "## Notes\n- [ ] walrus\n")
    assert memory.recall("walrus") == []


def test_a_personal_entry_stays_out_of_the_digest(memory):
    mine = memory.memory.append("user", "I take sertraline")
    memory.set_properties(mine.id, {"scope": "personal"})
    shared = memory.memory.append("user", "The otter escaped")
    assert memory.memory.consolidate().sources == [shared.id]


def test_the_correction_of_a_personal_note_is_personal(memory, vault, home):
    write(vault, "Continuum/Knowledge/Medication.md", "---\nscope: personal\n---\nI take 20 mg\n")
    assert memory.remember("I take 50 mg", supersedes="Medication").file.is_relative_to(home / "personal")


@pytest.mark.parametrize("header", [PRIVATE, ""])
def test_a_hidden_note_is_neither_imported_nor_taken_for_a_transcript(memory, vault, header):
    file = write(vault, "Diary/Today.md", header + "Remember that the otter is ill\n")
    if not header:
        write(vault, ".continuumignore", "Diary/")
    with pytest.raises(InvalidInput):
        memory.imports.markdown(file)
    with pytest.raises(InvalidInput):
        memory.memory.extract(file)


def test_notes_that_differ_only_in_a_secret_are_not_merged(memory, vault):
    for name, value in (("A", RANDOM), ("B", RANDOM[::-1])):
        write(vault, f"Continuum/Knowledge/{name}.md", f"---\ntitle: Deploy\n---\nDeploy with API_TOKEN={value}")
    assert memory.memory.dedup() == []


def test_a_handoff_names_no_hidden_note_of_a_vault_in_the_repository(project):
    git(project, "init")
    write(project, "notes/Therapy.md", PRIVATE)
    write(project, "notes/Plan.md", "Ship it")
    memory = Continuum.open(project)
    memory.init(vault=project / "notes")
    assert memory.handoffs.create("Plan", "Ship").files == ["notes/Plan.md"]


def test_only_a_person_is_told_which_hidden_note_has_a_damaged_header(memory, agent, vault):
    write(vault, "Therapy.md", "# Notes\n" + PRIVATE)
    assert [(each.path, each.line) for each in memory.status().problems] == [("Therapy.md", 3)]
    assert [each.path for each in agent.status().problems] == ["a hidden note"]


def test_a_person_can_purge_a_hidden_note_and_an_agent_cannot(memory, agent, vault, home):
    note = memory.remember("Dana has cancer", key="dana-cancer")
    memory.pin(note.id)
    memory.remember("A colleague is away", supersedes=note.id)
    write(note.file.parent, f"{note.file.stem}.sync-conflict-20300101-010101-AAAAAAA.md", note.file.read_text())
    make_private(note.file)
    with pytest.raises(NotFound):
        agent.forget(note.id, purge=True)
    assert memory.forget(note.id, "Her cancer is her business", purge=True).remains == []
    files = [file for top in (vault, home) for file in top.rglob("*") if file.is_file()]
    assert [file for file in files if b"cancer" in (os.fsencode(file.name) + file.read_bytes()).lower()] == []


def test_a_private_note_that_was_deleted_is_restored_private_and_only_by_a_person(memory, agent):
    note = memory.remember("Dana has cancer")
    memory.pin(note.id)
    make_private(note.file)
    assert memory.recall("cancer") == []
    note.file.unlink()
    with pytest.raises(NotFound):
        agent.restore(note.id)
    memory.restore(note.id)
    assert "Dana has cancer" in note.file.read_text()
    assert memory.recall("cancer") == []


def test_an_agent_restores_only_what_continuum_deleted(memory, agent):
    by_command, by_hand = memory.tasks.create("One"), memory.tasks.create("Two")
    memory.tasks.delete(by_command.id)
    memory.tasks.assign(by_hand.id, "codex")
    by_hand.file.unlink()
    assert agent.restore(by_command.id).file.exists()
    with pytest.raises(NotFound):
        agent.restore(by_hand.id)


def test_restoring_an_older_version_keeps_a_note_personal(memory):
    note = memory.remember("I take sertraline")
    memory.set_properties(note.id, {"scope": "personal"})
    assert memory.restore(note.id).scope == "personal"


def test_a_secret_is_masked_wherever_it_is_read_and_only_a_person_can_reveal_it(memory, agent, vault):
    text = f"---\nurl: postgres://app:{RANDOM}@db.example.org/shop\n---\nDeploy with API_TOKEN={RANDOM}\n"
    write(vault, "Continuum/Knowledge/Deploy.md", text)
    write(vault, "Runbook.md", text)
    said = [agent.recall("deploy", explain=True), agent.show("Runbook"), agent.summary(), memory.show("Deploy")]
    assert RANDOM.lower() not in repr(said).lower()
    assert agent.recall(RANDOM) == []
    assert continuum("show", "Runbook", "--reveal").stdout.count(RANDOM) == 2
    with pytest.raises(OnlyForPeople):
        agent.show("Runbook", reveal=True)


def test_another_programs_settings_are_not_taken_for_obsidians(folder, vault):
    write(vault, ".expo/app.json", "{ not JSON")
    write(vault, "a.md", "pump")
    assert len(folder.recall("pump")) == 1


def test_a_damaged_record_of_hidden_notes_stops_the_search_instead_of_leaking(memory, vault, home):
    write(vault, "a.md", PRIVATE)
    memory.status()
    write(home, "state/hidden.json", "{")
    with pytest.raises(InvalidSettings, match=r"hidden\.json"):
        memory.recall("pump")


def test_a_link_is_masked_only_in_what_is_sent_and_follows_once_its_note_is_shared(tmp_path):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    ada.write("Knowledge/Pay.md", PRIVATE)
    ada.write("Knowledge/Plan.md", "See [[Pay]]\r\n\r\none\r\n")
    team.settle()
    assert bob.files()["Knowledge/Plan.md"] == b"See [[hidden note]]\r\n\r\none\r\n"
    bob.write("Knowledge/Plan.md", "See [[hidden note]]\r\n\r\ntwo\r\n")
    team.settle()
    assert ada.files()["Knowledge/Plan.md"] == b"See [[Pay]]\r\n\r\ntwo\r\n"
    assert ada.sync().sent == []
    assert b"Pay" not in team.history()
    ada.write("Knowledge/Pay.md", "Public after all")
    team.settle()
    assert bob.files() == ada.files()


@pytest.mark.parametrize("rules", [".continuumignore", ".gitignore", ".obsidian/app.json"])
def test_an_excluded_note_that_is_shared_is_reported_and_withdrawn_with_the_links_to_it(tmp_path, rules):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    old = ada.memory.remember("Layoffs are planned for March")
    ada.memory.remember("Nothing is planned", supersedes=old.id)
    team.settle()
    ada.write(rules, json.dumps({"userIgnoreFilters": ["/Layoffs/"]}) if rules.endswith("json") else "Layoffs*")
    assert [held.why for held in ada.sync().held] == ["private"]
    ada.sync(withdraw=True)
    team.settle()
    assert ada.sync().held == []
    assert [path for path, data in bob.files().items() if b"Layoffs" in data] == []
    assert len(bob.memory.recall("planned")) == 1


def test_what_arrives_under_an_exclusion_is_neither_reported_nor_withdrawn(tmp_path):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    ada.write(".continuumignore", "*otter*")
    bob.memory.memory.append("user", "The otter escaped")
    bob.memory.memory.consolidate()
    team.settle()
    shared = team.shared()
    assert ada.sync().held == []
    ada.sync(withdraw=True)
    assert team.shared() == shared


def test_sync_does_not_tell_an_agent_the_name_of_a_hidden_note(tmp_path):
    team = Team(tmp_path)
    ada, bob = team.add("ada"), team.add("bob")
    ada.write("Layoffs.md", "one\n\ntwo\n")
    team.settle()
    ada.write("Layoffs.md", PRIVATE + "one\n\ntwo\n")
    bob.write("Layoffs.md", "one\n\nthree\n")
    bob.sync()
    for command in ("sync status", "sync", "status", "doctor", "summary", "sync --withdraw"):
        done = ada.run("--json", *command.split())
        assert "Layoffs" not in done.stdout + done.stderr


def test_a_note_with_dataviews_private_field_is_not_reported_as_damaged(memory, vault):
    write(vault, "Salary.md", "Ask for a raise.\nprivate:: true\n")
    write(vault, "Bonus.md", "private:: true\nAsk for a raise.\n")
    assert memory.recall("raise") == []
    assert memory.status().problems == []
