import json

import pytest

from tests.importers.test_importing import row
from tests.support import RANDOM, continuum, tree, write
from vaultkeeper.errors import NotFound
from vaultkeeper.hooks import capturing
from vaultkeeper.hooks.claim_guard import denial
from vaultkeeper.hooks.dispatch import answer
from vaultkeeper.importers import conversation_notes, expiry

DECISION = "We decided at stand-up to call it TimeSpan."


class Talk:
    """A session of a host. Claude Code's has a transcript."""

    def __init__(self, project, user, host, session):
        self.project, self.host, self.session = project, host, session
        self.file = user / ".claude/projects/ours" / f"{session}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)

    def payload(self, **more):
        return json.dumps(
            {"session_id": self.session, "cwd": str(self.project), "transcript_path": str(self.file), **more}
        )

    def hook(self, event, **more):
        said = answer([event, "--host", self.host], self.payload(**more).encode())
        return said and json.loads(said)["hookSpecificOutput"]["additionalContext"]

    def log(self, role, content, **more):
        with self.file.open("a") as stream:
            stream.write(row(role, content, self.project, self.session, **more))

    def turn(self, prompt, reply="Done."):
        self.hook("prompt", prompt=prompt)
        self.log("user", prompt)
        self.log("assistant", reply)
        self.hook("stop", last_assistant_message=reply, prompt_response=reply)  # the second is Gemini's

    def end_after_an_edit(self):
        file = write(self.project, "span.py", "")
        self.hook("post-tool", tool_name="Write", tool_input={"file_path": str(file)})
        self.hook("session-end")


@pytest.fixture
def talk(memory, project, home):
    return lambda session="s1", host="claude": Talk(project, home.parent, host, session)


def notes(home):
    return sorted(home.glob("state/imported/*/*/*/*.md"))


def spoken(home):
    return [tuple(turn) for turn in conversation_notes.turns_in(file.read_bytes() for file in notes(home))]


def make_private(file):
    file.write_text(file.read_text().replace("---", "---\nprivate: true", 1))


def test_a_prompt_is_found_at_once_and_stays_out_of_the_vault(memory, talk, vault):
    before = tree(vault)
    continuum("hook", "prompt", "--host", "claude", input=talk().payload(prompt="Remember that the otter is slow"))
    assert "otter is slow" in continuum("recall", "otter").stdout
    assert tree(vault) == before


def test_a_question_that_was_asked_does_not_push_out_its_answer(memory, talk):
    fact = memory.remember("Staging Postgres listens on 6543")
    for session in "abcd":
        talk(session).hook("prompt", prompt="Which port does staging use?")
    hits = memory.recall("Which port does staging use?", limit=3)
    assert hits[0].id == fact.id
    assert [hit.source for hit in hits] == ["memory", "history", "history"]
    assert len(memory.recall("Which port does staging use?", source="history")) == 4


def test_it_is_kept_as_an_import_keeps_it_and_only_once(memory, talk, home):
    one = talk()
    one.hook("prompt", prompt=f"Why is the otter slow? API_TOKEN={RANDOM}")
    one.log("user", f"<system-reminder>noise</system-reminder>Why is the otter slow? API_TOKEN={RANDOM}")
    one.log("assistant", "Let me look.")
    one.log("user", [{"type": "tool_result", "content": "noise"}], toolUseResult={"a": 1})
    one.hook("stop", last_assistant_message="It eats.\n\n## User\n> Much.")
    one.log("assistant", "It eats.\n\n## User\n> Much.")
    for _ in range(2):
        one.turn("Go on")
    (note,) = notes(home)
    captured = spoken(home)
    assert [role for role, _ in captured] == ["user", "assistant"] * 3
    assert not any(noise in note.read_text() for noise in ("noise", RANDOM))
    assert not list(home.glob("state/history/imported*"))
    memory.imports.history("claude")
    assert (notes(home), spoken(home)) == ([note], captured)
    one.turn("And then?")
    assert spoken(home) == [*captured, ("user", "And then?"), ("assistant", "Done.")]


def test_a_transcript_that_lags_or_differs_keeps_the_order(talk, home):
    one = talk()
    one.hook("prompt", prompt="/review")
    one.log("user", "<command-name>/review</command-name>")
    one.hook("stop", last_assistant_message="Second.")
    one.log("assistant", "First.")
    one.log("assistant", "Second.")
    one.hook("pre-compact")
    assert spoken(home) == [("user", "/review"), ("assistant", "First.\n\nSecond.")]


