"""A project is the same project from anywhere in it, however git has laid it out."""

import json
import subprocess

import pytest

from tests.support import continuum, git, write
from vaultkeeper import Continuum
from vaultkeeper.environments.bound_folders import may_be_bound
from vaultkeeper.errors import ProjectMoved
from vaultkeeper.system.git import head_and_changes


def repository(folder, *options):
    write(folder, "src/pump.c", "int pump;\n")
    git(folder, "init", *options)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    return folder


def add_submodule(outer, source, path):
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", source, path)
    git(outer, "commit", "-m", "Add a submodule")
    check_out_submodules(outer)


def check_out_submodules(checkout):
    git(checkout, "-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive")


def worktree(checkout, folder):
    git(checkout, "worktree", "add", "--detach", folder)
    return folder


def place(folder):
    return Continuum.open(folder).env.resolve()


def claim(folder, path):
    continuum("claim", "add", path, "--purpose", "Rework", "--agent", "codex", cwd=folder)


def is_denied(folder, path):
    event = {"session_id": "one", "cwd": str(folder), "tool_name": "Edit", "tool_input": {"file_path": path}}
    return "deny" in continuum("hook", "pre-tool", "--host", "claude", input=json.dumps(event), cwd=folder).stdout


def commit_errors(checkout, path):
    write(checkout, path, "changed\n")
    git(checkout, "add", path)
    command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.org", "commit", "-m", "Change"]
    return subprocess.run(command, cwd=checkout, capture_output=True, text=True).stderr


@pytest.fixture
def core(project, tmp_path):
    """A submodule of the project, which has the submodule `deep` in turn."""
    add_submodule(repository(tmp_path / "core"), repository(tmp_path / "deep"), "deep")
    add_submodule(repository(project), tmp_path / "core", "libs/core")
    return project / "libs/core"


def test_submodules_and_git_folders_are_in_the_project_and_its_workspace(memory, project, core, tmp_path, home):
    (tmp_path / "link").symlink_to(core)
    for folder in (
        core,
        core / "deep/src",
        tmp_path / "link",
        project / ".git/refs",
        project / ".git/modules/libs/core",
    ):
        assert place(folder) == place(project)
        assert may_be_bound(str(home), str(folder.resolve()))


def test_init_in_a_submodule_binds_the_whole_project(project, core):
    assert Continuum.open(core / "deep").init().root == project


def test_a_submodule_that_keeps_its_own_git_folder_is_in_the_project(memory, project):
    inner = repository(repository(project) / "a #1")
    git(project, "submodule", "add", "./a #1", "a #1")
    assert place(inner) == place(project)


def test_a_submodule_in_a_worktree_is_in_that_workspace(memory, project, core, tmp_path):
    lane = worktree(project, tmp_path / "lane")
    check_out_submodules(lane)
    assert place(lane / "libs/core/deep") == place(lane)
    assert place(lane).project == "billing"


def test_a_worktree_of_a_submodule_names_files_as_the_project_does(memory, project, core, tmp_path):
    lane = worktree(core, tmp_path / "lane")
    claim(project, "libs/core/src/pump.c")
    assert not is_denied(lane, "src/other.c")
    assert is_denied(lane, "src/pump.c")
    Continuum.open(lane).remember("The pump is an integer", files=["src/pump.c"])
    assert "libs/core/src/pump.c" in memory.recall("integer")[0].file.read_text()


def test_a_commit_in_a_submodule_is_stopped_by_a_claim(memory, project, core, tmp_path):
    claim(worktree(project, tmp_path / "lane"), "libs/core/src/pump.c")
    continuum("connect", "git")
    assert "claimed by codex" in commit_errors(core, "src/pump.c")
    continuum("disconnect", "git")
    assert commit_errors(core, "src/pump.c") == ""


def test_changes_in_a_submodule_are_named(project, core):
    write(core, "deep/src/pump.c", "changed\n")
    assert head_and_changes(project)[1] == ["libs/core/deep/src/pump.c"]


