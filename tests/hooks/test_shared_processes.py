"""Conversations and subagents that share one process: of an editor, of Gemini CLI, or of a CLI after `/new`."""

import json
import os
import sys
from contextlib import ExitStack

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.hooks.stand_in import StandIn
from tests.platforms import sandbox_or_skip
from tests.support import COMMAND, write
from vaultkeeper.system.file_holds import holding

CLAIM = [COMMAND, "claim", "add", "pump.py", "--purpose", "Rework"]
CLAIM_LINE = "continuum claim add pump.py --purpose Rework"
BY_TOOL = {"action": "add", "paths": ["pump.py"], "text": "Rework"}
VARIABLES = {
    "codex": "CODEX_THREAD_ID",
    "cursor": "CURSOR_CONVERSATION_ID",
    "opencode": "CONTINUUM_OPENCODE_SESSION",
    "antigravity": "ANTIGRAVITY_CONVERSATION_ID",
}


class Chat:
    """One conversation of a process. `variable` names it to its commands, if the host has one."""

    def __init__(self, process, name):
        self.process, self.name, self.variable = process, name, VARIABLES.get(process.host)

    def hook(self, event, **fields):
        payload = {"session_id": self.name, "cwd": os.getcwd(), **fields}
        done = self.process.run([COMMAND, "hook", event, "--host", self.process.host], json.dumps(payload))
        assert done.stderr == ""
        return done.stdout

    def begin(self, **fields):
        self.hook("session-start", **fields)
        self.hook("prompt", prompt="Go on")
        return self

    def claim(self, path="pump.py"):
        marks = [f"{self.variable}={self.name}"] if self.variable else []
        return self.process.run(["env", *marks, COMMAND, "claim", "add", path, "--purpose", "Rework"]).returncode

    def edit(self, path="pump.py", text=""):
        tool = "edit" if self.process.host == "opencode" else "Edit"
        return self.hook("pre-tool", tool_name=tool, tool_input={"file_path": path, "new_string": text})

    def may_edit(self, path="pump.py"):
        answer = self.edit(path)
        return "denied" not in answer and "stopped" not in answer


@pytest.fixture
def start(memory, tmp_path):
    started = []

    def process(host, **options):
        started.append(StandIn(tmp_path, f"process{len(started)}", host, **options))
        return started[-1]

    yield process
    for each in started:
        each.end()


def calls_of(client, calls, **variables):
    """Claim through one server, once for each `_meta`, and tell which were granted."""

    async def session():
        environ = {**os.environ, **variables}
        server = StdioServerParameters(command=COMMAND, args=["mcp", "serve"], env=environ, cwd=os.getcwd())
        async with Client(server, client_info=Implementation(name=client, version="1")) as connected:
            return [not (await connected.call_tool("claim", BY_TOOL, meta=meta)).is_error for meta in calls]

    return anyio.run(session)


@pytest.mark.parametrize("host", ["codex", "cursor", "opencode"])
def test_two_conversations_of_one_process_are_different_holders(start, host):
    process = start(host)
    ours, theirs = Chat(process, "ours").begin(), Chat(process, "theirs").begin()
    assert ours.claim() == 0
    assert theirs.claim() == 3
    assert not theirs.may_edit()
    assert ours.claim() == 0
    assert ours.may_edit()


def test_two_conversations_are_different_holders_with_no_hooks(start):
    process = start("antigravity")
    assert [Chat(process, name).claim() for name in ("ours", "theirs", "ours")] == [0, 3, 0]


def test_a_clear_is_of_the_conversation_that_the_user_has_switched_back_to(start, home):
    codex = start("codex")
    cleared, beside = Chat(codex, "cleared").begin(), Chat(codex, "beside").begin()
    with ExitStack() as loaded:
        for name in ("cleared", "beside", "after"):
            loaded.enter_context(holding(str(write(home.parent, f".codex/thread-writer-locks/{name}.lock", ""))))
        beside.claim("valve.py")
        beside.hook("stop")
        cleared.claim()
        cleared.hook("session-end")  # it is loaded anew when the user switches to it
        after = Chat(codex, "after").begin(source="clear")
        assert not beside.may_edit()
        assert not after.may_edit("valve.py")
        assert after.may_edit()


