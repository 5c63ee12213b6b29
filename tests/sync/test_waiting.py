"""A file that cannot take a teammate's change waits, while all else is synced."""

import os

import pytest

from tests.platforms import needs_modes, skip_without
from vaultkeeper.sync.shareable import FILE_BYTES
from vaultkeeper.vault.sync_state import read_sync_state

PLAN = "Docs/Plan.md"
TEXT = "one\n\ntwo\n\nthree\n"


def read_only(file, _):
    file.chmod(0o444)
    return lambda: file.chmod(0o644)


def in_read_only_folder(file, _):
    skip_without(needs_modes)
    file.parent.chmod(0o555)
    return lambda: file.parent.chmod(0o755)


def linked(file, elsewhere):
    file.rename(elsewhere)
    file.symlink_to(elsewhere)
    return lambda: (file.unlink(), elsewhere.rename(file))


def in_linked_folder(file, elsewhere):
    return linked(file.parent, elsewhere)


def too_large(file, _):
    size = file.stat().st_size
    os.truncate(file, FILE_BYTES + 1)
    return lambda: os.truncate(file, size)


@pytest.fixture(autouse=True)
def shared(team, ada, bob):
    ada.write(PLAN, TEXT)
    ada.sync()
    bob.sync()


@pytest.mark.parametrize("block", [read_only, in_read_only_folder, linked, in_linked_folder, too_large])
def test_the_rest_is_synced_and_both_edits_are_merged_once_it_is_mended(team, ada, bob, block):
    bob.write(PLAN, TEXT.replace("one", "ONE"))
    bob.write("Theirs.md", "theirs")
    bob.sync()
    ada.write("Ours.md", "ours")
    ada.write(PLAN, TEXT.replace("three", "THREE"))
    mend = block(ada.folder / PLAN, team.root / "elsewhere")
    said = ada.run("sync")
    name = "a hidden note" if block is too_large else PLAN  # it may say `private` where it cannot be read
    assert f"{name} cannot take a teammate's change" in said.stderr
    assert PLAN not in said.stdout
    assert f"{name} cannot take" in ada.memory.summary().text.replace('"', "")
    assert ada.read("Theirs.md") == "theirs"
    ada.sync()
    bob.write(PLAN, bob.read(PLAN).replace("two", "TWO"))
    bob.sync()
    assert bob.read("Ours.md") == "ours"
    ada.sync()
    mend()
    ada.sync()
    bob.sync()
    assert ada.read(PLAN) == "ONE\n\nTWO\n\nTHREE\n"
    assert ada.files() == bob.files()
    assert not ada.memory.sync.conflicts()
    assert not read_sync_state(ada.folder).problems


@pytest.mark.parametrize("renamer", ["ada", "bob"])
def test_a_renamed_file_waits_under_both_names(team, ada, bob, renamer):
    ada.write(PLAN, TEXT.replace("three", "THREE") if renamer == "bob" else TEXT)
    bob.write(PLAN, TEXT.replace("one", "ONE") if renamer == "ada" else TEXT)
    {"ada": ada, "bob": bob}[renamer].move(PLAN, "Docs/Route.md")
    bob.sync()
    (file,) = (ada.folder / "Docs").iterdir()
    mend = read_only(file, None)
    before = bob.files()
    team.settle()
    assert bob.files() == before
    mend()
    team.settle()
    assert ada.files() == bob.files()
    assert ada.holding("two") == ["Docs/Route.md"]
    assert ada.read("Docs/Route.md") != TEXT


def test_a_file_that_waits_does_not_settle_a_conflict_of_others(team, ada, bob):
    carol = team.add("carol")
    read_only(ada.folder / PLAN, None)
    for machine in (bob, carol):
        machine.write(PLAN, TEXT.replace("one", f"by {machine.project.parent.name}"))
        machine.sync()
    team.settle()
    assert len(bob.holding("by carol")) == 1


