"""Where claims cannot be read, the hook and the commands go by what was last known of them, and say so."""

import os
import shutil
import time

import pytest

from tests.disks.test_placeholders import leave_stub
from tests.hooks.test_claim_guard import edit_of
from tests.platforms import WINDOWS
from tests.support import continuum, git, write
from vaultkeeper import Continuum
from vaultkeeper.environments.agent_session import Session
from vaultkeeper.errors import Claimed
from vaultkeeper.hooks.claim_guard import objection

CUT_SHORT = '{"userIgnoreFilters": ['


@pytest.fixture
def claim(memory):
    return memory.claims.add(["src"], "Split the store", agent="codex")


@pytest.fixture
def denial(home, project):
    def of_an_edit(file=project / "src" / "a.py"):
        return objection(Session(str(home), "claude", "one"), str(project), [str(file)])

    return of_an_edit


@pytest.fixture
def garden(tmp_path):
    """Return a project with a claim, and the vault of its own that holds it."""
    project, vault = tmp_path / "garden", tmp_path / "Garden notes"
    project.mkdir()
    vault.mkdir()
    with Continuum.open(project=project) as memory:
        memory.init(vault=vault, model=None)
        memory.claims.add(["beds"], "Dig the beds", agent="codex")
    return project, vault


@pytest.mark.parametrize("name", ["config.toml", "app.json", "Environment.md"])
def test_a_mistake_in_the_settings_leaves_the_known_claims_in_force(claim, home, vault, project, denial, name):
    files = {
        "config.toml": home / name,
        "app.json": vault / ".obsidian" / name,
        "Environment.md": vault / "Continuum" / name,
    }
    write(files[name].parent, name, CUT_SHORT)
    assert denial(project / "free.py") == ""
    assert name in denial()
    assert claim.id in denial()
    assert "Split the store" not in denial()


def test_with_nothing_known_only_the_first_edit_is_stopped_with_the_cause(claim, home, denial):
    shutil.rmtree(home / "cache")
    write(home, "config.toml", CUT_SHORT)
    assert "config.toml" in denial()
    assert denial() == ""


@pytest.mark.skipif(WINDOWS, reason="it needs file modes")
@pytest.mark.parametrize("mishap", ["evicted", "no permission", "closed folder", "wiped", "offline", "bindings"])
def test_the_hook_goes_on_refusing_a_claim_that_it_can_no_longer_read(claim, home, vault, project, mishap):
    mishaps = {
        "evicted": lambda: leave_stub(claim.file),
        "no permission": lambda: claim.file.chmod(0),
        "closed folder": lambda: claim.file.parent.chmod(0),
        "wiped": lambda: claim.file.write_bytes(bytes(300)),
        "offline": lambda: vault.rename(vault.with_name("Unmounted")),
        "bindings": lambda: write(home, "state/bindings.json", CUT_SHORT),
    }
    mishaps[mishap]()
    for _ in range(2):
        assert f"last known to be claimed ({claim.id})" in continuum("hook", "pre-tool", input=edit_of(project)).stdout


def test_a_claim_whose_header_or_task_can_no_longer_be_read_still_holds(memory, claim, project, denial):
    task = memory.tasks.create("Cap the retries")
    tied = memory.tasks.claim(task.id, ["lib"], agent="codex")
    leave_stub(task.file)
    claim.file.write_text(claim.file.read_text().replace("paths:", "paths: ["))
    assert tied.id in denial(project / "lib" / "a.py")
    assert claim.id in denial()


def test_what_is_known_of_an_offline_vault_outlasts_work_in_another(claim, garden, vault, denial):
    vault.rename(vault.with_name("Unmounted"))
    with Continuum.open(project=garden[0]) as elsewhere:
        elsewhere.claims.add(["pond"], "Dig the pond", agent="codex")
    assert claim.id in denial()


def test_an_offline_vaults_claims_end_for_a_project_that_is_bound_elsewhere(memory, claim, garden, vault, denial):
    vault.rename(vault.with_name("Unmounted"))
    continuum("env", "unbind")
    continuum("env", "bind", "--env", "garden")
    assert denial() == ""


def test_an_unreadable_claim_holds_only_until_it_expires(memory, vault, denial, monkeypatch):
    leave_stub(memory.claims.add(["src"], "Split the store", agent="codex", ttl="1h").file)
    assert "last known" in denial()
    later = time.time() + 3700
    monkeypatch.setattr(time, "time", lambda: later)
    assert "last known" not in denial()


def test_an_unreadable_claim_does_not_stop_its_holder(memory, denial):
    leave_stub(memory.claims.add(["src"], "Split the store", agent="claude").file)
    assert denial() == ""


def test_changes_that_the_hook_saw_before_the_vault_went_offline_count(memory, claim, vault, project, denial):
    write(claim.file.parent, "Theirs.md", "---\nagent: gemini\npaths: [lib]\n---\n")
    write(claim.file.parent, "Ours.md", "---\nagent: claude\npaths: [docs]\n---\n")
    write(claim.file.parent, "Old.md", "---\nagent: gemini\nexpires: 2020-01-01\npaths: [old]\n---\n")
    claim.file.unlink()
    assert denial(project / "free.py") == ""
    vault.rename(vault.with_name("Unmounted"))
    held = [name for name in ("src", "lib", "docs", "old") if denial(project / name / "a.py")]
    assert held == ["lib"]


def test_a_mistake_in_another_vault_leaves_the_claims_here_in_force(memory, claim, garden, denial, warnings):
    write(garden[1], ".obsidian/app.json", CUT_SHORT)
    assert claim.id in denial()
    with pytest.raises(Claimed):
        memory.claims.check(["src/a.py"], agent="claude")
    assert "The claims of the environment garden were not checked." in warnings[-1]


