"""Each area's change of a record that is held open or evicted says why it fails, loses nothing, and can be repeated."""

import errno

import pytest

from tests.disks.test_placeholders import leave_stub
from tests.support import write
from tests.sync.mac_disk import hold
from vaultkeeper import Continuum, ContinuumError
from vaultkeeper.system import availability

CHANGES = {
    "Plan.md": lambda memory: memory.notes.append("Plan", "Marmalade"),
    "Continuum/Knowledge/*.md": lambda memory: memory.forget("Staging listens on 6543", "Marmalade"),
    "Continuum/Tasks/*.md": lambda memory: memory.tasks.update("Feed the otter", plan="Marmalade"),
    "Continuum/Projects/*/Checklist.md": lambda memory: memory.checklist.add("Marmalade"),
    "Continuum/Claims/*.md": lambda memory: memory.claims.release("Split the store", reason="Marmalade"),
}


def hold_open(file):
    hold(file, error=errno.EACCES, from_readers=True)
    return lambda: hold(file, times=0)


def notes_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*.md")}


@pytest.mark.parametrize(("take_away", "cause"), [(hold_open, "another program"), (leave_stub, "in the cloud")])
def test_each_change_names_the_cause_and_works_later(mac_disk, project, warnings, monkeypatch, take_away, cause):
    monkeypatch.setattr(availability, "_SIGNS_OF_A_HOLDER", (errno.EBUSY, errno.EACCES))
    monkeypatch.setattr(availability, "_HELD_SECONDS", 0.02)
    monkeypatch.setattr(availability.WAITING_FOR_NOTES, "_seconds", 1e9)
    write(mac_disk, "Plan.md", "Plans")
    memory = Continuum.open(project, reporter=warnings)
    memory.init(vault=mac_disk)
    memory.remember("Staging listens on 6543")
    memory.tasks.create("Feed the otter")
    memory.checklist.add("Count the herons")
    memory.claims.add(["src"], "Split the store")
    for pattern, change in CHANGES.items():
        (file,) = mac_disk.glob(pattern)
        before = notes_in(mac_disk)
        give_back = take_away(file)
        warnings.clear()
        with pytest.raises(ContinuumError) as refusal:
            change(memory)
        assert cause in " ".join([refusal.value.in_full, *warnings]), pattern
        give_back()
        assert notes_in(mac_disk) == before, pattern
        change(memory)
        assert "Marmalade" in file.read_text(), pattern
