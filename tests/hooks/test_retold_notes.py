"""An agent's answers follow the notes that it had been shown, whatever words it put them in."""

import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from tests.disks.test_placeholders import leave_stub
from tests.hooks.test_capturing import Talk, make_private
from tests.support import continuum, write
from vaultkeeper.importers import conversation_notes, expiry
from vaultkeeper.index import shown_notes
from vaultkeeper.memory.run_showings import note_prompt
from vaultkeeper.orchestration.runs import records

FACT = "Dana is on leave for surgery until June"
RETOLD = "A colleague is away at the hospital."


@pytest.fixture
def talk(memory, project, home):
    return lambda session="s1", host="claude": Talk(project, home.parent, host, session)


def look_up(talk, result, reply=RETOLD):
    """Take a turn in which only the transcript has what a tool gave."""
    talk.hook("prompt", prompt="Who feeds the otter?")
    talk.log("user", "Who feeds the otter?")
    talk.log("user", [{"type": "tool_result", "content": result}], toolUseResult={})
    talk.log("assistant", reply)
    talk.hook("stop", last_assistant_message=reply)


def told(memory):
    hits = [*memory.recall("hospital"), *memory.recall("otter")]
    return str([hits, [memory.show(hit.id).body for hit in hits], memory.summary().text])


def holders(home):
    return [file for file in home.rglob("*") if file.is_file() and b"hospital" in file.read_bytes()]


@pytest.mark.parametrize("how", ["private", "excluded"])
def test_the_answers_after_a_briefing_are_hidden_with_its_memory_and_the_prompts_stay(memory, talk, how):
    note = memory.remember(FACT)
    text = note.file.read_text()
    talk().hook("session-start")
    talk().turn("Who feeds the otter?", RETOLD)
    talk().end_after_an_edit()
    assert "hospital" in memory.summary().text
    rules = write(note.file.parent, ".continuumignore", "*.md" if how == "excluded" else "")
    if how == "private":
        make_private(note.file)
    assert "hospital" not in memory.summary().text
    assert "hospital" not in told(memory)
    assert "Who feeds the otter?" in told(memory)
    rules.unlink()
    note.file.write_text(text)
    assert len(memory.recall("hospital")) == 1


@pytest.mark.parametrize(
    ("shown", "way"),
    [
        ("Team/Dana Smith.md:1", "private"),
        ("Team/Dana Smith.md:1", "moved"),
        ('{"path": "Team/Dana Smith.md"}', "renamed"),
        ("cat '%s'", "deleted"),
    ],
)
def test_an_answer_follows_a_users_note_that_a_tool_named(memory, talk, vault, shown, way):
    note = write(vault, "Team/Dana Smith.md", f"{FACT}\n")
    write(vault, ".continuumignore", "Diary/")
    talk().turn("Hello", "The heron is here.")
    look_up(talk(), shown.replace("%s", str(note)))
    if way == "moved":
        (vault / "Diary").mkdir()
        note.rename(vault / "Diary/Other name.md")
    else:
        note = note.rename(vault / "Away.md") if way == "renamed" else note
        note.write_text(f"{FACT}\nprivate:: true\n")
    if way == "deleted":
        memory.recall("otter")
        note.unlink()
    assert "hospital" not in told(memory)
    assert len(memory.recall("heron")) == 1


def test_an_answer_follows_an_excluded_canvas_and_an_evicted_note(memory, talk, vault):
    write(vault, "Team.canvas", "{}")
    note = write(vault, "Dana.md", FACT)
    look_up(talk(), "Team.canvas:1\nDana.md:1")
    download = leave_stub(note)
    assert memory.recall("hospital") == []
    download()
    assert len(memory.recall("hospital")) == 1
    write(vault, ".continuumignore", "*.canvas")
    assert memory.recall("hospital") == []


def test_a_hidden_namesake_of_the_note_hides_nothing(memory, talk, vault):
    write(vault, "Team/Plan.md", FACT)
    write(vault, "Home/Plan.md", "private:: true")
    look_up(talk(), "Team/Plan.md:1")
    assert len(memory.recall("hospital")) == 1


def test_a_pinned_note_and_the_checklist_count_as_shown(memory, talk, vault):
    pinned = write(vault, "Pin.md", f"---\npinned: true\n---\n{FACT}")
    checklist = write(vault, "Continuum/Projects/billing/Checklist.md", "- [ ] Visit Dana\n")
    talk().hook("session-start")
    talk().turn("Who feeds the otter?", RETOLD)
    checklist.write_text("private:: true\n")
    assert memory.recall("hospital") == []
    checklist.write_text("- [ ] Visit Dana\n")
    assert len(memory.recall("hospital")) == 1
    make_private(pinned.rename(vault / "Away.md"))
    assert memory.recall("hospital") == []


