"""A synced environment that moves, and one that meets its remote again without its git history."""

import shutil

import pytest

from tests.support import git

DOC = "keep this\n\nwrong line\n\nmiddle\n\nend\n"
LINKS = '---\nrel: "[[Zebra]]"\nsee:\n  - "[[Zebra]]"\n---\nRead [[Zebra]] first.\n\nmiddle\n\nend\n'
PRIVATE = "---\nprivate: true\n---\n"


def attach_again(team, machine):
    shutil.rmtree(machine.folder / ".git")
    machine.memory.sync.init(str(team.remote))
    return machine.sync()


def shared_text(team):
    return b"".join(git(team.remote, "show", f"HEAD:{path}").stdout for path in team.shared())


@pytest.fixture
def purged(team, ada, bob):
    """A memory that Bob has purged, among other changes that Ada has yet to get."""
    note = ada.memory.remember("Customer kakapo owes money")
    ada.write("Knowledge/Doc.md", DOC)
    ada.write("Knowledge/Gone.md", "gone soon\n")
    ada.write("Knowledge/Links.md", LINKS)
    ada.write("Knowledge/Zebra.md", PRIVATE)
    bob.write("Knowledge/Dana.md", "Dana is ill\n\n![[scan.png]]\n")
    bob.write("Knowledge/scan.png", b"\0png")
    bob.write("Knowledge/Rota.md", "Ask [[Dana]].\n")
    team.settle()
    bob.memory.forget(note.id, purge=True)
    bob.write("Knowledge/Doc.md", DOC.replace("wrong line\n\n", ""))
    (bob.folder / "Knowledge/Gone.md").unlink()
    bob.write("Knowledge/Dana.md", PRIVATE + bob.read("Knowledge/Dana.md"))
    bob.sync(withdraw=True)
    return note


def test_sync_moves_along_though_an_excluded_note_stays_behind(team, ada, purged, vault):
    ada.write(".continuumignore", "Scratch.md\n")
    scratch = ada.write("Scratch.md", "my scratch")
    ada.memory.init(vault=vault)
    assert ada.sync().sent == []
    assert ada.read("Knowledge/Links.md") == LINKS
    assert ada.holding("kakapo") == []
    assert scratch.exists()


@pytest.mark.parametrize("place", ["Knowledge/Pay.md", "Away/Pay.md"])
def test_a_shared_note_that_stays_behind_is_neither_deleted_nor_shown(team, ada, bob, vault, place):
    ada.write("Knowledge/Pay.md", "numbat\n")
    team.settle()
    (ada.folder / "Knowledge/Pay.md").unlink()
    ada.write(".continuumignore", f"{place}\nDrafts/\n")
    original = ada.write(place, "numbat\nmine\n")
    ada.memory.init(vault=vault)
    bob.write("Drafts/New.md", "numbat too\n")
    bob.sync()
    assert ada.sync().sent == []
    assert ada.memory.recall("numbat") == []
    assert original.read_text() == "numbat\nmine\n"


def test_a_deletion_from_before_the_move_is_sent(team, ada, vault):
    gone = ada.write("Knowledge/Gone.md", "gone soon\n")
    ada.sync()
    gone.unlink()
    ada.memory.init(vault=vault)
    assert [each.change for each in ada.sync().sent] == ["deleted"]


def test_a_stale_folder_follows_the_remote(team, ada, purged):
    report = attach_again(team, ada)
    assert report.sent == []
    assert report.conflicts == []
    assert ada.read("Knowledge/Links.md") == LINKS
    assert [text for text in ("kakapo", "Dana", "gone soon", "wrong line") if ada.holding(text)] == []
    assert ada.sync().sent == []


def test_what_was_withdrawn_from_this_folder_stays_in_it(team, bob, purged):
    before = bob.files()
    assert attach_again(team, bob).sent == []
    assert bob.files() == before


def test_its_own_work_is_merged(team, ada, bob, purged):
    ada.write("Knowledge/Doc.md", DOC + "more\n")
    ada.write("Knowledge/Links.md", LINKS + "more\n")
    ada.write("Knowledge/New.md", "new\n")
    report = attach_again(team, ada)
    bob.sync()
    assert report.conflicts == []
    assert bob.read("Knowledge/Doc.md") == "keep this\n\nmiddle\n\nend\nmore\n"
    assert bob.read("Knowledge/New.md") == "new\n"
    assert ada.read("Knowledge/Links.md") == LINKS + "more\n"
    assert b"Zebra" not in team.history()