def test_a_clear_keeps_the_holder_though_an_earlier_conversation_has_closed_meanwhile(start):
    codex = start("codex")
    earlier, cleared = Chat(codex, "earlier").begin(), Chat(codex, "cleared").begin()
    cleared.claim()
    earlier.hook("session-end")
    assert Chat(codex, "after").begin(source="clear").may_edit()


def test_a_conversation_that_is_refused_a_neighbours_claim_is_told_what_to_do_after_a_clear(start):
    process = start("antigravity")
    Chat(process, "earlier").claim()
    refused = process.run(["env", "ANTIGRAVITY_CONVERSATION_ID=later", *CLAIM])
    elsewhere = start("antigravity").run(["env", "ANTIGRAVITY_CONVERSATION_ID=far", *CLAIM])
    assert "If the user has cleared it" in refused.stderr
    assert "cleared" not in elsewhere.stderr


def test_a_clear_is_of_the_last_conversation_to_be_prompted_though_another_has_worked_longer(start):
    codex = start("codex")
    beside, cleared = Chat(codex, "beside").begin(), Chat(codex, "cleared").begin()
    cleared.claim()
    cleared.hook("stop")
    beside.claim("valve.py")
    beside.hook("stop")
    after = Chat(codex, "after").begin(source="clear")
    assert after.may_edit()
    assert not after.may_edit("valve.py")


def test_a_clear_after_an_interrupted_turn_keeps_the_holder(start):
    codex = start("codex")
    Chat(codex, "cleared").begin().claim()
    assert Chat(codex, "after").begin(source="clear").claim() == 0


def test_a_closed_conversation_that_is_resumed_in_another_process_has_its_claim_there(start):
    cursor = start("cursor")
    closed, beside = Chat(cursor, "ours").begin(), Chat(cursor, "beside").begin()
    closed.claim()
    closed.hook("session-end")
    assert Chat(start("cursor"), "ours").begin().may_edit()
    assert not beside.may_edit()


def test_a_reply_follows_a_clear_and_a_message_to_all_outlasts_its_conversation(memory, start):
    codex = start("codex")
    beside, cleared = Chat(codex, "beside").begin(), Chat(codex, "cleared").begin()
    post = ["env", "CODEX_THREAD_ID=cleared", COMMAND, "--json", "message", "post"]
    asked = json.loads(codex.run([*post, "Which port?", "--to", "claude"]).stdout)["data"]["id"]
    codex.run([*post, "The walrus is hungry", "--to", "all"])
    cleared.hook("stop")
    after = Chat(codex, "after").begin(source="clear")
    memory.messages.post("Port 6543", to=asked)
    heard_beside = beside.hook("prompt", prompt="Go on")
    assert "The walrus is hungry" in heard_beside
    assert "Port 6543" not in heard_beside
    assert "Port 6543" in after.hook("prompt", prompt="Go on")


def test_the_end_of_a_conversation_counts_also_when_it_is_heard_after_the_next_has_begun(start):
    cursor = start("cursor")
    earlier, later = Chat(cursor, "earlier").begin(), Chat(cursor, "later").begin()
    earlier.claim()
    earlier.hook("session-end")
    assert not Chat(start("cursor"), "elsewhere").begin().may_edit()
    assert later.claim() == 0
    assert not earlier.begin().may_edit()


def test_a_clear_in_copilot_keeps_the_holder_before_any_hook_has_heard_of_it(start, home):
    copilot, sessions = start("copilot"), home.parent / ".copilot/session-state"
    cleared, after = Chat(copilot, "cleared"), Chat(copilot, "after")
    marks = {chat.name: write(sessions, f"{chat.name}/inuse.7.lock", "7") for chat in (cleared, after)}
    cleared.variable = after.variable = "COPILOT_AGENT_SESSION_ID"
    cleared.claim()
    assert after.claim() == 3
    marks["cleared"].unlink()
    assert after.claim() == 0


def test_a_conversation_of_opencode_that_comes_back_has_what_its_successor_has_not_used(start):
    opencode = start("opencode")
    working, first = Chat(opencode, "working").begin(), Chat(opencode, "first").begin()
    first.claim("pump.py")
    first.claim("valve.py")
    first.hook("stop")
    second = Chat(opencode, "second").begin()
    assert not working.may_edit("pump.py")
    assert second.may_edit("pump.py")
    second.claim("hose.py")
    second.hook("stop")
    first.hook("prompt", prompt="Go on")
    assert first.may_edit("valve.py")
    assert not first.may_edit("pump.py")
    assert not first.may_edit("hose.py")
    assert not second.may_edit("valve.py")