def test_a_host_without_a_transcript_is_followed_by_its_hooks(memory, talk):
    gemini = talk(host="gemini")
    gemini.hook("prompt", prompt="Who feeds the otter?")
    note = memory.remember(FACT)
    gemini.hook("post-tool", tool_name="recall", tool_response={"llmContent": json.dumps([{"id": note.id}])})
    gemini.hook("stop", prompt_response=RETOLD)
    assert len(memory.recall("hospital")) == 1
    make_private(note.file)
    assert memory.recall("hospital") == []


@pytest.mark.parametrize("imported", [False, True])
def test_a_purge_erases_the_later_answers_for_good(memory, talk, home, imported, monkeypatch):
    monkeypatch.setattr(conversation_notes, "_PART_CHARACTERS", 130)
    talk().turn("Hello", "The heron is here.")
    note = memory.remember(FACT)
    look_up(talk(), f"{note.title}  {note.id}", f"{RETOLD}\n" * 5)
    if imported:
        memory.imports.history("claude")
        talk().turn("And?", RETOLD)
        memory.imports.history("claude")
    make_private(note.file)
    assert memory.recall("hospital") == []
    memory.forget(note.id, purge=True, erase_answers=True)
    assert holders(home) == []
    talk().turn("Is it gone?", "Yes, all about the hospital.")
    memory.imports.history("claude")
    assert holders(home) == []
    assert len(memory.recall("heron")) == 1
    assert len(memory.recall("otter")) == 1


@pytest.mark.parametrize("how", ["private", "purged"])
def test_a_retelling_of_a_retelling_follows_too_but_a_later_session_does_not(memory, talk, how):
    talk().hook("prompt", prompt="Hello")
    note = memory.remember(FACT)
    look_up(talk(), note.id)
    talk().end_after_an_edit()
    (conversation,) = memory.recall("hospital")
    look_up(talk("second"), conversation.path, "Somebody went to a hospital.")
    if how == "private":
        make_private(note.file)
    else:
        memory.forget(note.id, purge=True, erase_answers=True)
    assert memory.recall("hospital") == []
    talk("third").hook("session-start")
    talk("third").turn("And now?", "The stoat is next.")
    assert len(memory.recall("stoat")) == 1


def pass_along(memory, talk, note, animals):
    """Have each session be shown only the last answer of the one before it, the first of which saw the note."""
    shown = note.id
    for animal in animals:
        look_up(talk(animal), shown, f"The {animal} is at the hospital.")
        (conversation,) = memory.recall(animal)
        shown = conversation.path


@pytest.mark.parametrize("how", ["private", "purged"])
def test_a_retelling_is_followed_through_any_number_of_hands(memory, talk, home, how):
    note = memory.remember(FACT)
    talk("apart").turn("Hello", "The heron is here.")
    pass_along(memory, talk, note, ["badger", "marten", "weasel", "ferret"])
    if how == "private":
        make_private(note.file)
    else:
        assert "in 4 conversations" in continuum("forget", note.id, "--purge", "--erase-answers").stderr
        assert holders(home) == []
    assert memory.recall("hospital") == []
    assert len(memory.recall("heron")) == 1


def hand_over(talk, animal):
    """Have a session be briefed, answer, and end with an automatic handoff. Its transcript has the briefing."""
    session = talk(animal)
    briefing = session.hook("session-start")
    session.log("user", briefing, isMeta=True, timestamp=datetime.now(UTC).isoformat())
    session.turn("Go on", f"The {animal} is at the hospital.")
    session.end_after_an_edit()
    return briefing


@pytest.fixture
def handed_over(memory, talk, vault):
    """A note that is in no briefing, and a session that saw it and left a handoff."""
    note = write(vault, "Dana.md", FACT)
    talk().hook("session-start")
    look_up(talk(), "Dana.md:1")
    talk().end_after_an_edit()
    return note


@pytest.mark.parametrize("is_record_lost", [False, True])
def test_a_retelling_is_followed_through_the_last_words_in_briefings(memory, talk, handed_over, home, is_record_lost):
    hand_over(talk, "badger")
    assert "The badger is" in hand_over(talk, "marten")
    if is_record_lost:
        (home / "state/shown.sqlite").unlink()
    handed_over.write_text("private:: true")
    assert "hospital" not in memory.summary().text
    assert memory.recall("hospital") == []


