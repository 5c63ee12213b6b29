"""Sharing is chosen, project by project."""

import os
import subprocess

import pytest

from tests.platforms import needs_git
from tests.support import COMMAND, continuum, data, envelope, git, tree, write
from vaultkeeper import Continuum
from vaultkeeper.environments.sharing import check_writing
from vaultkeeper.errors import CannotBind, NeedsConfirmation

WITH_PASSWORD = "https://ada:" + "hunter2@example.com/team.git"
SHOWN = "https://example.com/team.git"


def everything_in(remote):
    return git(remote, "cat-file", "--batch-all-objects", "--batch").stdout


@pytest.mark.parametrize("given", ["", "Continuum"])
def test_a_side_project_gets_its_own_environment_and_the_team_nothing(work, vault, remote, new_project, given):
    work.handoffs.create("Cap retries", "Deploy the cap")
    garden = new_project("garden")
    garden.remember("The tulips came first")
    done = garden.init(vault=vault / given)
    garden.remember("The tulips are red")
    work.sync.run()
    assert (done.environment.folder, done.remotes) == (vault / "Continuum-garden", [])
    assert len(garden.recall("tulips")) == 2
    assert b"tulips" not in everything_in(remote)
    assert "Deploy the cap" not in garden.summary().text


@pytest.mark.parametrize(
    "command",
    [
        ["init", "--vault", "../Notes", "--name", "billing"],
        ["init", "--name", "billing"],
        ["env", "bind", "--env", "billing"],
    ],
)
def test_joining_by_name_says_who_will_see_the_notes(work, vault, tmp_path, new_project, command):
    git(vault / "Continuum", "remote", "set-url", "origin", WITH_PASSWORD)
    shop = new_project("shop")
    done = continuum(*command, cwd=tmp_path / "shop")
    assert f"whoever can read {SHOWN} will see them" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr
    assert data(*command, cwd=tmp_path / "shop")["remotes"] == [SHOWN]
    assert shop.env.resolve().environment.name == "billing"


@needs_git
def test_an_environment_with_no_remote_is_joined(memory, vault, new_project):
    memory.sync.init()
    assert new_project("shop").init(vault=vault).environment.name == "billing"


def test_the_remote_of_the_users_own_repository_counts(memory, vault, new_project):
    git(vault, "init")
    assert new_project("shop").init(vault=vault).environment.name == "billing"
    git(vault, "remote", "add", "backup", WITH_PASSWORD)
    done = new_project("garden").init(vault=vault)
    assert (done.environment.name, done.remotes) == ("garden", [SHOWN])
    write(vault, ".gitignore", "Continuum-secret/\n")
    assert new_project("secret").init(vault=vault).remotes == []


def test_a_shared_environment_that_this_machine_does_not_know_needs_its_name(work, vault, home, remote, new_project):
    (home / "state/bindings.json").unlink()
    garden = new_project("garden")
    with pytest.raises(CannotBind, match="whoever can read"):
        garden.init(vault=vault / "Continuum")
    assert garden.init(vault=vault).neighbours == ["billing"]
    assert work.init(vault=vault).environment.name == "billing-2"
    assert work.init(vault=vault, name="billing").remotes == [remote]


def test_a_shared_environment_moves_into_a_vault_without_merging(memory, vault, remote, new_project):
    shop = new_project("shop")
    shop.sync.init(remote)
    shop.sync.run()
    done = shop.init(vault=vault)
    assert (done.environment.folder, done.remotes) == (vault / "Continuum-shop", [remote])
    assert shop.sync.run().sent == []


@pytest.mark.parametrize(
    "options", [{}, {"name": "other"}, {"vault": "../Notes"}, {"vault": "../Empty", "name": "new"}]
)
def test_grouping_with_a_shared_project_needs_the_name(work, project, tmp_path, new_project, options):
    garden = new_project("garden")
    (tmp_path / "Empty").mkdir()
    projects = [tmp_path / "garden", project]
    with pytest.raises(CannotBind, match="garden would join"):
        garden.init(projects=projects, **options)
    assert garden.env.resolve().environment is None
    assert garden.init(projects=projects, name="billing").projects == ["garden", "billing"]