def test_the_end_of_one_conversation_does_not_end_its_neighbours_for_another_container(start):
    sandbox = sandbox_or_skip()
    codex = start("codex", inside=sandbox)
    ours, ending = Chat(codex, "ours").begin(), Chat(codex, "ending").begin()
    ours.claim()
    ending.hook("session-end")
    assert Chat(start("codex", inside=sandbox), "theirs").claim() == 3


def test_an_editors_helper_processes_count_as_the_editor(start, tmp_path):
    editor = start("cursor")
    helper = write(tmp_path / "helper", "cursor", "import subprocess, sys; subprocess.run(sys.argv[2:])")
    editor.run(["env", "CURSOR_CONVERSATION_ID=ours", sys.executable, str(helper), "--type=utility", *CLAIM])
    assert not Chat(editor, "theirs").begin().may_edit()
    assert Chat(editor, "ours").begin().may_edit()


def test_a_call_that_names_no_chat_is_that_of_the_one_whose_hook_came_just_before(start):
    code = start("copilot")
    ours, theirs = Chat(code, "ours").begin(), Chat(code, "theirs").begin()

    def claim(chat):
        call = {"tool_name": "run_in_terminal", "tool_input": {"command": CLAIM_LINE}, "tool_use_id": "call"}
        unmarked = ["env", "-u", "COPILOT_CLI", "COPILOT_AGENT=1"]
        event = json.dumps({"session_id": chat.name, "cwd": os.getcwd(), **call})
        code.run([*unmarked, COMMAND, "hook", "pre-tool", "--host", "copilot"], event)
        status = code.run([*unmarked, *CLAIM]).returncode
        code.run([*unmarked, COMMAND, "hook", "post-tool", "--host", "copilot"], event)
        return status

    assert claim(ours) == 0
    assert not theirs.may_edit()
    assert claim(theirs) == 3
    assert claim(ours) == 0


def test_of_two_chats_that_call_at_the_same_moment_only_one_is_granted_a_path_and_only_one_edits(start):
    cursor = start("cursor")
    chats = [Chat(cursor, name).begin() for name in ("one", "other")]
    for chat in chats:
        chat.hook("pre-tool", tool_name="Shell", tool_input={"command": CLAIM_LINE})
    assert [cursor.run(CLAIM).returncode for _ in chats] == [0, 3]
    assert "is yours if you made it" in chats[1].edit(text="a neighbour's, which is not repeated")
    assert [chats[0].may_edit(), chats[0].may_edit()] == [False, True]
    assert [chats[1].may_edit(), chats[1].may_edit()] == [False, False]


def test_a_second_hook_for_one_edit_does_not_pass_for_its_repeat(start):
    cursor = start("cursor")
    cursor.run(CLAIM)
    edit = {"session_id": "one", "cwd": os.getcwd(), "tool_name": "Edit", "tool_input": {"file_path": "pump.py"}}
    hooks = [[COMMAND, "hook", "pre-tool", "--host", "cursor", "--from", place] for place in ("project", "user")]
    answers = [cursor.run(hook, json.dumps(edit)).stdout for hook in hooks * 2]
    assert ["stopped" in answer for answer in answers] == [True, True, False, False]


def test_a_chat_that_nothing_tells_ends_a_claim_only_once_it_has_been_asked_whose_that_is(memory, start):
    cursor = start("cursor")
    Chat(cursor, "theirs").begin().claim()
    release = [COMMAND, "claim", "release", memory.claims.list()[0].id, "--reason", "Done"]
    asked = cursor.run(release)
    assert asked.returncode == 3
    assert "is yours if you made it" in asked.stderr
    assert cursor.run(release).returncode == 0


def test_a_command_is_not_taken_for_another_chats_of_other_words(start):
    cursor = start("cursor")
    ours, theirs = Chat(cursor, "ours").begin(), Chat(cursor, "theirs").begin()
    ours.hook("pre-tool", tool_name="Shell", tool_input={"command": "cd continuum && npm run dev"})
    theirs.hook("pre-tool", tool_name="Shell", tool_input={"command": CLAIM_LINE})
    cursor.run(CLAIM)
    assert not ours.may_edit()


