"""The real CLIs: their subagents, conversations and sandboxed sessions are holders of their own."""

import json
import subprocess
import tempfile
import threading
import time

import pytest

from tests.hosts.calls import LINES, tool, write_file
from tests.hosts.model import FACT, NEXT_STEP, PROGRAMS
from tests.hosts.test_subagents import together
from tests.support import eventually
from vaultkeeper.environments.agent_session import all_sessions

pytestmark = pytest.mark.hosts

FIRST, SECOND = "Rework the left wing", "Rework the right wing"
CLAIM = "continuum claim add {} --purpose Rework"


def shell(host, command):
    if host == "codex":
        return {"name": "exec_command", "arguments": {"cmd": command, "login": False, "yield_time_ms": 30_000}}
    if host == "gemini":
        return {"name": "run_shell_command", "arguments": {"command": command}}
    return {"name": "bash", "arguments": {"command": command, "description": "Run"}}


def claim_by_tool(host, path):
    return tool(host, "claim", action="add", paths=[path], text="Rework")


def spawn(host, prompt, mode="sync"):
    if host == "codex":
        return {"name": "spawn_agent", "namespace": "multi_agent_v1", "arguments": {"message": prompt}}
    if host == "gemini":
        return {"name": "invoke_agent", "arguments": {"agent_name": "generalist", "prompt": prompt}}
    kind = {"subagent_type": "general"}
    if host == "copilot":
        kind = {"agent_type": "general-purpose", "name": "sub", "mode": mode}
    return {"name": "task", "arguments": {"description": "Look", "prompt": prompt, **kind}}


def results(request):
    """What the tools have answered so far."""
    body = json.loads(request)
    answers = [each["content"] for each in body.get("messages", []) if each["role"] == "tool"]
    answers += [each["output"] for each in body.get("input", []) if each.get("type") == "function_call_output"]
    parts = [part for each in body.get("contents", []) for part in each["parts"]]
    answers += [part["functionResponse"] for part in parts if "functionResponse" in part]
    return [json.dumps(each) for each in answers]


def sandboxed_codex(home, vault, prompt, options="--dangerously-bypass-hook-trust"):
    return f"codex exec {options} -s workspace-write --add-dir {home} --add-dir {vault} '{prompt}'"


@pytest.mark.parametrize(
    ("host", "connected"), [("codex", "codex"), ("copilot", "copilot"), ("copilot", "claude"), ("opencode", "opencode")]
)
def test_a_subagent_is_briefed_holds_its_own_claims_and_leaves_them_to_its_parent(
    memory, project, home, vault, model, run, host, connected
):
    memory.connect(connected)
    memory.remember(FACT)
    claims_meanwhile = []

    def look_and_stop():
        claims_meanwhile.extend(memory.claims.list())

    def wait_for_it():
        subagent = json.loads(json.loads(results(model.heard[None][-1])[-1]))["agent_id"]
        return {"name": "wait_agent", "namespace": "multi_agent_v1", "arguments": {"targets": [subagent]}}

    model.scripts[FIRST] = [
        shell(host, CLAIM.format("left.txt")),
        claim_by_tool(host, "right.txt"),
        write_file(host, project / "left.txt"),
        look_and_stop,
    ]
    model.calls = [claim_by_tool(host, "main.txt"), spawn(host, FIRST), write_file(host, project / "right.txt")]
    if host == "codex":
        model.calls.insert(2, wait_for_it)
    run(sandboxed_codex(home, vault, "hello") if host == "codex" else LINES[host])
    holders = {claim.paths[0]: claim.subagent for claim in claims_meanwhile}
    assert holders["billing/main.txt"] is None
    assert holders["billing/left.txt"]
    assert holders["billing/right.txt"] == holders["billing/left.txt"]
    assert FACT in model.heard[FIRST][0]
    assert NEXT_STEP not in model.heard[FIRST][0]
    assert (project / "left.txt").exists()
    assert (project / "right.txt").exists()


def test_of_two_subagents_of_copilot_that_run_the_very_same_claim_one_holds_it(memory, project, model, run):
    memory.connect("copilot")
    barrier, done = threading.Barrier(2, timeout=60), threading.Barrier(3, timeout=60)
    for name in (FIRST, SECOND):
        steps = shell("copilot", CLAIM.format("pump.txt")), write_file("copilot", project / "pump.txt")
        model.scripts[name] = [*(together(barrier, step) for step in steps), together(done, None)]
        model.calls.append(spawn("copilot", name, mode="background"))
    model.calls.append(together(done, None))
    run(LINES["copilot"])
    winner, loser = sorted(
        (results(model.heard[name][-1]) for name in (FIRST, SECOND)), key=lambda said: "(you)" not in said[0]
    )
    assert "(you)" in winner[0]
    assert "claimed by" not in winner[1]
    assert "claimed by a subagent of copilot" in loser[0]
    assert "claimed by a subagent of copilot" in loser[1]