def test_the_last_words_of_a_conversation_follow_it_when_it_is_hidden_itself(memory, talk, handed_over, home):
    (first,) = home.glob("state/imported/*/*/*/*.md")
    hand_over(talk, "badger")
    make_private(first)
    assert "hospital" not in memory.summary().text
    assert memory.recall("hospital") == []


def test_a_conversation_that_repeats_a_hidden_note_has_no_last_words(memory, talk, vault):
    talk().hook("session-start")
    talk().turn(FACT)
    talk().turn("Who feeds the otter?", RETOLD)
    talk().end_after_an_edit()
    write(vault, "Dana.md", f"{FACT}\nprivate:: true\n")
    assert "hospital" not in hand_over(talk, "stoat")
    assert len(memory.recall("stoat")) == 1


def test_a_handoff_without_its_last_words_passes_nothing_on(memory, talk, handed_over):
    look_up(talk("reader"), memory.handoffs.list()[0].id, "The stoat is next.")
    handed_over.write_text("private:: true")
    assert len(memory.recall("stoat")) == 1


def test_a_session_that_read_only_masked_answers_keeps_its_own_when_it_is_imported_later(memory, talk):
    note = memory.remember(FACT)
    look_up(talk(), note.id)
    make_private(note.file)
    result = [{"type": "tool_result", "content": memory.recall("otter")[0].path}]
    talk("reader").log("user", result, toolUseResult={}, timestamp=datetime.now(UTC).isoformat())
    talk("reader").turn("And now?", "The stoat is next.")
    memory.forget(note.id, purge=True, erase_answers=True)
    memory.recall("otter")
    memory.imports.history("claude")
    assert len(memory.recall("stoat")) == 1


def test_a_session_in_a_run_keeps_the_answers_from_before_it_was_shown_a_note(memory, talk, monkeypatch):
    monkeypatch.setenv("CONTINUUM_RUN", "R-k3f9x2ab")
    context, in_prompt, later = memory._context, memory.remember("Herons eat at noon"), memory.remember(FACT)
    note_prompt(context, records.folder_of(context.settings, "R-k3f9x2ab"), in_prompt.id, time.time())
    talk().turn("Hello", "The stoat is next.")
    look_up(talk(), later.id)
    make_private(later.file)
    assert memory.recall("hospital") == []
    assert len(memory.recall("stoat")) == 1
    make_private(in_prompt.file)
    assert memory.recall("stoat") == []


@pytest.mark.parametrize("kept_seconds", [-1, 1000])
def test_a_retelling_is_followed_once_the_conversations_before_it_have_expired(memory, talk, monkeypatch, kept_seconds):
    monkeypatch.setattr(shown_notes, "_KEPT_AFTER_EXPIRY_SECONDS", kept_seconds)
    note = memory.remember(FACT)
    pass_along(memory, talk, note, ["badger", "marten", "weasel"])
    monkeypatch.setattr(
        expiry, "_last_turn", lambda each: datetime(2099 if each.id == "weasel" else 2000, 1, 1, tzinfo=UTC)
    )
    talk("later").hook("session-start")
    assert len(memory.recall("hospital")) == 1
    make_private(note.file)
    assert memory.recall("hospital") == []


def test_a_conversation_that_expires_while_a_session_reads_it_is_still_followed(memory, talk, monkeypatch):
    note = memory.remember(FACT)
    look_up(talk(), note.id)
    (conversation,) = memory.recall("hospital")
    with monkeypatch.context() as patch:
        patch.setattr(expiry, "CAPTURE_DAYS", -1)
        talk("other").hook("session-start")
    look_up(talk("reader"), conversation.path)
    make_private(note.file)
    assert memory.recall("hospital") == []


def test_a_note_that_a_conversation_saw_later_does_not_reach_those_who_had_read_it(memory, talk):
    note = memory.remember(FACT)
    talk().turn("Hello", "The heron is here.")
    look_up(talk("reader"), memory.recall("heron")[0].path, "The stoat is next.")
    talk().log("user", [{"type": "tool_result", "content": note.id}], timestamp=datetime.now(UTC).isoformat())
    talk().turn("Who feeds the otter?", RETOLD)
    make_private(note.file)
    assert memory.recall("hospital") == []
    assert len(memory.recall("stoat")) == 1


