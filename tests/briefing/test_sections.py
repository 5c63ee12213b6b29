"""What a briefing says of the work, and what gives way when there is too much."""

import re
from datetime import date, timedelta

import pytest

from tests.support import write
from tests.work.desk import as_user, backdate, told

CHECKLIST = "Continuum/Projects/billing/Checklist.md"
BACKLOG = "Continuum/Projects/billing/Backlog.md"


@pytest.fixture
def desk(memory):
    """A desk with all that must not be pushed out. Returns the ids."""
    pins = [memory.remember(f"Rule {name}: " + f"mind the {name} " * 20) for name in ("walrus", "falcon", "otter")]
    for pin in pins:
        memory.pin(pin.id)
    claims = [memory.claims.add([f"src/{number}"], "Split it", agent="gemini") for number in range(5)]
    message = memory.messages.post("Deploys are frozen", to="all", agent="gemini")
    task = memory.tasks.create("Mine", assignee="claude")
    return [each.id for each in (*pins, *claims, message, task)]


def long_list(count):
    return "".join(
        f"- [ ] Port module {number} to the new client, and update its tests too\n" for number in range(count)
    )


@pytest.mark.parametrize("count", [120, 1000])
def test_a_long_checklist_and_handoff_push_out_no_claim_pin_message_or_task(memory, vault, desk, count):
    write(vault, CHECKLIST, long_list(count) + "- [/] In hand\n")
    memory.handoffs.create("Retries", "Count the attempts. " * count)
    text = told("session-start")
    assert [each for each in desk if each not in text] == []
    assert "Next step: Count the attempts." in text
    assert "[/] In hand" in text
    assert re.search(r"Left out: .*\d+ open items", text)
    assert 9000 < len(text.encode()) <= 9800


def test_a_checklist_that_nearly_fills_a_size_moves_the_briefing_to_the_next(memory, vault, desk):
    write(vault, CHECKLIST, long_list(30))
    briefing = memory.summary("compact", agent="claude")
    assert [each for each in desk if each not in briefing.text] == []
    assert briefing.mode == "normal"


def test_a_long_task_pushes_out_no_claim_pin_or_message(memory, vault, desk):
    write(vault, "Continuum/Tasks/Huge.md", "## Intent\n" + "No loops. " * 5000 + "\n## Steps\n" + long_list(500))
    text = memory.context("claude", task="Huge").text
    assert [each for each in desk[:-1] if each not in text] == []
    assert "Port module 0 " in text


def test_items_dropped_lately_are_listed_whether_swept_or_not(memory, vault):
    write(vault, BACKLOG, f"## {date.today() - timedelta(days=60)}\n- [-] Use SOAP\n")
    write(vault, CHECKLIST, "- [-] Use Redis\n  too costly\n- [-] Shard it\n- [x] Tidy up\n- [ ] Use Kafka\n")
    memory.checklist.sweep()
    memory.checklist.drop("Use Kafka")
    memory.checklist.add("Shard it")
    briefing = memory.summary()
    assert briefing.text.partition("## Dropped")[2].partition("\n\n")[0].splitlines()[1:] == [
        f"- (by {date.today()}) Use Kafka",
        f"- (by {date.today()}) Use Redis (too costly)",
    ]
    assert briefing.left_out == {}


def test_a_private_backlog_stays_out(memory, vault):
    write(vault, BACKLOG, "---\nprivate: true\n---\n- [-] walrus\n")
    assert "walrus" not in memory.summary().text


def test_comments_are_left_out_of_every_section(memory, vault):
    write(vault, CHECKLIST, "---\ntopic: Ship %%walrus%%\n---\n- [ ] One %%walrus%%\n- [-] Two\n%%\n- [ ] walrus\n")
    write(vault, "Continuum/Handoffs/Typed.md", "## Next step\nRun `%%time` %%walrus\n## Notes\nwalrus%%\nMind the cap")
    memory.messages.post("Hello %%walrus%%", to="all", agent="codex")
    memory.claims.add(["src"], "Split %%walrus%%", agent="codex")
    task = memory.tasks.create("Review %%walrus%%", intent="No loops %%walrus\nwalrus%%", plan="Read %%walrus%%")
    text = memory.summary().text + memory.context("reviewer", task=task.id).text
    assert "walrus" not in text
    assert "Next step: Run `%%time`" in text
    assert "Mind the cap" in text


def test_each_record_has_its_date_and_a_teammates_its_owner(memory):
    bob = as_user("bob")
    records = [
        bob.tasks.create("Ready"),
        bob.claims.add(["src"], "Split it", agent="codex"),
        bob.messages.post("Hello", to="all", agent="codex"),
        bob.handoffs.create("Retries", "Go on", agent="codex"),
    ]
    days = [backdate(record, days=3) for record in records]
    lines = memory.summary(agent="codex").text.splitlines()
    for record, day in zip(records, days, strict=True):
        (line,) = [line for line in lines if record.id in line]
        assert day in line
        assert "bob" in line


def test_a_task_of_a_teammates_agent_of_the_same_name_is_not_mine(memory):
    theirs = as_user("bob").tasks.create("Rewrite billing", assignee="codex")
    mine = memory.tasks.create("Cap the retries", assignee="codex")
    text = memory.summary(agent="codex").text
    assert f"## My tasks\n- {mine.id} Cap the retries (P2, {date.today()})" in text
    assert theirs.id not in text