def test_the_claims_of_that_vault_count_again_once_it_is_mended(claim, garden, denial):
    project, vault = garden
    settings = write(vault, ".obsidian/app.json", CUT_SHORT)
    denial()
    settings.unlink()
    assert "Dig the beds" in denial(project / "beds" / "a.py")


def test_a_claim_that_is_hidden_with_its_deleted_task_is_not_called_unreadable(memory, warnings):
    task = memory.tasks.create("Cap the retries")
    memory.tasks.claim(task.id, ["src"], agent="codex")
    task.file.unlink()
    warnings.clear()
    memory.claims.check(["src/a.py"], agent="claude")
    assert warnings == []


def test_a_note_in_claims_that_cannot_be_read_is_counted_with_its_environment(memory, vault, warnings):
    write(vault, "Continuum/Claims/Notes.md", "---\ntype: task\n---\n")
    memory.claims.check(["src/a.py"])
    assert warnings[-1].startswith("1 note in Claims of the environment billing cannot be read")


@pytest.mark.parametrize("damage", [leave_stub, lambda file: file.write_bytes(bytes(300))], ids=["evicted", "wiped"])
def test_commands_neither_grant_nor_call_free_what_an_unreadable_claim_held(memory, claim, damage):
    task = memory.tasks.create("Cap the retries")
    damage(claim.file)
    known = f"last known to be claimed \\({claim.id}\\)"
    with pytest.raises(Claimed, match=known):
        memory.claims.check(["src/a.py"], agent="claude")
    with pytest.raises(Claimed, match=known):
        memory.claims.add(["lib", "src/a.py"], "Mend it", agent="claude")
    with pytest.raises(Claimed, match=known):
        memory.claims.add(["."], "Mend it all", agent="claude", takeover="It is urgent")
    with pytest.raises(Claimed, match=known):
        memory.tasks.claim(task.id, ["src"], agent="claude")
    assert memory.claims.list() == []


def test_an_unreadable_claim_leaves_commands_the_other_paths_and_its_holder_its_own(memory, claim):
    leave_stub(claim.file)
    assert memory.claims.add(["lib"], "Mend it", agent="claude").active
    assert memory.claims.check(["src/a.py"], agent="codex") == []


def test_deleting_an_unreadable_claim_frees_its_paths(memory, claim):
    claim.file.write_bytes(bytes(300))
    memory.claims.add(["lib"], "Mend it", agent="claude")
    claim.file.unlink()
    assert memory.claims.add(["src"], "Go on", agent="claude").active


def test_a_claim_in_an_offline_vault_still_holds_a_path_of_this_project(memory, garden, project):
    with Continuum.open(project=garden[0]) as elsewhere:
        theirs = elsewhere.claims.add([project / "src"], "Share the store", agent="codex")
    garden[1].rename(garden[1].with_name("Unmounted"))
    with pytest.raises(Claimed, match=theirs.id):
        memory.claims.add(["src"], "Mend it", agent="claude")


def test_a_commit_is_refused_for_another_workspaces_unreadable_claim(memory, vault, project, denial):
    git(project, "init")
    write(project, "src/a.py", "one\n")
    git(project, "add", "src")
    theirs = write(vault, "Continuum/Claims/Theirs.md", "---\nagent: codex\nworkspace: far\npaths: [src]\n---\n")
    denial()
    leave_stub(theirs)
    with pytest.raises(Claimed, match="last known"):
        memory.claims.check_staged()


def test_the_list_of_claims_says_that_it_lacks_one(memory, claim, warnings):
    claim.file.write_bytes(bytes(300))
    memory.claims.list()
    assert "cannot be read as a claim" in warnings[-1]


@pytest.mark.parametrize("left", [b"", bytes(300), b"Split the store", b"---\nstatus: active\npaths:\n  - billing/sr"])
@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_damaged_claim_of_which_nothing_is_known_is_told_of(memory, claim, home, project, denial, is_hidden, left):
    if is_hidden:
        claim.file.write_text(claim.file.read_text().replace("---\n", "---\nprivate: true\n", 1))
        memory.claims.list()
    claim.file.write_bytes(left)
    shutil.rmtree(home / "cache")
    warning = continuum("claim", "check", "src/a.py", "--agent", "claude").stderr
    assert "1 note in Claims" in warning
    assert "1 note in Claims" in continuum("claim", "add", "lib", "--purpose", "Mend it", "--agent", "claude").stderr
    stop = denial()
    assert "could not check this edit" in stop
    assert denial() == ""
    assert objection(Session(str(home), "claude", "two"), str(project), [str(project / "free.py")])
    assert not is_hidden or claim.id not in warning + stop
    status = continuum("status").stdout
    assert "may be unprotected" in status
    assert "holds its paths" not in status


def test_a_new_blank_note_stops_one_edit_and_no_claim(memory, claim, project, denial):
    write(claim.file.parent, "Untitled.md", "")
    assert "could not check this edit" in denial(project / "free.py")
    assert denial(project / "free.py") == ""
    assert claim.id in denial()
    assert memory.claims.add(["lib"], "Mend it", agent="claude").active


def test_a_blank_note_that_was_left_or_a_note_of_prose_stops_nothing(claim, project, denial):
    os.utime(write(claim.file.parent, "Untitled.md", ""), (time.time() - 3700,) * 2)
    write(claim.file.parent, "About.md", "Claims go here.")
    assert denial(project / "free.py") == ""