def test_a_submodule_can_be_bound_apart_and_is_missed_when_it_moves(memory, project, core, tmp_path, new_project):
    new_project("library").init()
    Continuum.open(core).env.bind("library")
    lane = worktree(project, tmp_path / "lane")
    check_out_submodules(lane)
    assert place(core / "deep").environment.name == "library"
    assert place(lane / "libs/core").environment.name == "library"
    assert place(project).environment.name == "billing"
    git(project, "mv", "libs/core", "libs/kernel")
    with pytest.raises(ProjectMoved):
        place(project / "libs/kernel")


@pytest.mark.parametrize("bare", ["shop.git", "shop/.bare"])
def test_the_worktrees_of_a_bare_repository_are_one_project(tmp_path, bare):
    git(tmp_path, "clone", "--bare", repository(tmp_path / "origin"), bare)
    write(tmp_path, "shop/.git", "gitdir: ./.bare\n")
    if bare == "shop.git":
        (tmp_path / "shop/.git").unlink()
    one, two = (worktree(tmp_path / bare, tmp_path / "shop" / name) for name in ("one", "two"))
    Continuum.open(one).init()
    assert place(two).project == "shop"
    assert place(tmp_path / bare / "refs").project == "shop"
    claim(one, "src/pump.c")
    continuum("connect", "git", cwd=one)
    assert "claimed by codex" in commit_errors(two, "src/pump.c")


def test_a_binding_of_the_bare_folder_itself_still_holds(tmp_path):
    (tmp_path / "shop/.bare").mkdir(parents=True)
    Continuum.open(tmp_path / "shop/.bare").init(name="old")
    git(tmp_path, "clone", "--bare", repository(tmp_path / "origin"), "shop/.bare")
    write(tmp_path, "shop/.git", "gitdir: ./.bare\n")
    assert place(worktree(tmp_path / "shop", tmp_path / "shop/one")).environment.name == "old"
    assert place(tmp_path / "shop").environment.name == "old"


@pytest.mark.parametrize("first", ["billing", "lane"])
@pytest.mark.parametrize("store", ["store", "store/.git"])
def test_a_separate_git_folder_joins_its_checkouts_whichever_was_bound(project, tmp_path, first, store):
    (tmp_path / store).parent.mkdir(exist_ok=True)
    lane = worktree(repository(project, "--separate-git-dir", tmp_path / store), tmp_path / "lane")
    root = Continuum.open(tmp_path / first).init().root
    assert place(project).root == root
    assert place(lane).root == root


def test_a_bound_folder_of_a_larger_repository_is_bound_in_its_worktrees(tmp_path):
    api = write(tmp_path, "mono/api/a.py", "a\n").parent
    Continuum.open(api).init()
    lane = worktree(repository(tmp_path / "mono"), tmp_path / "lane")
    assert place(lane / "api").project == "api"
    assert place(lane / "src").project is None
    claim(api, "a.py")
    continuum("connect", "git", cwd=api)
    assert "claimed by codex" in commit_errors(lane, "api/a.py")
    write(lane, "src/pump.c", "changed\n")
    assert head_and_changes(lane / "api")[1] == ["a.py"]


def test_a_claim_holds_in_a_worktree_inside_the_checkout(memory, project):
    lane = worktree(repository(project), project / ".worktrees/lane")
    claim(project, "src/pump.c")
    assert is_denied(lane, "src/pump.c")


def test_a_clone_that_only_lies_in_a_project_gets_none_of_its_memory(memory, project, home):
    clone = repository(repository(project) / "vendor/other")
    assert place(clone).environment is None
    assert not may_be_bound(str(home), str(clone))


@pytest.mark.parametrize("file", [None, "HEAD", "config"])
def test_a_git_folder_that_git_passes_over_is_passed_over(memory, project, tmp_path, remote, file):
    for folder in (project / "src/.git", tmp_path / ".git"):
        folder.mkdir(parents=True)
        if file:
            write(folder, file, "nonsense\n")
    assert place(project / "src") == place(project)
    assert memory.sync.init(remote).remote == remote


def test_binding_under_a_new_name_lists_the_known_ones(memory, new_project, tmp_path):
    other = new_project("checkout")
    assert "It knows: billing." in continuum("env", "bind", "--env", "billing", cwd=tmp_path / "checkout").stdout
    assert other.env.bind("billing", project="billing").known_projects == []