def test_an_edit_of_a_deleted_note_is_a_conflict(team, ada, purged):
    ada.write("Knowledge/Gone.md", "still needed\n")
    assert len(attach_again(team, ada).conflicts) == 1
    assert ada.read("Knowledge/Gone.md") == "still needed\n"


def test_an_edited_copy_of_a_purged_memory_is_kept_private_under_any_name(team, ada, purged):
    text = purged.file.read_text()
    purged.file.unlink()
    ada.write("Knowledge/One.md", text + "\nCall on Monday\n")
    ada.write("Knowledge/Two.md", text + "\nWrite on Friday\n")
    attach_again(team, ada)
    assert b"kakapo" not in shared_text(team)
    assert b"Monday" not in team.history()
    assert ["Kept from a purge" in path for word in ("Monday", "Friday") for path in ada.holding(word)] == [True, True]


def rewrite_history(team):
    plain = team.plain_clone()
    branch = git(plain, "branch", "--show-current").stdout.decode().strip()
    git(plain, "checkout", "--orphan", "clean")
    git(plain, "commit", "-m", "Start again")
    git(plain, "push", "--force", "origin", f"clean:{branch}")


def test_a_purge_holds_once_the_remotes_history_is_rewritten(team, ada, purged):
    rewrite_history(team)
    attach_again(team, ada)
    assert b"kakapo" not in shared_text(team)


def test_a_renamed_note_with_no_id_is_not_sent_once_its_purge_cannot_be_traced(team, ada, bob):
    ada.write("Knowledge/Debt.md", "Customer kakapo owes money\n")
    team.settle()
    bob.memory.forget("Knowledge/Debt.md", purge=True)
    bob.sync()
    (ada.folder / "Knowledge/Debt.md").rename(ada.folder / "Knowledge/Owed.md")
    ada.memory.remember("Wombats dig")
    rewrite_history(team)
    attach_again(team, ada)
    assert b"kakapo" not in shared_text(team)
    assert b"Wombats" in shared_text(team)
    assert ada.read("Knowledge/Owed.md").endswith("Customer kakapo owes money\n")
    assert ada.memory.recall("kakapo") == []


@pytest.mark.parametrize("mode", [0o644, 0o444])
def test_a_copy_of_a_purged_text_that_the_history_lacks_is_kept_private(team, ada, purged, mode):
    ada.write(purged.path, ada.read(purged.path) + "\nAsk Wombat\n").chmod(mode)
    rewrite_history(team)
    attach_again(team, ada)
    if purged.file.exists():
        purged.file.chmod(0o644)
    ada.sync()
    (kept,) = ada.holding("Wombat")
    assert "Kept from a purge" in kept
    assert b"Wombat" not in team.history()
    assert ada.memory.recall("Wombat") == []
    del ada.environ["CONTINUUM_AGENT"]
    assert kept in ada.run("sync").stderr
    ada.run("forget", kept, "--purge")
    assert ada.holding("kakapo") == []


def test_a_link_to_a_hidden_note_is_kept_and_masked_in_a_draft(team, ada):
    ada.write("Knowledge/Zebra.md", PRIVATE)
    ada.write("Knowledge/Links (K-abcdefgh).md", LINKS + "finished\n")
    ada.sync()
    ada.write("Knowledge/Links (K-abcdefgh).md", LINKS + "draft\n")
    attach_again(team, ada)
    ada.sync()
    assert ada.read("Knowledge/Links (K-abcdefgh).md") == LINKS + "finished\n"
    assert b"Zebra" not in team.history()


def test_a_read_only_file_that_the_remote_deleted_is_not_sent_later(team, ada, purged):
    purged.file.chmod(0o444)
    attach_again(team, ada)
    if purged.file.exists():
        purged.file.chmod(0o644)
    ada.sync()
    assert b"kakapo" not in shared_text(team)


@pytest.mark.parametrize("first", ["port 1\n", None])
def test_rival_texts_are_a_conflict(team, ada, bob, first):
    if first:
        ada.write("Knowledge/Port.md", first)
        team.settle()
    bob.write("Knowledge/Port.md", "port 2\n")
    bob.sync()
    ada.write("Knowledge/Port.md", "port 3\n")
    assert len(attach_again(team, ada).conflicts) == 1
    assert ada.read("Knowledge/Port.md") == "port 2\n"


