"""Whom a message is for."""

import json

import pytest

from tests.support import continuum, git, write
from tests.work.desk import as_user, backdate, told
from vaultkeeper import Continuum
from vaultkeeper.errors import NotFound


@pytest.fixture
def bob(memory):
    return as_user("bob")


def unread(memory, agent=None):
    return [each.text for each in memory.messages.list(agent=agent, unread=True, mark=False)]


def test_a_message_to_all_reaches_a_teammates_agent_of_the_same_name(memory, bob):
    bob.messages.post("Do not deploy", to="all", agent="codex")
    assert unread(memory, "codex") == ["Do not deploy"]
    assert unread(bob, "codex") == []
    assert "from bob's codex: Do not deploy" in memory.summary(agent="codex").text
    assert "bob's codex to all" in continuum("message", "list").stdout


def test_an_agents_name_means_ones_own_agent(memory, bob):
    for user in (memory, bob):
        user.handoffs.create("Work", "Go on", agent="codex")
    memory.messages.post("Reset your branch", to="codex", agent="claude")
    assert unread(memory, "codex") == ["Reset your branch"]
    assert unread(bob, "codex") == []


def test_an_agents_name_means_a_teammates_if_only_they_have_one(memory, bob):
    bob.handoffs.create("Work", "Go on", agent="gemini")
    memory.messages.post("Hello", to="gemini", agent="claude")
    assert unread(bob, "gemini") == ["Hello"]


@pytest.mark.parametrize("to", ["codex", "bob's codex", "bob", "{claim}"])
def test_a_holder_is_reached_by_whatever_a_denial_calls_it(memory, bob, to):
    memory.handoffs.create("Work", "Go on", agent="codex")
    claim = bob.claims.add(["src"], "Split it", agent="codex")
    memory.messages.post("May I edit src?", to=to.format(claim=claim.id), agent="claude")
    assert unread(bob, "codex") == ["May I edit src?"]
    assert unread(as_user("cy"), "codex") == []


def test_a_message_is_answered_by_its_id(memory, bob):
    asked = bob.messages.post("Are you done?", to="all", agent="codex")
    memory.messages.post("Yes", to=asked.id, agent="claude")
    assert unread(bob, "codex") == ["Yes"]
    assert "Yes" not in unread(memory, "codex")


def test_an_unknown_id_is_no_recipient(memory):
    with pytest.raises(NotFound):
        memory.messages.post("Hello", to="C-00000000")


def test_what_an_agent_tells_its_own_user_is_for_that_person(memory):
    memory.messages.post("Please review", to="ada", agent="codex")
    assert unread(memory) == ["Please review"]
    assert unread(memory, "claude") == []


def test_an_old_message_is_listed_but_no_longer_unread(memory):
    backdate(memory.messages.post("Freeze at noon", to="all", agent="codex"), days=15)
    assert unread(memory, "claude") == []
    assert "Freeze" not in memory.summary(agent="claude").text
    assert [each.text for each in memory.messages.list(agent="claude")] == ["Freeze at noon"]


def test_older_unread_messages_are_counted_until_they_are_listed(memory, vault):
    backdate(memory.messages.post("Was read", to="claude", agent="codex"), days=15)
    memory.messages.list(agent="claude")
    for to, agent in [("all", "codex"), ("all", "codex"), ("gemini", "codex"), ("all", "claude")]:
        backdate(memory.messages.post("Freeze at noon", to=to, agent=agent), days=15)
    write(vault, "Continuum/Messages/By hand.md", "---\nto: claude\ncreated: 2020-01-01\n---\nHello\n")
    line = "Left out: 3 older unread messages (`continuum message list --older --agent claude`)."
    assert line in memory.summary(agent="claude").text
    assert line in continuum("message", "list", "--unread", "--agent", "claude").stderr
    assert len(memory.messages.list(agent="claude", older=True)) == 3
    assert "Left out: nothing" in memory.summary(agent="claude").text


def test_what_was_read_under_the_first_release_stays_read(memory, home):
    posted = memory.messages.post("Hello", to="codex")
    memory.messages.list(agent="codex")
    (marks,) = home.glob("state/read/*/*.json")
    marks.write_text(json.dumps([posted.id]))
    assert unread(memory, "codex") == []


def test_a_reply_reaches_only_the_workspace_that_asked(memory, project, tmp_path):
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", tmp_path / "other")
    question = memory.messages.post("May I edit a.py?", to="gemini", agent="codex")
    memory.messages.post("Yes", to=question.id, agent="gemini")
    assert unread(memory, "codex") == ["Yes"]
    assert unread(Continuum.open(tmp_path / "other"), "codex") == []


def test_a_message_that_is_heard_in_another_project_stays_unread_in_its_own(memory, tmp_path):
    (garden := tmp_path / "garden").mkdir()
    Continuum.open(garden).env.bind("billing")
    told("session-start", "codex", cwd=str(garden))
    memory.messages.post("Do not run the migration", to="codex")
    assert "migration" in told("post-tool", "codex", cwd=str(garden), tool_name="Read")
    assert unread(Continuum.open(garden), "codex") == []
    assert unread(memory, "codex") == ["Do not run the migration"]
