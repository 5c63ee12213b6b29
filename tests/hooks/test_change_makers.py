"""Who is credited with a change to the workspace, and who is told that it was not theirs to make."""

import json
import os
import subprocess

import pytest

from tests.cli.test_start_up import FOR_ANY_COMMAND, loaded_by
from tests.platforms import needs_sh
from tests.support import git, remove_tree, write
from tests.work.desk import told

pytestmark = needs_sh


@pytest.fixture(autouse=True)
def repository(project):
    git(project, "init", "-b", "main")
    write(project, "src/a.py", "1\n")
    write(project, "free.py", "1\n")
    write(project, "generate.sh", "echo 2 > src/a.py\n")
    git(project, "add", ".")
    git(project, "commit", "-m", "Start")
    return project


def shell(host, command, meanwhile=lambda: None):
    """Run a command between a host's hooks, and return what the agent is told. Gemini has no hook before one."""
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    if host != "gemini":
        told("pre-tool", host, **call)
    subprocess.run(command, shell=True, check=True, capture_output=True)
    meanwhile()
    return told("post-tool", host, **call)


def edit(host, path):
    call = {"tool_name": "Write", "tool_input": {"file_path": path}}
    told("pre-tool", host, **call)
    with open(path, "a") as stream:
        stream.write("edited\n")
    told("post-tool", host, **call)


def start(*hosts):
    for host in hosts:
        told("session-start", host)


def credited(memory, *hosts):
    for host in hosts:
        told("session-end", host)
    return sorted(each.agent for each in memory.handoffs.list())


COMMIT = "git -c user.name=T -c user.email=t@example.invalid commit -qam Change"


@pytest.mark.parametrize("command", ["sh generate.sh", "rm free.py", f"echo 2 > free.py && {COMMIT}"])
def test_a_change_by_shell_is_credited_to_the_agent_that_ran_it(memory, command):
    start("codex", "gemini", "claude")
    shell("codex", command)
    shell("gemini", "sh -c true")
    assert credited(memory, "gemini", "claude", "codex") == ["codex"]


def test_an_edit_during_anothers_long_command_is_credited_to_the_editor(memory):
    start("codex", "claude")
    shell("codex", "sh -c true", meanwhile=lambda: edit("claude", "free.py"))
    assert credited(memory, "codex", "claude") == ["claude"]


def test_two_agents_that_each_changed_something_each_get_a_handoff(memory):
    start("codex", "gemini")
    shell("gemini", "sh generate.sh")
    edit("codex", "free.py")
    assert credited(memory, "codex", "gemini") == ["codex", "gemini"]


def test_what_a_person_changed_between_an_agents_commands_is_not_the_agents(memory, project):
    start("codex")
    write(project, "free.py", "by hand")
    shell("codex", "sh -c true")
    assert credited(memory, "codex") == []


@pytest.mark.parametrize(
    ("host", "command"),
    [
        ("codex", "sh generate.sh"),
        ("gemini", "sh generate.sh"),
        ("claude", "cd src && echo 2 > a.py && echo 2 > ../free.py"),
        ("codex", "rm -r src"),
        ("codex", f"echo 2 > src/a.py && {COMMIT}"),
    ],
)
def test_an_agent_whose_command_changed_a_held_file_is_told_once(memory, host, command):
    claim = memory.claims.add(["src"], "Split it", agent="opencode")
    start(host)
    remark = shell(host, command)
    assert "was changed: src/a.py." in remark
    assert f"claimed by opencode ({claim.id}" in remark
    assert shell(host, "sh -c true") == ""


@pytest.mark.parametrize("mishap", ["wiped", "offline"])
def test_so_is_one_whose_command_changed_a_file_of_a_claim_that_cannot_be_read(memory, vault, mishap):
    claim = memory.claims.add(["src"], "Split it", agent="opencode")
    start("claude")
    if mishap == "wiped":
        claim.file.write_bytes(bytes(300))
    else:
        vault.rename(vault.with_name("Unmounted"))
    assert shell("claude", "echo 2 > free.py") == ""
    remark = shell("claude", "sh generate.sh")
    assert "was changed: src/a.py." in remark
    assert f"last known to be claimed ({claim.id})" in remark


