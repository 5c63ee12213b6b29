"""A file that another program holds open is waited for. If it stays so, the error says that, and nothing is lost."""

import errno
import os
from types import SimpleNamespace

import pytest

from tests.support import paths, write
from tests.sync.mac_disk import hold
from vaultkeeper import Continuum
from vaultkeeper.errors import CannotWrite, InvalidSettings
from vaultkeeper.orchestration.teams import runners
from vaultkeeper.system import availability, files
from vaultkeeper.vault.location import Vault

CHANGES = {
    "replace": (lambda writer, vault: writer.update(vault, "a.md", lambda _: b"new"), {"a.md": b"new"}),
    "rename": (lambda writer, vault: writer.rename(vault, "a.md", "b.md"), {"b.md": b"old"}),
    "delete": (lambda writer, vault: writer.delete(vault, "a.md"), {}),
}


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    monkeypatch.setattr(availability, "_SIGNS_OF_A_HOLDER", (errno.EBUSY, errno.EACCES))
    monkeypatch.setattr(availability.WAITING_FOR_NOTES, "_seconds", 1e9)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(availability, "_HELD_SECONDS", 0.02)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_waits_for_a_short_hold(mac_disk, writer, change):
    make, expected = CHANGES[change]
    hold(write(mac_disk, "a.md", "old"), times=3, error=errno.EACCES)
    make(writer, Vault(mac_disk, "", "test"))
    assert contents(mac_disk) == expected


@pytest.mark.parametrize("from_readers", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_a_long_hold_is_named_and_changes_nothing(mac_disk, writer, impatient, change, from_readers):
    file = write(mac_disk, "a.md", "old")
    hold(file, error=errno.EACCES, from_readers=from_readers)
    with pytest.raises(CannotWrite, match=r"a\.md cannot be used just now: another program") as refusal:
        CHANGES[change][0](writer, Vault(mac_disk, "", "test"))
    assert "sandbox" not in refusal.value.in_full
    hold(file, times=0)
    assert contents(mac_disk) == {"a.md": b"old"}


def test_what_the_holder_saves_meanwhile_is_kept(mac_disk, writer, monkeypatch):
    file = write(mac_disk, "a.md", "old")
    hold(file, times=1)
    monkeypatch.setattr(availability.time, "sleep", lambda _: file.write_bytes(b"saved"))
    writer.update(Vault(mac_disk, "", "test"), "a.md", lambda data: data + b" and ours")
    assert file.read_bytes() == b"saved and ours"


def test_a_file_of_the_state_waits_too(mac_disk):
    file = write(mac_disk, "bindings.json", "old")
    hold(file, times=3)
    files.write_atomically(file, b"new")
    assert contents(mac_disk) == {"bindings.json": b"new"}


def test_a_read_waits_for_a_short_hold(mac_disk, warnings):
    hold(write(mac_disk, "a.md", "walrus"), times=3, from_readers=True)
    assert paths(Continuum.open(vault=mac_disk, reporter=warnings).recall("walrus")) == ["a.md"]
    assert warnings == []


def test_a_note_that_stays_held_is_named_and_comes_back(mac_disk, warnings, impatient):
    file = write(mac_disk, "a.md", "walrus")
    hold(file, from_readers=True)
    memory = Continuum.open(vault=mac_disk, reporter=warnings)
    assert paths(memory.recall("walrus")) == []
    assert "Skipped a.md because another program seems to hold it open." in warnings
    hold(file, times=0)
    assert paths(memory.recall("walrus")) == ["a.md"]


@pytest.mark.parametrize("path", [".continuumignore", ".obsidian/app.json", ".settings/app.json"])
def test_held_exclusions_stop_a_read(mac_disk, impatient, path):
    hold(write(mac_disk, path, '{"userIgnoreFilters": ["a"]}'), from_readers=True)
    with pytest.raises(InvalidSettings, match="another program"):
        Continuum.open(vault=mac_disk).recall("walrus")


def test_a_held_note_takes_a_teammates_change_at_the_next_sync(team, mac_disk, impatient):
    ada = team.add("ada")
    ada.write("a.md", "one\n")
    ada.sync()
    mac = team.add("mac", vault=mac_disk)
    ada.write("a.md", "two\n")
    ada.sync()
    hold(mac.folder / "a.md")
    with pytest.raises(CannotWrite, match="another program"):
        mac.sync()
    hold(mac.folder / "a.md", times=0)
    mac.sync()
    assert mac.read("a.md") == "two\n"
    assert not [name for name in os.listdir(mac.folder) if name.endswith(".tmp")]


def test_many_held_files_share_one_wait(mac_disk, monkeypatch):
    file = write(mac_disk, "a.md", "old")
    hold(file, from_readers=True)
    allowance = availability.Allowance(seconds=0.02)
    with pytest.raises(availability.HeldOpen):
        availability.read_bytes(file, allowance)
    monkeypatch.setattr(availability.time, "sleep", lambda _: pytest.fail("it waited again"))
    with pytest.raises(availability.HeldOpen):
        availability.read_bytes(file, allowance)


def test_a_workflows_runner_leaves_while_another_process_is_asking_after_it(mac_disk):
    settings = SimpleNamespace(state=mac_disk)
    with runners.as_only_runner(settings, "W-1"):
        hold(runners.state_of(settings, "W-1") / "runner", times=2, error=errno.EACCES)
    assert not runners.has_runner(settings, "W-1")
