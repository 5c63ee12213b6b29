"""Which of two memories is the later word, and when neither replaces the other."""

import os
import time

import pytest

from tests.support import write
from vaultkeeper.errors import Retracted

DAY = 86400


def marked(memory):
    """Return the end of each briefing line that is marked as perhaps replaced."""
    lines = [line for line in memory.summary().text.splitlines() if "[perhaps replaced" in line]
    return [line.rpartition(" (")[0].split()[-1] for line in lines]


def typed(vault, name, text, days_ago):
    file = write(vault, f"Continuum/Knowledge/{name}.md", text)
    os.utime(file, (time.time() - days_ago * DAY,) * 2)
    return file


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Staging Postgres listens on 6543", "Production Postgres listens on 5432"),
        ("Frontend tests run with vitest", "Backend tests run with pytest"),
        ("Alice reviews changes to billing", "Bob reviews changes to search"),
        ("Staging runs Postgres 16 in Frankfurt", "Production runs Postgres 16 in Frankfurt"),
    ],
)
def test_the_like_said_of_another_thing_replaces_nothing(memory, first, second):
    memory.remember(first)
    memory.remember(second)
    assert marked(memory) == []


def test_a_fact_that_is_changed_back_is_the_latest_word(memory):
    memory.remember("The pool size is 10")
    twenty = memory.remember("The pool size is 20")
    assert marked(memory) == ["10"]
    assert [each.id for each in memory.remember("The pool size is 10").similar] == [twenty.id]
    assert marked(memory) == ["20"]


def test_a_correction_by_hand_is_the_latest_word(memory):
    first = memory.remember("Cron runs hourly at minute 5")
    memory.remember("Cron runs hourly at minute 10")
    assert marked(memory) == ["5"]
    first.file.write_text(first.file.read_text().replace("minute 5\n", "minute 30\n"))
    assert marked(memory) == ["10"]


def test_saving_an_undated_note_does_not_make_it_newer(memory, vault):
    old = typed(vault, "Redis", "Redis lives on host alpha\n", 300)
    typed(vault, "Cache", "Redis lives on host beta\n", 100)
    dates = [hit.date for hit in memory.recall("redis")]
    old.write_text("Redis lives on host alpha\n\n")
    assert marked(memory) == ["alpha"]
    assert [hit.date for hit in memory.recall("redis")] == dates


def test_undated_notes_that_arrive_together_are_not_marked(memory, vault):
    typed(vault, "Redis", "Redis lives on host alpha\n", 0)
    typed(vault, "Cache", "Redis lives on host beta\n", 0)
    assert marked(memory) == []


def test_feedback_that_supersedes_a_shared_fact_is_personal(memory):
    fact = memory.remember("Answers should be long")
    assert memory.remember("Keep it short for me", category="feedback", supersedes=fact.id).scope == "personal"


@pytest.mark.parametrize("between", [".\n", "\n", ". ", "; "])
def test_a_fact_in_lower_case_is_a_fact_of_its_own(memory, vault, between):
    text = f"---\nkey: staging\n---\nStaging listens on 5432{between}pgbouncer must be restarted after a failover\n"
    file = typed(vault, "Staging", text, 1)
    memory.remember("Staging listens on 6543", key="staging")
    assert "5432" not in file.read_text()
    assert "pgbouncer must be restarted after a failover" in file.read_text()


@pytest.mark.parametrize(
    ("retracted", "opposite"),
    [
        ("Copy the data from staging to production", "Copy the data from production to staging"),
        ("Run migrations before deploying the code", "Deploy the code before running migrations"),
        ("The frontend tests run with vite", "The frontend tests run with vitest"),
    ],
)
def test_the_guard_lets_an_opposite_through(memory, retracted, opposite):
    memory.forget(memory.remember(retracted).id, "It was wrong")
    with pytest.raises(Retracted):
        memory.remember(retracted)
    assert not memory.remember(opposite).existing


def test_a_fact_that_is_taken_out_of_a_pinned_note_stays_pinned(memory, vault):
    typed(vault, "Servers", "---\npinned: true\n---\n- Staging listens on 5432\n- Backups run at night\n", 1)
    new = memory.remember("Staging listens on 6543", supersedes="Servers")
    assert memory.show(new.id).properties["pinned"] == "true"