def test_a_claim_made_in_the_middle_of_a_session_counts(memory):
    start("codex")
    assert shell("codex", "sh generate.sh") == ""
    memory.claims.add(["src"], "Split it", agent="claude")
    assert "src/a.py" in shell("codex", "sh generate.sh")


def test_a_command_that_failed_is_remarked_on_at_the_next_hook(memory, project):
    memory.claims.add(["src"], "Split it", agent="codex")
    start("claude")
    told("pre-tool", tool_name="Bash", tool_input={"command": "sh generate.sh && false"})
    write(project, "src/a.py", "2\n")
    assert "src/a.py" in told("post-tool", tool_name="Glob")


def test_nothing_is_said_of_a_free_file_or_to_the_holder(memory):
    memory.claims.add(["src"], "Split it", agent="claude")
    start("codex", "claude")
    assert shell("codex", "echo 2 > free.py") == ""
    assert shell("claude", "sh generate.sh") == ""


def test_an_agent_is_not_blamed_for_the_holders_own_changes(memory, project):
    memory.claims.add(["src"], "Split it", agent="claude")
    start("codex", "gemini", "claude")
    assert shell("codex", "sh -c true src/a.py", meanwhile=lambda: edit("claude", "src/a.py")) == ""
    assert shell("codex", "sh -c true src/a.py", meanwhile=lambda: shell("claude", "sh generate.sh")) == ""
    assert shell("gemini", "sh -c true src/a.py") == ""
    write(project, "src/a.py", "with no hook")
    assert shell("codex", "sh -c true src/a.py") == ""
    assert shell("gemini", "cat src/a.py | head -1 2>/dev/null") == ""


def test_a_holders_long_command_does_not_cover_for_one_that_names_the_file(memory):
    memory.claims.add(["src"], "Split it", agent="claude")
    start("codex", "claude")
    told("pre-tool", "claude", tool_name="Bash", tool_input={"command": "make test"})
    assert "src/a.py" in shell("codex", "echo 2 > src/a.py")


def test_with_no_claim_of_others_a_commands_hook_loads_next_to_nothing(memory):
    memory.claims.add(["src"], "Split it", agent="claude")
    start("claude")
    shell("claude", "sh -c true")
    event = {"session_id": "one", "cwd": os.getcwd(), "tool_name": "Bash", "tool_input": {"command": "make"}}
    for hook in ("pre-tool", "post-tool"):
        assert loaded_by("hook", hook, input=json.dumps(event)) & {"subprocess", *FOR_ANY_COMMAND} == set()


@pytest.mark.parametrize("command", ["sh generate.sh", "rm src/a.py"])
def test_a_change_to_a_held_file_is_noticed_outside_git_too(memory, project, command):
    remove_tree(project / ".git")
    memory.claims.add(["src"], "Split it", agent="claude")
    start("codex")
    assert shell("codex", "echo 2 > free.py") == ""
    assert "was changed: src/a.py." in shell("codex", command)


def test_a_change_by_shell_is_credited_outside_git_too(memory, project):
    remove_tree(project / ".git")
    start("codex", "claude")
    shell("claude", "sh -c true")
    shell("codex", "sh generate.sh")
    assert credited(memory, "claude", "codex") == ["codex"]


def test_a_hidden_file_that_a_command_changed_is_not_named(memory, project):
    write(project, ".continuumignore", "a.py\n")
    memory.claims.add(["src"], "Tidy", agent="claude")
    start("codex")
    remark = shell("codex", "sh generate.sh")
    assert "was changed: 1 private or excluded file." in remark
    assert "a.py" not in remark
