"""Letter case counts in code, and not in prose."""

import pytest

from tests.support import continuum, write
from vaultkeeper.errors import Retracted
from vaultkeeper.memory.letter_case import spell_code_differently
from vaultkeeper.vault.text import fingerprint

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


def test_a_plain_word_in_another_case_is_pointed_out(memory):
    old = memory.remember("Set the level to DEBUG")
    assert f"--supersedes {old.id}" in continuum("remember", "Set the level to debug").stderr
    assert "letter case" not in continuum("remember", "set the level to DEBUG").stderr


@pytest.mark.parametrize(("before", "after"), [(FORCED, SAFE), (SAFE.lower(), FORCED)])
def test_importing_again_takes_a_flag_in_another_case(memory, tmp_path, before, after):
    for text in (before, after):
        continuum("import", "markdown", write(tmp_path, "Git.md", text))
    assert [hit.snippet for hit in memory.recall("branch")] == [after]


def test_an_earlier_versions_import_is_not_repeated_and_a_change_of_case_is_named(memory, tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("vaultkeeper.importers.markdown._EXACT", "")
        earlier.setattr("vaultkeeper.importers.markdown.exact_fingerprint", fingerprint)
        memory.imports.markdown(write(tmp_path, "Git.md", FORCED))
    file = write(tmp_path, "Git.md", SAFE)
    assert "differ in the letter case" in continuum("import", "markdown", file).stderr
    assert "letter case" not in continuum("import", "markdown", file).stderr
    assert len(memory.recall("branch")) == 1
