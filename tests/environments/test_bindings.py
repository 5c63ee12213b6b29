import shlex

import pytest

from tests.support import continuum, data, envelope, git, write
from vaultkeeper import Continuum


@pytest.fixture
def folders(tmp_path):
    return [write(tmp_path, f"{name}/README.md", name).parent for name in "abc"]


def test_init_groups_projects_in_one_step_and_again_changes_nothing(folders):
    a, b, c = folders
    first = data("init", "--name", "shop", "--project", a, "--project", b)
    assert (first["projects"], first["changed"]) == (["a", "b"], True)
    assert data("init", "--name", "shop", "--project", a, "--project", b)["changed"] is False
    assert data("init", "--name", "other", "--project", c, "--project", b)["environment"] == first["environment"]
    assert [[project["name"] for project in each["projects"]] for each in data("env", "list")] == [["a", "b", "c"]]


def test_projects_of_different_environments_are_not_grouped_and_nothing_changes(folders):
    for folder in folders[:2]:
        continuum("init", cwd=folder)
    before = data("env", "list")
    arguments = [part for folder in reversed(folders) for part in ("--project", folder)]
    assert "different environments" in continuum("init", "--name", "shop", *arguments, status=1).stderr
    assert data("env", "list") == before


def test_bind_and_unbind(memory, folders):
    memory.remember("The pump is loud")
    assert data("env", "resolve", cwd=folders[0])["environment"] is None
    assert (
        envelope("env", "bind", "--env", "nope", cwd=folders[0], status=1)["error"]["remedy"] == "There are: billing."
    )
    assert data("env", "bind", "--env", "Billing", "--as", "web", cwd=folders[0])["project"] == "web"
    assert len(data("recall", "pump", cwd=folders[0])) == 1
    continuum("env", "unbind", cwd=folders[0])
    assert (data("recall", "pump", cwd=folders[0]), len(memory.recall("pump"))) == ([], 1)


def test_a_worktree_shares_the_project_and_is_another_workspace(memory, project, tmp_path):
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "Start")
    git(project, "worktree", "add", tmp_path / "lane")
    here, there = memory.env.resolve(), Continuum.open(tmp_path / "lane").env.resolve()
    assert (there.project, there.root, there.checkout) == ("billing", project, tmp_path / "lane")
    assert there.workspace != here.workspace == memory.env.resolve().workspace


@pytest.mark.parametrize("new_place", ["renamed", "elsewhere/a"])
def test_a_moved_project_is_told_the_command_that_mends_it(folders, tmp_path, new_place):
    continuum("remember", "The pump is loud", cwd=folders[0])
    (tmp_path / "elsewhere").mkdir()
    moved = folders[0].rename(tmp_path / new_place)
    for command in (["recall", "pump"], ["remember", "More"], ["summary"]):
        error = envelope(*command, cwd=moved, status=1)["error"]
    assert envelope("recall", "pump", cwd=folders[1])["ok"]
    continuum(*shlex.split(error["remedy"].splitlines()[0])[2:], cwd=moved)
    assert data("recall", "pump", cwd=moved)[0]["project"] == data("env", "resolve", cwd=moved)["project"] == "a"
    assert len(data("env", "list")[0]["projects"]) == 1
