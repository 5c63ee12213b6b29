"""Letter case counts in code, and not in prose."""

import pytest

from vaultkeeper.errors import Retracted
from vaultkeeper.memory.letter_case import spell_code_differently

FORCED, SAFE = "Use git branch -D to clean up", "Use git branch -d to clean up"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FORCED, SAFE),
        ("Use -d, not -D.", "Use -D, not -d."),
        ("It is in src/Auth", "It is in src/auth"),
        ("Read README.md.", "Read readme.md."),
        ("Set http_proxy", "Set HTTP_PROXY"),
        ("Print $Path", "Print $PATH"),
        ("The field is userId", "The field is userid"),
        ("Call it TimeSpan", "Call it Timespan"),
        ("Call Close() first", "Call close() first"),
        ("Format it with %Y", "Format it with %y"),
        ("The limit is 5m", "The limit is 5M"),
        ("Run `make Test`", "Run `make test`"),
        ("Run\n```\nmake Test\n```", "Run\n```\nmake test\n```"),
    ],
)
def test_case_counts_in_code(one, other):
    assert spell_code_differently(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Don't push (ever), e.g. at 3am.", "DON'T PUSH (EVER), E.G. AT 3AM."),
        ("We use GitHub and PostgreSQL", "we use github and postgresql"),
        ("Git: run `git branch -d`", "git: Run `git branch -d`"),
        ("A **follow-up** is in [[Plan]]", "a **Follow-Up** is in [[plan]]"),
        ("Über Nacht läuft es", "über nacht läuft es"),
    ],
)
def test_case_does_not_count_in_prose(one, other):
    assert not spell_code_differently(one, other)


def test_a_flag_in_another_case_is_remembered_and_the_old_memory_is_named(memory):
    old = memory.remember(FORCED)
    new = memory.remember(SAFE)
    assert not new.existing
    assert [each.id for each in new.similar] == [old.id]
    assert memory.remember("use Git branch -d to clean up").id == new.id
    assert memory.memory.dedup() == []


def test_a_retracted_flag_can_be_put_right_and_does_not_come_back(memory):
    memory.forget(memory.remember(FORCED).id, "It loses work")
    assert not memory.remember(SAFE).existing
    with pytest.raises(Retracted):
        memory.remember("use Git branch -D to clean up")