def test_of_two_subagents_of_gemini_one_is_granted_a_path_and_leaves_it_to_its_parent(memory, project, model, run):
    memory.connect("gemini")
    barrier = threading.Barrier(2, timeout=60)
    finish = {"name": "complete_task", "arguments": {"result": {"response": "Done"}}}
    for name in (FIRST, SECOND):
        edit = {"name": "write_file", "arguments": {"file_path": str(project / "pump.txt"), "content": name}}
        steps = shell("gemini", CLAIM.format("pump.txt")), claim_by_tool("gemini", "src/valve.txt"), edit, finish
        model.scripts[name] = [together(barrier, step) for step in steps]
    model.calls = [
        claim_by_tool("gemini", "src"),
        [spawn("gemini", FIRST), spawn("gemini", SECOND)],
        shell("gemini", CLAIM.format("pump.txt")),
    ]
    run("gemini -p hello -m gemini-2.5-flash --approval-mode yolo")
    by_command, by_tool, edits = zip(*(results(model.heard[name][-1]) for name in (FIRST, SECOND)), strict=True)
    assert sorted("is claimed by a subagent of gemini" in said for said in by_command) == [False, True]
    assert sorted("is claimed by a subagent of gemini" in said for said in by_tool) == [False, True]
    assert all("is yours if you made it" in said for said in edits)
    assert not (project / "pump.txt").exists()
    assert "(you)" in results(model.heard[None][-1])[-1]


@pytest.mark.parametrize("options", ["--dangerously-bypass-hook-trust", ""], ids=["with hooks", "without"])
def test_two_sandboxed_sessions_of_codex_are_kept_apart_and_a_later_one_inherits(
    memory, project, home, vault, model, run, options
):
    memory.connect("codex")
    claim = shell("codex", CLAIM.format("pump.txt"))

    def let_a_second_one_try():
        run(sandboxed_codex(home, vault, SECOND, options))
        return claim_by_tool("codex", "pump.txt")

    model.scripts[FIRST] = [claim, let_a_second_one_try, write_file("codex", project / "pump.txt")]
    model.scripts[SECOND] = [claim, claim_by_tool("codex", "pump.txt")]
    run(sandboxed_codex(home, vault, FIRST, options))
    model.calls = [claim]
    run(sandboxed_codex(home, vault, "hello", options))
    by_command, by_tool = results(model.heard[SECOND][-1])
    assert "claimed by codex in another workspace or session" in by_command
    assert options or "If the user has cleared it" in by_command
    assert "claimed by codex in another workspace or session" in by_tool
    assert "(yours)" in results(model.heard[FIRST][-1])[1]
    assert (project / "pump.txt").exists()
    assert "(you)" in results(model.heard[None][-1])[0]


@pytest.mark.parametrize("host", ["codex", "copilot"])
def test_a_clear_keeps_the_holder_and_a_new_conversation_is_another(
    memory, project, home, vault, model, environment, host
):
    memory.connect(host)
    options = "--allow-all-tools"
    if host == "codex":
        options = f"--dangerously-bypass-hook-trust -s workspace-write --add-dir {home} --add-dir {vault}"
    with tempfile.TemporaryDirectory() as sockets:  # a short path, and a tmux server of our own
        inside = {**environment, "TMUX_TMPDIR": sockets, "TERM": "xterm-256color", "SHELL": "/bin/sh"}

        def tmux(*arguments):
            return subprocess.run(["tmux", "-u", *arguments], env=inside, capture_output=True, text=True).stdout

        def screen():
            return tmux("capture-pane", "-p")

        def say(text):
            tmux("send-keys", "-l", text)
            eventually(lambda: text in screen())
            time.sleep(0.3)  # or the key would be taken for part of a paste
            tmux("send-keys", "Enter")

        def claims_after(command, path="pump.txt"):
            if command:
                say(command)
                if (host, command) == ("codex", "/new"):
                    eventually(lambda: "Use current Git worktree" in screen())
                    tmux("send-keys", "Enter")
                eventually(lambda: "Answered." not in screen())
                if host == "copilot":  # it starts the server anew, and would take a prompt before that is ready
                    eventually(lambda: "1 server connected" in screen())
            model.calls = [shell(host, CLAIM.format(path)), claim_by_tool(host, path)]
            say("Claim the pump")
            eventually(lambda: "Answered." in screen())
            eventually(lambda: not any(each.read("busy") for each in all_sessions(str(home))))
            return ["(you" in each for each in results(model.requests[-1])]

        tmux("new-session", "-d", "-x", "150", "-y", "50", "-c", str(project), f"{PROGRAMS / host} {options}")
        try:
            eventually(lambda: "? for shortcuts" in screen() or "? help" in screen())
            assert claims_after(None)[0]  # the server may still be starting
            assert claims_after("/clear") == [True, True]
            assert claims_after("/new") == [False, False]
            assert claims_after("/new", "valve.txt") == [True, True]
            assert claims_after("/clear", "valve.txt") == [True, True]
            if host == "codex":
                earlier = json.loads(model.requests[-1])["prompt_cache_key"]
                assert claims_after("/new", "hose.txt") == [True, True]
                say(f"/resume {earlier}")
                eventually(lambda: any(each.read("ended") for each in all_sessions(str(home)) if each.id == earlier))
                eventually(lambda: "Answered." in screen())
                assert claims_after("/clear", "valve.txt") == [True, True]
        finally:
            print(screen())
            tmux("kill-server")
