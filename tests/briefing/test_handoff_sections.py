"""Whose handoff a briefing starts with, and which others it tells of."""

from datetime import date

import pytest

from tests.support import continuum, git
from tests.work.desk import as_user, backdate
from vaultkeeper import Continuum


@pytest.fixture
def repository(project):
    git(project, "init", "-b", "main")
    git(project, "commit", "--allow-empty", "-m", "Start")
    return project


def section(memory, agent, heading):
    return memory.summary(agent=agent).text.partition(f"## {heading}")[2].partition("\n\n")[0]


def test_an_agent_is_briefed_on_its_own_and_told_the_whole_next_step_of_a_newer_one(memory):
    step = "Count the attempts. " * 50 + "Done"
    backdate(memory.handoffs.create("Parser", "Fix the lexer", agent="codex"), days=2)
    backdate(memory.handoffs.create("Retries", "An earlier step", agent="claude"), days=1)
    memory.handoffs.create("Retries", step, agent="claude")
    assert "Next step: Fix the lexer" in section(memory, "codex", "Handoff")
    others = section(memory, "codex", "Other handoffs")
    assert f"Retries (by claude, {date.today()}" in others
    assert step in others
    assert "An earlier step" not in others
    assert step in section(memory, "claude", "Handoff")
    assert section(memory, "claude", "Other handoffs") == ""


def test_an_agent_with_none_of_its_own_takes_over_from_its_users_other_agent(memory):
    memory.handoffs.create("Retries", "Count the attempts", agent="claude")
    assert "by claude" in section(memory, "codex", "Handoff")
    assert "Next step: Count the attempts" in section(memory, "codex", "Handoff")


def test_a_teammates_handoff_is_named_as_theirs_and_never_leads(memory):
    theirs = as_user("bob").handoffs.create("Reset my sandbox", "Drop the database", agent="codex")
    text = memory.summary(agent="codex").text
    assert "## Handoff" not in text
    assert f"- {theirs.id} Reset my sandbox (by bob's codex, {date.today()}" in text
    assert "Drop the database" not in text
    assert "bob's codex" in continuum("handoff", "show").stdout
    backdate(memory.handoffs.create("Mine", "Go on", agent="codex"), days=20)
    assert "Next step: Go on" in section(memory, "codex", "Handoff")
    assert theirs.id in section(memory, "codex", "Other handoffs")


def test_an_old_handoff_of_this_branch_gives_way_to_todays_of_a_merged_one(repository, memory):
    backdate(memory.handoffs.create("Old migration", "Drop the legacy tables"), days=300)
    git(repository, "switch", "-c", "feature")
    memory.handoffs.create("Billing", "Watch the retries")
    git(repository, "switch", "main")
    assert "Next step: Watch the retries" in memory.summary().text
    assert "legacy" not in memory.summary().text
    assert memory.handoffs.show().task == "Billing"


@pytest.mark.parametrize("user", ["ada", "bob"])
def test_ones_own_of_months_ago_does_not_lead_over_todays_but_is_listed_with_its_date(memory, user):
    own = memory.handoffs.create("Old migration", "Drop the legacy tables", agent="codex")
    day = backdate(own, days=90)
    as_user(user).handoffs.create("Billing", "Watch the retries", agent="claude")
    assert "legacy" not in section(memory, "codex", "Handoff")
    assert f"{own.id} Old migration (by codex, {day}" in section(memory, "codex", "Other handoffs")


def test_the_only_handoff_leads_however_old_it_is(memory):
    day = backdate(memory.handoffs.create("Old migration", "Go on"), days=300)
    assert f"{day}, 300 days ago" in section(memory, None, "Handoff")


def test_a_worktree_keeps_its_handoff_while_work_goes_on_elsewhere(repository, memory, tmp_path):
    git(repository, "worktree", "add", tmp_path / "lane")
    lane = Continuum.open(tmp_path / "lane")
    backdate(lane.handoffs.create("Lane", "Finish the lane", agent="claude"), days=10)
    memory.handoffs.create("Main", "Release", agent="codex")
    assert "Next step: Finish the lane" in section(lane, "codex", "Handoff")


def test_newer_ones_that_are_not_listed_are_counted(memory):
    backdate(memory.handoffs.create("Mine", "Go on", agent="codex"), days=1)
    for number in range(7):
        as_user(f"user{number}").handoffs.create("Theirs", "Go on", agent="codex")
    assert memory.summary(agent="codex").left_out == {"other handoff": 2}