def test_a_chain_is_followed_when_its_record_is_made_anew_from_transcripts(memory, talk, home):
    note = memory.remember(FACT)
    pass_along(memory, talk, note, ["badger", "marten", "weasel"])
    talk("apart").turn("Hello", "The heron is here.")
    (home / "state/shown.sqlite").unlink()
    make_private(note.file)
    assert memory.recall("hospital") == []
    assert len(memory.recall("heron")) == 1


@pytest.fixture
def without_transcript(memory, talk, home):
    """A memory, and a conversation of which nothing says any more that it was shown that memory."""
    note = memory.remember(FACT)
    look_up(talk(), note.id)
    talk().file.rename(home / "transcript")
    (home / "state/shown.sqlite").unlink()
    return note


@pytest.mark.parametrize("how", ["private", "excluded", "purged"])
def test_answers_with_no_record_and_no_transcript_are_hidden_while_any_note_is(memory, without_transcript, how):
    assert len(memory.recall("hospital")) == 1
    if how == "private":
        make_private(without_transcript.file)
    elif how == "excluded":
        write(without_transcript.file.parent, ".continuumignore", "*.md")
    else:
        memory.forget(without_transcript.id, purge=True)
    assert "hospital" not in told(memory)
    assert "Who feeds the otter?" in told(memory)


def test_only_a_person_can_trust_answers_that_have_no_transcript(memory, without_transcript, vault):
    write(vault, "Diary.md", "private:: true")
    assert "continuum import trust" in continuum("doctor").stdout
    refused = continuum("import", "trust", env=os.environ | {"CONTINUUM_AGENT": "codex"}, status=1)
    assert "Only a person" in refused.stderr
    assert memory.recall("hospital") == []
    assert "trusted" in continuum("import", "trust").stdout
    assert len(memory.recall("hospital")) == 1


def test_a_transcript_that_turns_up_ends_the_doubt(memory, talk, without_transcript, vault, home):
    write(vault, "Diary.md", "private:: true")
    assert memory.recall("hospital") == []
    (home / "transcript").rename(talk().file)
    memory.imports.history("claude")
    assert len(memory.recall("hospital")) == 1
    make_private(without_transcript.file)
    assert memory.recall("hospital") == []


@pytest.mark.parametrize("how", ["private", "purged"])
def test_a_proposal_from_the_agents_words_follows_and_the_users_stays(memory, talk, home, monkeypatch, how):
    found = [("Someone is in hospital", "fact", RETOLD)]
    monkeypatch.setattr("vaultkeeper.importers.extraction._by_model", lambda *_: found)
    monkeypatch.setattr("vaultkeeper.importers.extraction.provider_named", lambda *_: "a provider")
    monkeypatch.setattr("vaultkeeper.importers.extraction.chat_model", lambda _: None)
    talk().turn("We decided to feed the otter once a day.")
    note = memory.remember(FACT)
    look_up(talk(), note.id)
    memory.memory.extract(talk().file, provider="local")
    assert len(memory.memory.proposals()) == 2
    if how == "private":
        make_private(note.file)
    else:
        memory.forget(note.id, purge=True, erase_answers=True)
        assert holders(home) == []
    assert [each.text for each in memory.memory.proposals()] == ["We decided to feed the otter once a day."]


@pytest.mark.parametrize("how", ["private", "excluded"])
def test_an_answer_follows_a_note_of_a_source(memory, talk, tmp_path, how):
    note = write(tmp_path, "team/Dana.md", FACT)
    memory.sources.add(note.parent)
    look_up(talk(), "Dana.md:1")
    talk().end_after_an_edit()
    if how == "private":
        note.write_text(f"{FACT}\nprivate:: true\n")
    else:
        write(note.parent, ".continuumignore", "Dana.md")
    assert "hospital" not in memory.summary().text
    assert "hospital" not in told(memory)
    note.write_text(FACT)
    write(note.parent, ".continuumignore", "")
    assert len(memory.recall("hospital")) == 1


def test_a_conversation_with_no_record_gets_one_from_the_next_import(memory, talk, home):
    note = memory.remember(FACT)
    look_up(talk(), note.id)
    memory.imports.history("claude")
    (home / "state/shown.sqlite").unlink()
    assert [each.change for each in memory.imports.history("claude")] == ["unchanged"]
    make_private(note.file)
    assert memory.recall("hospital") == []


@pytest.fixture
def briefed(memory, talk):
    """A memory that was in the briefing of a session."""
    note = memory.remember(FACT)
    talk().hook("session-start")
    talk().turn("Who feeds the otter?", RETOLD)
    return note