@pytest.mark.parametrize("still_bound", [True, False])
def test_joining_does_not_drag_another_projects_notes_along(work, vault, new_project, still_bound):
    shop, garden = new_project("shop"), new_project("garden")
    shop.init()
    garden.init(name="shop")
    garden.remember("The tulips are red")
    if not still_bound:
        garden.env.unbind()
    before = tree(vault)
    with pytest.raises(CannotBind, match="notes of garden"):
        shop.init(vault=vault, name="billing")
    assert tree(vault) == before


def test_a_project_that_names_the_shared_environment_brings_its_own_notes(work, vault, remote, new_project):
    shop = new_project("shop")
    shop.init(vault=vault)
    shop.remember("The till is new")
    done = shop.init(vault=vault, name="billing")
    assert (done.moved, done.remotes, done.neighbours) == (1, [remote], [])


def test_a_first_note_in_a_folder_of_the_vault_is_not_shared(work, vault):
    folder = write(vault, "Garden/Plan.md", "Plan").parent
    assert not Continuum.open(folder).remember("The tulips are red").file.is_relative_to(vault)


def test_standing_in_the_vault_is_not_choosing_to_share(work, vault):
    with pytest.raises(CannotBind, match="whoever can read"):
        check_writing(Continuum.open(vault).env.resolve(), vault)
    check_writing(Continuum.open(vault / "Continuum").env.resolve(), vault / "Continuum")


def test_sync_init_names_the_one_project(memory, remote):
    assert "will see the notes of: billing." in continuum("sync", "init", remote).stdout


@pytest.mark.parametrize("presence", ["bound", "Knowledge/Tulips.md", "Projects/garden/Checklist.md"])
def test_sync_init_needs_a_confirmation_for_several_projects(memory, vault, remote, new_project, presence):
    if presence == "bound":
        new_project("garden").init(vault=vault)
    elif presence.startswith("Knowledge"):
        write(vault / "Continuum", presence, "---\nproject: garden\n---\nTulips")
    else:
        write(vault / "Continuum", presence, "- [ ] Tulips")
    before = tree(vault)
    error = envelope("sync", "init", remote, status=3)["error"]
    assert error["message"].endswith(": billing, garden.")
    assert tree(vault) == before
    assert data("sync", "init", remote, "--yes")["projects"] == ["billing", "garden"]


def test_a_project_with_only_private_notes_is_not_shared(memory, vault, remote):
    write(vault, "Continuum/Knowledge/Tulips.md", "---\nproject: garden\nprivate: true\n---\nTulips")
    assert memory.sync.init(remote).projects == ["billing"]


def test_another_remote_needs_the_confirmation_again_but_the_same_does_not(work, remote, tmp_path, new_project):
    new_project("shop").init(name="billing")
    git(tmp_path, "init", "--bare", "other.git")
    assert work.sync.init(remote).projects == ["billing", "shop"]
    with pytest.raises(NeedsConfirmation):
        work.sync.init(str(tmp_path / "other.git"))
    assert work.sync.status().remote == remote


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 3)])
def test_a_terminal_is_asked(memory, vault, remote, new_project, answer, status):
    new_project("garden").init(vault=vault)
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [COMMAND, "sync", "init", remote]
    done = subprocess.run(command, stdin=terminal, stdout=terminal, stderr=subprocess.PIPE, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert b"billing, garden. Share them all?" in done.stderr
    assert done.returncode == status
    assert (vault / "Continuum/.git").exists() == (status == 0)


def test_a_dry_run_lists_everything(work, vault):
    for number in range(30):
        write(vault, f"Continuum/Knowledge/Fact {number}.md", f"Fact {number}")
    assert continuum("sync", "--dry-run").stdout.count("Knowledge/Fact") == 30
    assert "and 10 more" in continuum("sync", "status").stdout


@pytest.mark.parametrize("named", ["the environment", "each project"])
def test_a_move_into_a_repository_with_a_remote_takes_no_other_project_unasked(vault, new_project, tmp_path, named):
    shop, garden = new_project("shop"), new_project("garden")
    shop.init()
    garden.init(name="shop")
    garden.remember("The hose leaks")
    git(vault, "init")
    git(vault, "remote", "add", "wiki", WITH_PASSWORD)
    with pytest.raises(CannotBind, match="also move the notes of garden"):
        shop.init(vault=vault)
    assert not (vault / "Continuum").exists()
    options = ["--name", "shop"]
    if named == "each project":
        options = ["--project", ".", "--project", garden.env.resolve().root]
    assert SHOWN in continuum("init", "--vault", vault, *options, cwd=shop.env.resolve().root).stdout
