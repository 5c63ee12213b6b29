"""Real Claude Code, with two subagents that work at the same time."""

import json
import threading

import pytest

from tests.hosts.model import FACT, NEXT_STEP
from tests.hosts.test_hosts import tool, write_file

pytestmark = pytest.mark.hosts

CLAUDE = "claude -p hello --permission-mode acceptEdits --allowedTools 'Bash(continuum:*)'"
LEFT, RIGHT = "Rework the left wing", "Rework the right wing"
BOTH = [
    {"name": "Agent", "arguments": {"description": name, "prompt": name, "subagent_type": "general-purpose"}}
    for name in (LEFT, RIGHT)
]


def shell(command):
    return {"name": "Bash", "arguments": {"command": command}}


def together(barrier, call):
    """A step that waits until the other subagent has come as far."""

    def step():
        barrier.wait()
        return call

    return step


def results(request):
    """What the tools have answered so far."""
    blocks = [block for message in json.loads(request)["messages"] for block in message["content"]]
    return [json.dumps(each["content"]) for each in blocks if isinstance(each, dict) and each["type"] == "tool_result"]


@pytest.fixture
def barrier():
    return threading.Barrier(2, timeout=90)


def test_two_subagents_are_briefed_and_kept_apart(memory, project, model, run, barrier):
    memory.connect("claude")
    memory.remember(FACT)
    left, right = project / "left.txt", project / "right.txt"
    claims = {
        LEFT: shell("continuum claim add left.txt --purpose 'By command'"),
        RIGHT: tool("claude", "claim", action="add", paths=["right.txt"], text="By tool"),
    }
    for name, own, others in ((LEFT, left, right), (RIGHT, right, left)):
        model.scripts[name] = [
            claims[name],
            together(barrier, write_file("claude", others)),
            together(barrier, write_file("claude", own)),
            together(barrier, None),
        ]
    model.calls = [BOTH]
    run(CLAUDE)
    for name, others in ((LEFT, right), (RIGHT, left)):
        briefing, (_, denied, written) = model.heard[name][0], results(model.heard[name][-1])
        assert FACT in briefing
        assert "held.txt" in briefing
        assert NEXT_STEP not in briefing
        assert f"{others.name} is claimed by a subagent of claude" in denied
        assert "created successfully" in written


def test_of_two_subagents_that_run_the_very_same_claim_the_one_that_is_told_so_holds_it(
    memory, project, model, run, barrier
):
    memory.connect("claude")
    for name in (LEFT, RIGHT):
        model.scripts[name] = [
            together(barrier, shell("continuum claim add pump.txt --purpose Rework | head -n 5")),
            together(barrier, write_file("claude", project / "pump.txt")),
            together(barrier, None),
        ]
    model.calls = [BOTH]
    run(CLAUDE)
    winner, loser = sorted(
        (results(model.heard[name][-1]) for name in (LEFT, RIGHT)), key=lambda said: "(you)" not in said[0]
    )
    assert "(you)" in winner[0]
    assert "created successfully" in winner[1]
    assert "claimed by a subagent of claude" in loser[0]
    assert "claimed by a subagent of claude" in loser[1]


def test_a_message_reaches_an_agent_in_the_middle_of_its_run_once(memory, project, model, run):
    memory.connect("claude")
    text = "Please let go of the pelican"

    def post_and_go_on():
        run(f"continuum message post '{text}' --to claude --agent codex")
        return write_file("claude", project / "one.txt")

    model.calls = [post_and_go_on, write_file("claude", project / "two.txt")]
    run(CLAUDE)
    assert [request.count(text) for request in model.requests] == [0, 1, 1]