def test_a_tool_call_of_cursor_is_that_of_the_chat_whose_hook_came_just_before(start, tmp_path):
    cursor = start("cursor")
    ours, theirs = Chat(cursor, "ours").begin(), Chat(cursor, "theirs").begin()
    theirs.hook("pre-tool", tool_name="MCP:weather", tool_use_id="another")
    ours.hook("pre-tool", tool_name="MCP:claim", tool_use_id="call")
    client = "from tests.hooks.test_shared_processes import calls_of; print(calls_of('cursor-vscode', [None, None]))"
    done = cursor.run(["env", f"PYTHONPATH={os.pathsep.join(sys.path)}", sys.executable, "-c", client])
    assert done.stdout == "[True, False]\n"  # no hook has seen the second
    assert not theirs.may_edit()
    assert ours.may_edit()


@pytest.mark.parametrize(
    ("client", "agent", "key"),
    [("antigravity-client", "", "antigravity.google/conversation_id"), ("goose-cli", "goose", "agent-session-id")],
)
def test_the_conversations_that_share_a_server_are_different_holders(memory, client, agent, key):
    calls = [{key: name} for name in ("ours", "theirs", "ours")]
    assert calls_of(client, calls, CONTINUUM_AGENT=agent) == [True, False, True]


def test_the_chats_of_claude_desktop_are_not_both_granted_a_path(memory):
    assert calls_of("claude-ai", [None, None], CONTINUUM_AGENT="claude-desktop") == [True, False]


def test_subagents_of_cursor_work_under_their_parents_claims_and_not_under_each_others(start):
    cursor = start("cursor")
    parent, beside = Chat(cursor, "parent").begin(), Chat(cursor, "beside").begin()
    one, other = Chat(cursor, "one"), Chat(cursor, "other")
    parent.claim("valve.py")
    Chat(start("cursor"), "elsewhere").begin().hook("subagent-start", subagent_id="far")
    beside.hook("subagent-start", subagent_id="near")
    assert not Chat(cursor, "besides").may_edit("valve.py")
    for call in ("first", "second"):
        assert parent.hook("subagent-start", subagent_id=call) == ""
    assert one.may_edit("valve.py")
    assert not beside.may_edit("valve.py")
    assert one.claim() == 0
    assert not other.may_edit()
    assert other.claim() == 3
    assert not parent.may_edit()
    for call in ("first", "second"):
        parent.hook("subagent-stop", subagent_id=call)
    assert parent.may_edit()


def test_subagents_of_gemini_are_not_both_granted_a_path_and_leave_it_to_their_parent(start):
    gemini = Chat(start("gemini"), "main").begin()
    calls = [{"tool_name": "invoke_agent", "tool_input": {"prompt": "Rework"}}] * 2
    gemini.claim("src")
    for call in calls:
        gemini.hook("pre-tool", **call)
    assert gemini.claim("src/pump.py") == 0
    assert gemini.may_edit("src/valve.py")
    assert "is yours if you made it" in gemini.edit("src/pump.py", "the sibling's")
    assert "is yours if you made it" in gemini.edit("src/pump.py", "the holder's")
    assert gemini.edit("src/pump.py", "the holder's") == ""
    gemini.hook("post-tool", **calls[0])
    assert gemini.claim("src/pump.py") == 3
    gemini.hook("post-tool", **calls[1])
    assert gemini.claim("src/pump.py") == 0


def test_a_subagent_of_gemini_that_works_alone_is_never_asked_whose_its_claim_is(start):
    gemini = Chat(start("gemini"), "main").begin()
    gemini.hook("pre-tool", tool_name="invoke_agent", tool_input={"prompt": "Rework"})
    assert [gemini.claim(), gemini.claim()] == [0, 0]
    assert gemini.may_edit()


def test_a_subagent_of_gemini_does_not_use_up_its_parents_messages(memory, start):
    gemini = Chat(start("gemini"), "main").begin()
    call = {"tool_name": "invoke_agent", "tool_input": {"prompt": "Look"}}
    gemini.hook("pre-tool", **call)
    memory.messages.post("The walrus is hungry", to="gemini")
    gemini.hook("post-tool", tool_name="read_file")
    assert "The walrus is hungry" in gemini.hook("post-tool", **call)