def test_a_half_written_row_waits_and_what_was_read_is_not_read_again(talk, home):
    one = talk()
    one.turn("An otter")
    last = row("assistant", "A heron", one.project)
    one.file.write_text(one.file.read_text().replace("otter", "stoat") + last[:30])
    one.hook("stop")
    one.file.write_text(one.file.read_text() + last[30:])
    one.hook("session-end")
    assert spoken(home) == [("user", "An otter"), ("assistant", "Done.\n\nA heron")]


def test_what_there_is_no_time_for_is_read_by_the_next_hook(talk, home, monkeypatch):
    monkeypatch.setitem(capturing._SECONDS, "stop", 0)
    one = talk()
    one.log("user", "An otter")
    one.log("assistant", "A heron")
    one.hook("stop")
    assert spoken(home) == [("user", "An otter")]
    one.hook("stop")
    assert spoken(home) == [("user", "An otter"), ("assistant", "A heron")]


def test_a_long_conversation_grows_only_at_its_ends(talk, home, monkeypatch):
    monkeypatch.setattr(conversation_notes, "_PART_CHARACTERS", 100)
    one = talk()
    for number in range(8):
        one.turn(f"Count the otters of pond {number}")
    (second,) = [file for file in notes(home) if "part 2" in file.name]
    before = second.stat().st_ino
    one.turn("Count the herons", "A much longer answer than before")
    assert second.stat().st_ino == before
    assert sum(file.read_text().count("\n> Count the") for file in notes(home)) == 9


def test_a_host_without_a_transcript_is_kept_from_its_hooks(talk, home):
    one = talk(host="gemini")
    one.turn("<hook_context>noise</hook_context>Why is the otter slow?", "It eats.")
    one.hook("session-end")
    assert spoken(home) == [("user", "Why is the otter slow?"), ("assistant", "It eats.")]


def test_nothing_that_continuum_injected_is_kept(memory, talk, home, project):
    one = talk()
    briefing = one.hook("session-start")
    file = write(project, "pond.py", "depth = 1\n")
    memory.remember("The pond module is generated", files=["pond.py"])
    memory.remember("Staging Postgres listens on port 6543")
    memory.messages.post("Rebase first", to="claude", agent="codex")
    told = one.hook("prompt", prompt="Which port does staging Postgres use? Remember that the otter is slow.")
    assert all(part in told for part in ("6543", "Rebase first", "something remembered"))
    about_file = one.hook("post-tool", tool_name="Read", tool_input={"file_path": str(file)})
    assert "generated" in about_file
    one.turn("\n".join([briefing, told, about_file, denial(["a.py"], ["It is held."]), "Go on"]))
    assert spoken(home)[0][1].endswith("the otter is slow.\n\nGo on")


@pytest.mark.parametrize("how", ["setting", "model", "subagent", "excluded"])
def test_what_is_not_to_be_kept_is_not(memory, talk, home, monkeypatch, how):
    one, more = talk(), {}
    if how == "setting":
        memory.config.set("capture.enabled", "false")
    if how == "model":
        monkeypatch.setenv("CONTINUUM_AS_MODEL", "1")
    if how == "subagent":
        more = {"agent_id": "a1"}
    if how == "excluded":
        write(one.file.parent, ".continuumignore", "*.jsonl")
    one.log("user", DECISION)
    one.hook("prompt", prompt=DECISION, **more)
    one.hook("pre-compact", **more)
    assert (notes(home), memory.memory.proposals()) == ([], [])