@pytest.mark.parametrize("agent", [{}, {"CONTINUUM_AGENT": "codex"}])
def test_a_purge_only_hides_answers_until_a_person_has_them_erased(memory, briefed, home, agent):
    said = continuum("forget", briefed.id, "--purge", "--reason", "Not ours", env=os.environ | agent).stderr
    later = f"continuum forget {briefed.id} --purge --erase-answers"
    assert "in 1 conversation" in said
    assert later in said
    assert later in continuum("status").stdout
    assert "hospital" not in told(memory)
    assert holders(home / "state/imported") != []
    assert "in 1 conversation" in continuum(*later.split()[1:]).stderr
    assert holders(home) == []
    assert "Not ours" in memory.show(briefed.id).file.read_text()
    assert memory.status().hidden == []


def test_an_agent_cannot_erase_answers(briefed):
    continuum("forget", briefed.id, "--purge", "--erase-answers", env=os.environ | {"CONTINUUM_AGENT": "x"}, status=1)
    assert briefed.file.exists()


def test_the_words_of_a_purged_note_go_from_the_answers_that_are_kept(memory, briefed, talk, home):
    talk().turn("And?", f"As I said, {FACT}.")
    assert memory.forget(briefed.id, purge=True).hidden_answers == 1
    assert [file for file in home.rglob("*") if file.is_file() and b"surgery" in file.read_bytes()] == []
    assert holders(home) != []


def test_only_a_person_is_told_why_answers_are_hidden(briefed):
    agent = os.environ | {"CONTINUUM_AGENT": "codex"}
    make_private(briefed.file)
    cause = "in 1 conversation are hidden: it had been shown a note that is now private"
    assert cause in continuum("status").stdout
    assert cause in continuum("recall", "hospital").stderr
    assert "conversation" not in continuum("status", env=agent).stdout
    assert "conversation" not in continuum("recall", "hospital", env=agent).stderr


def test_a_purge_erases_the_lines_of_the_shells_history_that_repeat_the_memory(memory, home):
    note = memory.remember(FACT)
    history = write(home, "state/shell-history", f"+/status\n+/remember {FACT}\n+/quit\n")
    memory.forget(note.id, purge=True)
    assert history.read_text() == "+/status\n[purged]\n+/quit\n"


def test_a_conversation_with_no_record_gets_one_when_a_session_starts(memory, talk, home, monkeypatch):
    def run_and_wait(module, *arguments):
        subprocess.run([sys.executable, "-m", module, *arguments], check=True)

    monkeypatch.setattr("vaultkeeper.system.background.start_module", run_and_wait)
    note = memory.remember(FACT)
    look_up(talk(), note.id)
    memory.imports.history("claude")
    (home / "state/shown.sqlite").unlink()
    talk("later").hook("session-start")
    make_private(note.file)
    assert memory.recall("hospital") == []
    assert len(memory.recall("otter")) == 1


def test_a_late_record_erases_the_answers_that_a_purge_could_not_know_of(memory, talk, home):
    note = memory.remember(FACT)
    look_up(talk(), note.id)
    memory.imports.history("claude")
    (home / "state/shown.sqlite").unlink()
    memory.forget(note.id, purge=True, erase_answers=True)
    memory.imports.history("claude")
    assert holders(home) == []


def test_hooks_answer_while_the_record_is_damaged_and_recall_and_doctor_name_it(memory, talk, briefed, home):
    (home / "state/shown.sqlite").write_text("This is no database, though it is long enough.")
    assert FACT in talk("later").hook("session-start")
    assert FACT in talk("other").hook("prompt", prompt="Is Dana on leave for surgery?")
    assert "shown.sqlite cannot be used" in continuum("recall", "hospital").stderr
    (finding,) = [check for check in memory.doctor().checks if not check.ok]
    assert "shown.sqlite cannot be used" in finding.message


@pytest.mark.parametrize("was_private", [False, True])
def test_deleting_a_claimed_task_hides_no_answer_unless_the_task_was_hidden(memory, talk, was_private):
    task = memory.tasks.create("Fix the login")
    memory.tasks.claim(task.id, ["src"], agent="codex")
    (claim,) = memory.claims.list()
    look_up(talk(), claim.id)
    if was_private:
        make_private(task.file)
        memory.recall("otter")
    task.file.unlink()
    assert bool(memory.recall("hospital")) is not was_private
