"""A note that a cloud drive has evicted is still there: it is not deleted, replaced or silently left out."""

import json
import plistlib
import stat
import threading

import pytest

from tests.support import continuum, data, paths, write
from vaultkeeper.errors import CannotWrite, ContinuumError, InvalidSettings, VaultOffline
from vaultkeeper.system import availability, placeholders

IN_THE_CLOUD = "it is in the cloud and has not been downloaded"


def leave_stub(file):
    """Evict a file as iCloud did up to macOS 13. Returns the function that downloads it again."""
    content, stub = file.read_bytes(), file.with_name(f".{file.name}.icloud")
    stub.write_bytes(plistlib.dumps({"NSURLNameKey": file.name}, fmt=plistlib.FMT_BINARY))
    file.unlink()

    def download():
        file.write_bytes(content)
        stub.unlink()

    return download


@pytest.fixture
def online():
    return threading.Event()


@pytest.fixture
def make_dataless(monkeypatch, online):
    """Evict a file as OneDrive and later iCloud do. A bit of its mode is the mark, and a read waits until `online`."""

    def slow_open(file, mode):
        online.wait()
        return open(file, mode)

    def evict(file):
        mode = file.stat().st_mode
        file.chmod(mode | stat.S_IXOTH)
        if not file.stat().st_mode & stat.S_IXOTH:
            pytest.skip("the disk lacks file modes, one of which stands for the cloud's mark")
        return lambda: file.chmod(mode)

    monkeypatch.setattr(placeholders, "_DATALESS_MARK", ("st_mode", stat.S_IXOTH))
    monkeypatch.setattr(availability, "open", slow_open, raising=False)
    monkeypatch.setattr(availability, "_DOWNLOAD_SECONDS", 0.02)
    monkeypatch.setattr(availability.WAITING_FOR_NOTES, "_seconds", 1e9)
    yield evict
    online.set()


@pytest.fixture(params=["stub", "dataless"])
def evict(request):
    if request.param == "stub":
        return leave_stub
    return request.getfixturevalue("make_dataless")


def hook_on_edit(project):
    given = {"session_id": "one", "cwd": str(project), "tool_name": "Edit", "tool_input": {"file_path": "src/a.py"}}
    return continuum("hook", "pre-tool", input=json.dumps(given)).stdout


def test_a_recall_and_the_status_name_an_evicted_note_until_it_is_back(folder, vault, warnings, evict):
    file = write(vault, "a.md", "walrus")
    assert paths(folder.recall("walrus")) == ["a.md"]
    download = evict(file)
    assert paths(folder.recall("walrus")) == []
    assert f"Skipped a.md because {IN_THE_CLOUD}." in warnings
    assert [(each.path, each.kind) for each in folder.status().problems] == [("a.md", "unavailable")]
    download()
    assert paths(folder.recall("walrus")) == ["a.md"]
    assert folder.status().problems == []


def test_a_dataless_note_that_arrives_in_time_is_read(folder, vault, warnings, make_dataless, online, monkeypatch):
    monkeypatch.setattr(availability, "_DOWNLOAD_SECONDS", 60)
    make_dataless(write(vault, "a.md", "walrus"))
    online.set()
    assert paths(folder.recall("walrus")) == ["a.md"]
    assert warnings == []


def test_doctor_names_an_evicted_note(memory, vault):
    leave_stub(write(vault, "a.md", "walrus"))
    assert IN_THE_CLOUD in json.dumps(data("status"))
    assert "keep the vault downloaded" in continuum("doctor").stdout


def test_a_list_of_tasks_says_that_one_is_missing(memory, warnings, evict):
    evict(memory.tasks.create("Cap the retries").file)
    assert memory.tasks.list() == []
    assert IN_THE_CLOUD in warnings[-1]


def test_no_note_takes_the_name_of_an_evicted_one(own, vault, writer):
    leave_stub(write(vault, "a.md", "walrus"))
    write(vault, "b.md", "heron")
    with pytest.raises(CannotWrite, match=IN_THE_CLOUD):
        writer.create(own, "a.md", b"new")
    with pytest.raises(CannotWrite, match=IN_THE_CLOUD):
        writer.rename(own, "b.md", "a.md")
    assert sorted(file.name for file in vault.iterdir()) == [".a.md.icloud", "b.md"]


def test_an_edit_of_an_evicted_note_says_why_it_fails(own, vault, writer, evict):
    evict(write(vault, "a.md", "walrus"))
    with pytest.raises(CannotWrite, match=IN_THE_CLOUD):
        writer.update(own, "a.md", lambda _: b"new")


def test_a_move_waits_for_the_notes_whose_links_it_would_mend(memory, vault, evict):
    write(vault, "a.md", "walrus")
    evict(write(vault, "b.md", "[[a]]"))
    with pytest.raises(CannotWrite, match=IN_THE_CLOUD):
        memory.notes.move("a.md", "c.md")
    assert (vault / "a.md").exists()