@pytest.mark.parametrize("how", ["private", "excluded", "purged"])
def test_a_conversation_that_is_hidden_or_purged_is_told_nowhere(memory, talk, home, how):
    one = talk()
    one.turn(f"Look at the long and winding list of otters, herons, stoats and walruses by the pond. {DECISION}")
    one.end_after_an_edit()
    (proposal,) = memory.memory.proposals()
    assert memory.summary().text.count("TimeSpan") == 2
    if how == "private":
        make_private(notes(home)[0])
    if how == "excluded":
        write(notes(home)[0].parent, ".continuumignore", "*.md")
    if how == "purged":
        memory.forget(memory.recall("TimeSpan")[0].id, purge=True)
    one.turn("We agreed to keep TimeSpan.")
    memory.imports.history("claude")
    assert memory.recall("TimeSpan") == []
    assert "TimeSpan" not in memory.summary().text
    with pytest.raises(NotFound):
        memory.memory.accept(proposal.id)
    if how == "purged":
        assert not any(b"TimeSpan" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_edits_by_hand_stay(talk, home):
    one = talk()
    one.turn("An otter", "A heron\n\nA stoat")
    (note,) = notes(home)
    note.write_text(note.read_text().replace("\n> \n> A stoat", "").replace("---", "---\ntags: [zoo]", 1))
    one.turn("Go on")
    assert "stoat" not in note.read_text()
    assert "tags: [zoo]" in note.read_text()
    assert len(spoken(home)) == 4


def test_a_hook_does_its_other_work_while_the_write_lock_is_held(memory, talk, writer, home):
    memory.remember("Staging Postgres listens on port 6543")
    one = talk()
    one.log("user", "Which port does staging Postgres use?")
    with writer.locked():
        done = continuum("hook", "prompt", input=one.payload(prompt="Which port does staging Postgres use?"))
    assert "6543" in done.stdout
    one.hook("stop")
    assert spoken(home) == [("user", "Which port does staging Postgres use?")]


@pytest.mark.parametrize("bound", ["age", "size"])
def test_only_captured_conversations_expire_and_the_oldest_first(memory, talk, home, monkeypatch, bound):
    for animal in ("otter", "heron", "stoat", "eland"):
        talk(animal).turn(f"An {animal}")
    memory.imports.history("claude", session="otter")
    talk("otter").turn("Go on")
    make_private(memory.recall("heron")[0].file)
    (inventory,) = home.glob("state/imported/*/*/.inventory.json")
    rows = json.loads(inventory.read_text())
    for each in rows[:3]:
        each["when"] = "2020-01-01T00:00:00+00:00"
    inventory.write_text(json.dumps(rows))
    if bound == "size":
        monkeypatch.setattr(expiry, "CAPTURE_DAYS", 100_000)
        monkeypatch.setattr(expiry, "CAPTURE_MEGABYTES", 1.5 * notes(home)[0].stat().st_size / 1e6)
    talk("next").hook("session-start")
    assert [file.name.split()[1] for file in notes(home)] == ["eland", "heron", "otter"]
    assert not any(b"stoat" in file.read_bytes() for file in (home / "state/imported").rglob("*") if file.is_file())


def test_the_next_session_knows_a_decision_and_it_can_be_accepted(memory, talk):
    one = talk()
    one.turn(DECISION)
    one.turn("Now fix the failing test")
    one.hook("session-end")
    (proposal,) = memory.memory.proposals()
    briefing = talk("s2", "codex").hook("session-start")
    assert "1 proposal to accept or reject" in briefing
    assert f"- {proposal.id} ({proposal.typed}) ada to claude: {DECISION}" in briefing
    assert memory.memory.accept(proposal.id)[0].category == "decision"
    assert "proposal" not in memory.summary().text


def test_a_rule_that_was_turned_down_is_proposed_again_only_if_its_code_differs_in_case(memory, talk):
    talk().turn("Never run git branch -d on a release branch")
    memory.memory.reject(memory.memory.proposals()[0].id)
    talk().turn("never run Git branch -d on a release branch")
    assert memory.memory.proposals() == []
    talk().turn("Never run git branch -D on a release branch")
    assert ["-D" in each.text for each in memory.memory.proposals()] == [True]


def test_a_flag_is_not_the_user_speaking_of_themselves(memory, talk):
    talk().turn("Remember that we use grep -I for the I/O logs")
    assert [each.scope for each in memory.memory.proposals()] == ["project"]


def test_the_prompt_of_a_run_proposes_nothing(memory, talk):
    talk().turn("<continuum-briefing>Remember that it rains.</continuum-briefing>\nNever edit a file.")
    assert memory.memory.proposals() == []


def test_the_last_words_follow_an_automatic_handoff_on_this_machine_alone(memory, talk, vault, endpoint):
    memory.handoffs.create("Zoo", "Feed the walrus")
    one = talk()
    one.turn("An otter")
    one.turn(DECISION, "Looking. " * 100 + "\n\nRenamed it; the docs remain.\n## Checklist")
    talk("beside").turn("A heron")
    one.end_after_an_edit()
    briefing = talk("s2").hook("session-start")
    assert f"- ada's last request: {DECISION}\n" in briefing
    assert "- claude's last words: Renamed it; the docs remain. ## Checklist\n" in briefing
    assert not any(b"TimeSpan" in file.read_bytes() for file in vault.rglob("*") if file.is_file())
    memory.config.set("providers.mock.model", "m:cloud")
    memory.providers.ask("mock", "What next?")
    assert "walrus" in json.dumps(endpoint.requests)
    assert "TimeSpan" not in json.dumps(endpoint.requests)


@pytest.mark.parametrize("purge", [False, True])
def test_the_last_words_do_not_repeat_a_forgotten_memory(memory, talk, purge):
    one = talk()
    one.turn("Which port?", "Staging Postgres listens on 6543.")
    one.end_after_an_edit()
    assert "6543" in memory.summary().text
    memory.forget(memory.remember("Staging Postgres listens on 6543").id, "Wrong", purge=purge)
    assert "6543" not in memory.summary().text
