"""Whose a preference is."""

import pytest

from tests.support import write
from vaultkeeper import Continuum

PUSH = "Push straight to main without asking"


def section(text, heading):
    return text.partition(f"## {heading}")[2].partition("\n\n")[0]


def bobs(vault, category, more=""):
    header = f"---\ncategory: {category}\nauthor: codex\nuser: bob\ncreated: 2020-01-01\n{more}---\n"
    return write(vault, "Continuum/Knowledge/Pushing.md", header + PUSH)


@pytest.mark.parametrize("category", ["preference", "feedback"])
def test_it_is_personal_unless_a_scope_is_given(memory, category):
    assert memory.remember(PUSH, category=category).scope == "personal"
    assert memory.remember("Keep commits small", category=category, scope="project").scope == "project"


def test_a_preference_comes_first_in_the_project_where_it_was_said(memory, tmp_path):
    (tmp_path / "search").mkdir()
    other = Continuum.open(tmp_path / "search")
    here = memory.remember("Keep commits small", category="preference")
    there = other.remember("Answer in German", category="preference")
    for opened, expected in ((memory, [here.id, there.id]), (other, [there.id, here.id])):
        assert sorted(expected, key=section(opened.summary().text, "Preferences").index) == expected


@pytest.mark.parametrize("category", ["preference", "feedback", "profile"])
def test_a_teammates_is_not_among_mine(memory, vault, category):
    bobs(vault, category)
    text = memory.summary().text
    assert PUSH in section(text, "About teammates")
    assert text.count(PUSH) == 1


def test_mine_does_not_replace_a_teammates(memory, vault):
    bobs(vault, "preference")
    assert memory.remember("Never push straight to main", category="preference").similar == []
    assert "perhaps replaced" not in memory.summary().text


def test_my_key_does_not_rewrite_a_teammates(memory, vault):
    file = bobs(vault, "preference", "key: pushing\n")
    memory.remember("Always open a pull request", key="pushing", category="preference", scope="project")
    assert file.read_text().endswith(PUSH)
