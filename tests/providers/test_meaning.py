"""Ranking and reminders with the real small model."""

import json

import pytest

from tests.briefing.prompts import MEMORIES, RELATED, UNRELATED
from tests.support import continuum, write
from vaultkeeper.briefing.reminders import reminders
from vaultkeeper.vault.text import content_hash

pytestmark = pytest.mark.model
RELEASES = "Releases go out on Tuesdays and Thursdays only"


@pytest.fixture(autouse=True)
def model(memory):
    memory.embeddings.enable()


def test_one_stray_word_does_not_beat_a_close_meaning(memory):
    dog = memory.remember("The puppy barks all night")
    memory.remember("Keep the changelog in plain words")
    assert memory.recall("what noisy dog is keeping us awake?")[0].id == dog.id


def test_a_note_with_nothing_for_it_is_left_out(memory):
    memory.remember("Staging Postgres listens on 6543")
    assert memory.recall("recipe for apple crumble") == []


@pytest.mark.parametrize("embedded", [False, True])
def test_a_memory_stands_out_among_notes_that_share_a_word_with_the_question(memory, vault, embedded):
    for number in range(40):
        write(vault, f"Army {number}.md", f"In the year {1800 + number} the general chose to deploy his cavalry.")
    note = memory.remember(RELEASES, cues=["ship to production", "deploy days"])
    if embedded:
        memory.embeddings.refresh()
    assert memory.recall("on which weekdays can I deploy the app?")[0].id == note.id


def test_a_note_asked_for_by_name_comes_before_a_memory_on_its_topic(memory, vault):
    write(vault, "Release checklist.md", "Tag, build, upload, announce.")
    memory.remember(RELEASES)
    assert memory.recall("release checklist")[0].path == "Release checklist.md"


def test_most_related_prompts_and_under_one_in_twenty_others_bring_up_a_memory(memory):
    ids = [memory.remember(text).id for text in MEMORIES]
    assert sum(ids[number] in reminders(memory._context, prompt, ()) for prompt, number in RELATED.items()) >= 12
    assert sum(bool(reminders(memory._context, prompt, ())) for prompt in UNRELATED) < len(UNRELATED) / 20


def test_the_prompt_hook_brings_up_a_memory_by_its_cues_and_does_not_show_them(memory, project):
    memory.remember(RELEASES, cues=["deploy schedule", "ship to production"])
    payload = {"session_id": "one", "cwd": str(project), "prompt": "Is it OK to deploy this to production today?"}
    said = continuum("hook", "prompt", input=json.dumps(payload)).stdout
    assert RELEASES in said
    assert "schedule" not in said


def test_the_vectors_of_a_note_forget_what_it_had_from_one_that_is_hidden_later(memory, vault):
    old = memory.remember("Dana is away until May", cues=["chemotherapy", "oncology"])
    memory.remember("Ask Lee about billing", supersedes=old.id)
    diary = write(vault, "Divorce and custody.md", "Thursday")
    write(vault, "Hub.md", "See [[Divorce and custody]]")
    assert memory.recall("cancer treatment")[0].title == "Ask Lee about billing"
    old.file.write_text(old.file.read_text().replace("---\n", "---\nprivate: true\n", 1))
    diary.write_text("---\nprivate: true\n---\n")
    assert all(hit.weak for hit in memory.recall("cancer treatment"))
    assert all(hit.weak for hit in memory.recall("divorce custody"))


def test_a_purge_erases_the_vector_of_the_cues_that_a_successor_had(memory, home):
    old = memory.remember("Dana is away until May", cues=["chemotherapy", "oncology"])
    memory.remember("Ask Lee about billing", supersedes=old.id)
    memory.recall("billing")
    [store] = home.glob("cache/vectors/*.sqlite")
    text_hash = content_hash(b"chemotherapy, oncology")[:24].encode()
    assert text_hash in store.read_bytes()
    memory.forget(old.id, purge=True)
    assert text_hash not in store.read_bytes()


def test_beside_a_sure_hit_far_memories_are_left_out(memory, vault):
    for text in MEMORIES:
        memory.remember(text)
    write(vault, "Quokka.md", "A small marsupial")
    assert [hit.title for hit in memory.recall("quokka")] == ["Quokka"]
