"""Correcting one fact in a note that holds several."""

import pytest

from tests.support import continuum, write
from vaultkeeper import Continuum

NEW = "Staging listens on 7000"
LAYOUTS = [
    (
        "# Staging\n- Backups run at 2am\n- Staging listens on 5432\n- Dana has the keys\n",
        "# Staging\n- Backups run at 2am\n- Dana has the keys\n",
    ),
    ("Staging listens on 5432\n\nBackups run at 2am\n", "Backups run at 2am\n"),
    ("Backups run at 2am. Staging listens on 5432. Dana has the keys.\n", "Backups run at 2am. Dana has the keys.\n"),
    ("Backups run at 2am\nStaging listens on 5432\n%% ask Lee %%\n", "Backups run at 2am\n%% ask Lee %%\n"),
    ("Staging listens on 5432\nBackups run with\n```\nmake backup\n```\n", "Backups run with\n```\nmake backup\n```\n"),
]


def typed(vault, body, header=""):
    return write(vault, "Continuum/Knowledge/Servers.md", header + body)


@pytest.mark.parametrize(("body", "rest"), LAYOUTS)
def test_superseding_takes_out_one_fact_and_leaves_the_note_live(memory, vault, body, rest):
    file = typed(vault, body)
    memory.remember(NEW, supersedes="Servers")
    assert file.read_text().endswith(rest)
    assert [hit.title for hit in memory.recall("backups")] == ["Servers"]
    assert memory.recall("5432") == []


@pytest.mark.parametrize("body", [body for body, _ in LAYOUTS])
def test_a_key_replaces_one_fact_in_its_place(memory, vault, body):
    file = typed(vault, body, "---\nkey: staging\n---\n")
    text = NEW + "." * ("5432." in body)
    memory.remember(text, key="staging")
    assert file.read_text().endswith(body.replace("5432", "7000"))
    assert memory.remember(text, key="staging").existing


def test_it_says_which_fact_was_replaced(memory, vault, warnings):
    typed(vault, LAYOUTS[0][0])
    new = memory.remember(NEW, supersedes="Servers")
    assert (new.superseded, new.corrected) == ([], [memory.show("Servers").id])
    assert 'replaces only "Staging listens on 5432"' in warnings[-1]


def test_the_same_call_again_takes_out_no_second_fact(memory, vault):
    typed(vault, "Staging listens on 5432\nStaging has no password\n")
    memory.remember(NEW, supersedes="Servers")
    assert memory.remember(NEW, supersedes="Servers").existing
    assert [hit.title for hit in memory.recall("password")] == ["Servers"]


def test_a_line_that_a_person_adds_to_an_agents_note_outlasts_its_updates(memory, project):
    agent = Continuum.open(project, agent="codex")
    note = agent.remember("Staging listens on 5432", key="port")
    note.file.write_text(note.file.read_text() + "Dana has the keys\n")
    agent.remember("The port is 7000", key="port")
    assert note.file.read_text().endswith("The port is 7000\nDana has the keys\n")


def test_a_key_whose_fact_was_superseded_does_not_update_what_is_left(memory):
    note = memory.remember("Staging listens on 5432", key="port")
    note.file.write_text(note.file.read_text() + "Dana has the keys\n")
    memory.remember(NEW, supersedes=note.id)
    memory.remember("Staging listens on 8000", key="port")
    assert note.file.read_text().endswith("---\nDana has the keys\n")


def test_where_it_is_not_clear_which_fact_is_meant_nothing_is_written(memory, vault):
    file = typed(vault, LAYOUTS[0][0])
    assert "--force" in continuum("remember", "The port is 7000", "--supersedes", "Servers", status=2).stderr
    assert file.read_text() == LAYOUTS[0][0]
    assert len(memory.list(type="knowledge")) == 1


def test_force_replaces_them_all_and_names_what_went(memory, vault, warnings):
    typed(vault, LAYOUTS[0][0])
    assert memory.remember("The port is 7000", supersedes="Servers", force=True).superseded
    assert "Dana has the keys" in warnings[-1]


def test_a_fact_and_its_reason_are_replaced_together(memory):
    old = memory.remember("Staging listens on 5432. That is the default.")
    assert memory.remember(NEW, supersedes=old.id).superseded == [old.id]


def test_settling_a_pair_keeps_the_other_facts_too(memory, vault):
    file = typed(vault, LAYOUTS[0][0])
    memory.memory.supersede("Servers", by=memory.remember(NEW).id)
    assert file.read_text().endswith(LAYOUTS[0][1])


@pytest.mark.parametrize("said", ["Staging listens on 5432.", "Staging listens on 5432. Connect with `psql -p 5432`."])
@pytest.mark.parametrize("by_key", [True, False])
def test_a_sentence_that_a_person_adds_to_an_agents_line_outlasts_a_correction(memory, project, said, by_key):
    agent = Continuum.open(project, agent="codex")
    note = agent.remember(said, key="port")
    note.file.write_text(note.file.read_text().rstrip() + " Staging backups run at 2am.\n")
    if by_key:
        agent.remember(f"{NEW}.", key="port")
    else:
        agent.remember(NEW, supersedes=note.id)
    assert memory.recall("5432") == []
    assert [hit.id for hit in memory.recall("backups")] == [note.id]


def test_the_sentences_that_an_agent_wrote_on_one_line_are_one_fact(memory, project):
    agent = Continuum.open(project, agent="codex")
    old = agent.remember("Staging listens on 5432. Connect with psql. Ask for [[Access]] first.")
    assert agent.remember(NEW, supersedes=old.id).superseded == [old.id]


def test_a_text_with_no_full_stop_does_not_run_into_the_next_fact(memory, vault):
    file = typed(vault, "API port is 8080. Logs go to Loki.\n", "---\nkey: api\n---\n")
    memory.remember("API port is 9090", key="api")
    memory.remember("API port is 9191", key="api")
    assert file.read_text().endswith("\nAPI port is 9191. Logs go to Loki.\n")


def test_an_update_in_other_words_replaces_what_was_remembered_wherever_that_stands(memory):
    note = memory.remember("The cache TTL is 60 seconds.", key="ttl")
    note.file.write_text(note.file.read_text().replace("The cache", "Never flush on prod. The cache"))
    memory.remember("Entries expire after two minutes.", key="ttl")
    assert note.file.read_text().endswith("\nNever flush on prod. Entries expire after two minutes.\n")


@pytest.mark.parametrize(
    "second", ["Its user is app.", "Staging has the user app.", "But never on Fridays.", "It is slow; ask Dana."]
)
def test_every_sentence_that_goes_with_a_corrected_one_is_quoted_back(memory, second):
    by_key = ("--key", "st", "--agent", "codex")
    continuum("remember", f"Staging listens on 5432. {second} Backups run at 3am.", *by_key)
    said = continuum("remember", "Staging listens on 6543.", *by_key).stderr
    assert [clause for clause in second.split("; ") if clause not in said] == []
    assert "Backups run at 3am." in said
    assert "5432" not in said


def test_a_sentence_that_is_said_again_is_not_quoted_back(memory, warnings):
    memory.remember("Staging listens on 5432. Its user is app.", key="st")
    memory.remember("Staging listens on 6543. Its user is app.", key="st")
    assert warnings == []