@pytest.mark.parametrize("other_was_sent", [False, True])
def test_a_draft_from_a_backup_does_not_replace_the_finished_note(team, ada, other_was_sent):
    ada.write("Knowledge/Other.md", "other\n")
    if other_was_sent:
        ada.sync()
    ada.write("Knowledge/Doc.md", DOC + "finished\n")
    ada.sync()
    ada.write("Knowledge/Doc.md", DOC + "draft\n")
    assert len(attach_again(team, ada).conflicts) == 1
    assert ada.read("Knowledge/Doc.md") == DOC + "finished\n"
    assert ada.holding("draft")


def test_nor_does_one_under_an_earlier_name(team, ada):
    header = "---\nid: K-abcdefgh\n---\n"
    finished = ada.write("Knowledge/Final.md", header + "finished\n")
    ada.sync()
    finished.unlink()
    ada.write("Knowledge/Early.md", header + "draft\n")
    assert len(attach_again(team, ada).conflicts) == 1
    assert ada.read("Knowledge/Final.md") == header + "finished\n"
    assert "Knowledge/Early.md" not in team.shared()
    assert b"doubtful base" not in team.history()


def test_a_draft_that_is_held_back_meets_the_finished_note_in_a_conflict(team, ada):
    ada.write("Knowledge/Doc.md", "finished\n")
    ada.sync()
    ada.write("Knowledge/Doc.md", PRIVATE + "draft\n")
    attach_again(team, ada)
    assert ada.holding("finished")
    assert ada.holding("doubtful base") == []


def test_a_draft_does_not_undo_a_tick(team, ada):
    ada.write("Knowledge/List.md", "- [x] pack\n- [ ] go\n")
    ada.sync()
    ada.write("Knowledge/List.md", "- [ ] pack\n")
    attach_again(team, ada)
    assert ada.read("Knowledge/List.md") == "- [x] pack\n- [ ] go\n"


@pytest.mark.parametrize(
    "text", ["Customer kakapo owes money\n", "Customer kakapo owes us money for all of last year\n"]
)
@pytest.mark.parametrize("added", ["", "\nCall on Monday\n"])
@pytest.mark.parametrize("has_git", [False, True])
def test_a_renamed_copy_of_a_purged_note_with_no_id_is_not_sent(team, ada, bob, text, added, has_git):
    ada.write("Knowledge/Debt.md", text)
    ada.write("Knowledge/Other.md", "other\n")
    team.settle()
    bob.memory.forget("Debt", purge=True)
    bob.sync()
    (ada.folder / "Knowledge/Debt.md").unlink()
    ada.write("Knowledge/Owed.md", text + added)
    if not has_git:
        attach_again(team, ada)
    ada.sync()
    assert b"kakapo" not in shared_text(team)
    assert bool(ada.holding("Monday")) == bool(added)


def test_a_move_onto_an_old_copy_does_not_send_its_stale_files(team, ada, purged, vault):
    shutil.copytree(ada.folder, vault / "Continuum", ignore=shutil.ignore_patterns(".git"))
    ada.sync()
    ada.memory.init(vault=vault)
    ada.memory.sync.init(str(team.remote))
    ada.sync()
    assert b"kakapo" not in shared_text(team)
    assert "Knowledge/Gone.md" not in team.shared()


def test_a_purged_memory_that_was_restored_beside_its_tombstone_is_not_sent(team, ada, purged):
    text = purged.file.read_text()
    ada.sync()
    purged.file.write_text(text + "\nCall on Monday\n")
    assert attach_again(team, ada).sent == []
    assert ada.sync().sent == []
    assert ada.holding("Monday")


def test_a_first_sync_that_is_offline_changes_nothing_of_that(team, ada, purged):
    ada.write("Knowledge/New.md", "new\n")
    shutil.rmtree(ada.folder / ".git")
    ada.memory.sync.init(str(team.remote))
    away = team.remote.rename(team.root / "away.git")
    ada.run("sync", status=1)
    away.rename(team.remote)
    assert [each.path for each in ada.sync().sent] == ["Knowledge/New.md"]


def test_a_link_to_a_note_that_stays_behind_is_still_masked(team, ada, vault):
    ada.write(".continuumignore", "Numbat.md\n")
    ada.write("Numbat.md", "mine\n")
    ada.write("Knowledge/Doc.md", "See [[Numbat]].\n")
    ada.sync()
    ada.memory.init(vault=vault)
    ada.write("Knowledge/Doc.md", "See [[Numbat]].\n\nAnd [[Numbat]] again.\n")
    ada.sync()
    assert b"Numbat" not in team.history()