def test_a_purge_waits_for_the_records_that_may_name_the_memory(memory, vault, evict):
    old = memory.remember("The walrus guards the gate")
    new = memory.remember("A heron does now", supersedes=old.id)
    download = evict(new.file)
    with pytest.raises(CannotWrite, match=IN_THE_CLOUD):
        memory.forget(old.id, purge=True)
    download()
    memory.forget(old.id, purge=True)
    assert "walrus" not in new.file.read_text()


def test_a_purge_does_not_vouch_for_an_evicted_note(memory, vault):
    purged = memory.remember("The walrus guards the gate")
    leave_stub(write(vault, "a.md", "The walrus guards the gate"))
    assert "could not be checked" in continuum("forget", purged.id, "--purge").stdout


def test_an_environment_is_not_moved_without_its_evicted_notes(memory, vault, tmp_path, evict):
    evict(memory.tasks.create("Cap the retries").file)
    (tmp_path / "New").mkdir()
    with pytest.raises(ContinuumError, match=IN_THE_CLOUD):
        memory.init(vault=tmp_path / "New")
    assert memory.env.resolve().environment.vault == vault


@pytest.mark.parametrize("path", [".continuumignore", "Work/.continuumignore", ".obsidian/app.json"])
def test_evicted_exclusions_stop_a_read(folder, vault, evict, path):
    write(vault, "Work/a.md", "walrus")
    evict(write(vault, path, '{"userIgnoreFilters": ["Work"]}'))
    with pytest.raises(InvalidSettings, match=IN_THE_CLOUD):
        folder.recall("walrus")


@pytest.mark.parametrize("hidden_by", ["its header", "an exclusion"])
def test_an_evicted_hidden_note_stays_hidden(folder, vault, warnings, evict, hidden_by):
    write(vault, "a.md", "walrus, see [[Diagnosis]]")
    if hidden_by == "its header":
        file = write(vault, "Diagnosis.md", "---\nprivate: true\n---\n")
        folder.recall("walrus")
    else:
        file = write(vault, "Health/Diagnosis.md", "text")
        write(vault, ".continuumignore", "Health/\n")
    evict(file)
    hits = folder.recall("walrus")
    assert paths(hits) == ["a.md"]
    assert "Diagnosis" not in f"{list(hits)} {warnings}"


def test_a_note_that_was_seen_private_is_not_named_once_it_is_evicted(folder, vault, warnings, evict):
    file = write(vault, "Diagnosis.md", "private:: true")
    folder.recall("walrus")
    evict(file)
    folder.recall("walrus")
    assert warnings == []


def test_an_evicted_marker_is_not_taken_for_a_lost_one(memory, vault, evict):
    evict(vault / "Continuum/Environment.md")
    with pytest.raises(VaultOffline, match=IN_THE_CLOUD):
        memory.recall("walrus")


def test_an_environment_with_an_evicted_marker_stays_out_of_the_vault(memory, vault, evict):
    write(vault, "Team/a.md", "walrus")
    evict(write(vault, "Team/Environment.md", "---\nid: E-12345678\n---\n"))
    assert paths(memory.recall("walrus")) == []


@pytest.mark.parametrize("path", ["Claims/By hand.md", "Environment.md", ".continuumignore"])
def test_a_claim_holds_while_a_file_that_it_needs_is_in_the_cloud(memory, vault, project, path):
    write(vault, "Continuum/.continuumignore", "Drafts/\n")
    write(vault, "Continuum/Claims/By hand.md", "---\nagent: codex\npaths: [src]\n---\n")
    assert "is claimed by codex" in hook_on_edit(project)
    download = leave_stub(vault / "Continuum" / path)
    assert IN_THE_CLOUD in hook_on_edit(project)
    assert "last known to be claimed" in hook_on_edit(project)
    download()
    assert "is claimed by codex" in hook_on_edit(project)


def test_a_new_claim_comes_with_a_warning_about_an_evicted_one(memory, vault, warnings, evict):
    evict(write(vault, "Continuum/Claims/By hand.md", "---\nagent: codex\npaths: [src]\n---\n"))
    memory.claims.add(["src"], purpose="Retries")
    assert f"Skipped Continuum/Claims/By hand.md because {IN_THE_CLOUD}." in warnings


def test_sync_deletes_no_evicted_file_and_merges_once_it_is_back(team, evict):
    ada = team.add("ada")
    ada.write("a.md", "one\n\n![[map.png]]\n")
    ada.write("map.png", b"\0map")
    ada.sync()
    bob = team.add("bob")
    downloads = [evict(bob.folder / name) for name in ("a.md", "map.png")]
    bob.write("b.md", "from bob\n")
    bob.sync()
    assert {"a.md", "map.png", "b.md"} <= set(team.shared())
    ada.write("a.md", "two\n\n![[map.png]]\n")
    ada.sync()
    assert IN_THE_CLOUD in str(bob.sync().held)
    for download in downloads:
        download()
    bob.sync()
    ada.sync()
    assert bob.read("a.md") == "two\n\n![[map.png]]\n"
    assert bob.files() == ada.files()
