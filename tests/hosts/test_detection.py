import os

import pytest

from tests.support import RANDOM, continuum, data, write
from vaultkeeper.hosts.detection import detect_host, without_host_variables

MARKS = {
    "CLAUDECODE": "claude",
    "CLAUDE_CODE_SESSION_ID": "claude",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT": "copilot",
    "CURSOR_AGENT": "cursor",
    "AI_AGENT": "agent",
}


@pytest.mark.parametrize(("variable", "name"), MARKS.items())
def test_one_mark_is_enough_to_tell_an_agent(variable, name):
    assert detect_host({variable: "1"}) == name


def test_the_mark_of_a_session_says_which_agent_it_is():
    assert detect_host({"AI_AGENT": "1", "CLAUDECODE": "1", "CODEX_THREAD_ID": "t"}) == "codex"


def test_a_new_agent_inherits_no_mark():
    assert without_host_variables(dict.fromkeys([*MARKS, "LANG"], "1")) == {"LANG": "1"}


@pytest.mark.parametrize("variable", ["CLAUDECODE", "COPILOT_CLI"])
def test_what_is_only_for_people_is_closed_to_a_marked_command(memory, vault, variable):
    marked = {**os.environ, variable: "1"}
    write(vault, "Db.md", f"API_TOKEN={RANDOM}")
    private = write(vault, "Continuum/Knowledge/Pay.md", "---\nprivate: true\n---\nA raise")
    assert RANDOM not in continuum("show", "Db", "--reveal", env=marked, status=1).stdout
    continuum("remember", "The password is Welcome2024", "--force", env=marked, status=1)
    continuum("forget", "Pay", "--purge", env=marked, status=1)
    assert private.exists()


def test_an_agent_with_no_module_can_hold_a_claim(memory):
    marked = {**os.environ, "CURSOR_AGENT": "1"}
    claim = data("claim", "add", "src", "--purpose", "Tidy", env=marked)
    assert claim["agent"] == "cursor"
    assert "Tidy" in continuum("summary", env=marked).stdout