def test_a_hidden_file_that_waits_is_not_named_to_an_agent(team, ada, bob):
    bob.write(PLAN, TEXT.replace("one", "ONE"))
    bob.sync()
    ada.write(PLAN, f"{TEXT}\nprivate:: true\n")
    read_only(ada.folder / PLAN, None)
    said = ada.run("sync").stderr + ada.memory.summary().text + ada.run("status").stdout
    assert "cannot take" in said
    assert "Plan" not in said


def test_a_purge_hides_a_note_whose_file_waits(ada, bob):
    note = ada.memory.remember("Kim has a warning on file")
    ada.sync()
    bob.sync()
    file = bob.folder / "Knowledge" / note.file.name
    file.chmod(0o444)
    ada.memory.forget(note.id, purge=True)
    ada.sync()
    for _ in range(2):
        (held,) = bob.sync().held
        assert "was purged and is hidden" in str(held)
        assert "Kim" not in str(held)
        assert bob.memory.recall("warning") == []
    assert "Kim" not in bob.run("summary").stdout

    file.chmod(0o644)
    assert bob.sync().held == []
    assert bob.holding("Kim") == []


def test_a_name_that_the_disk_refuses_waits_until_it_is_changed(team, ada, mac):
    name = "In|Out/Note.md"
    ada.write(name, "odd")
    ada.write("Theirs.md", "theirs")
    ada.sync()
    mac.write("Ours.md", "ours")
    assert "this disk does not allow its name" in mac.run("sync").stderr
    assert mac.holding("theirs") == ["Theirs.md"]
    mac.sync()
    assert {name, "Ours.md"} <= set(team.shared())
    ada.move(name, "Even.md")
    ada.sync()
    assert mac.sync().held == []
    assert mac.holding("odd") == ["Even.md"]


def test_a_note_that_is_renamed_to_such_a_name_keeps_its_old_one_and_its_edits(team, ada, mac):
    text = TEXT + "\nA note with no id is followed by its words, so this one needs to have enough of them.\n"
    ada.write(PLAN, text)
    ada.sync()
    mac.sync()
    ada.move(PLAN, "In|Out.md")
    ada.sync()
    mac.write(PLAN, text.replace("two", "TWO"))
    mac.sync()
    mac.write(PLAN, text.replace("two", "TWO").replace("three", "THREE"))
    mac.sync()
    ada.sync()
    ada.move("In|Out.md", "Even.md")
    for machine in (ada, mac, mac, ada):  # one sync to merge the waiting edit, and one to send it
        machine.sync()
    assert (ada.folder / "Even.md").read_text() == text.replace("two", "TWO").replace("three", "THREE")
    assert mac.holding("THREE") == ["Even.md"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize(("pipe", "arriving"), [("New.md", "New.md"), ("New", "New/Note.md"), (PLAN, PLAN)])
def test_a_pipe_in_the_way_does_not_stop_the_sync(team, ada, bob, pipe, arriving):
    bob.write(arriving, "theirs")
    bob.write("Rest.md", "the rest")
    bob.sync()
    (ada.folder / pipe).unlink(missing_ok=True)
    os.mkfifo(ada.folder / pipe)
    ada.sync()
    assert (ada.folder / "Rest.md").exists()
    assert arriving in team.shared()


def test_a_sync_that_is_cut_short_after_it_has_made_a_conflict_is_finished(team, ada, bob, monkeypatch):
    (bob.folder / PLAN).unlink()
    bob.sync()
    ada.write(PLAN, f"{TEXT}<<<<<<< ours\nheld back\n=======\nstill\n>>>>>>> theirs\n")

    def cut_short(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("vaultkeeper.sync.incoming.save_waiting", cut_short)
        with pytest.raises(KeyboardInterrupt):
            ada.sync()
    assert len(ada.sync().conflicts) == 1
    assert ada.holding("held back") == [PLAN]
