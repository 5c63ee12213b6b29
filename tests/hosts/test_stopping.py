import subprocess
import threading

import pytest

from tests.hosts.calls import write_file
from tests.support import COMMAND, write
from vaultkeeper.system.processes import family_of, is_alive

pytestmark = pytest.mark.hosts


def test_cancel_ends_claude_code_in_the_middle_of_a_step(memory, project, vault, model, environment, run):
    write(vault, "Continuum/Teams/Zoo.md", "- code: claude (edits)\n- record: claude\n")
    workflow = memory.teams.run("zoo", "Fix it", allow=["first.txt", "second.txt"])
    waiting, released = threading.Event(), threading.Event()

    def withheld_call():
        waiting.set()
        released.wait(180)
        return write_file("claude", project / "second.txt")

    model.calls = [write_file("claude", project / "first.txt"), withheld_call]
    line = [COMMAND, "workflow", "resume", workflow.id]
    with subprocess.Popen(line, env=environment, stdin=subprocess.DEVNULL) as runner:
        try:
            assert waiting.wait(180)
            started = family_of(runner.pid)[1:]
            assert any("claude" in " ".join(process.cmdline()) for process in started if is_alive(process))
            assert {claim.agent for claim in memory.claims.list()} == {"claude", "someone"}
            run(f"continuum workflow cancel {workflow.id}")
            assert not any(map(is_alive, started))
            assert runner.wait(60) == 3
        finally:
            released.set()
            runner.kill()
    workflow = memory.workflows.show(workflow.id)
    assert workflow.status == "cancelled"
    assert [step.status for step in workflow.steps] == ["cancelled", "cancelled"]
    assert "after the step had changed 1 file" in workflow.timeline[-2]
    assert [claim.agent for claim in memory.claims.list()] == ["someone"]
    assert [each.state for each in memory.runs.list()] == ["stopped"]
    assert not (project / "second.txt").exists()
