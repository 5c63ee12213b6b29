import os
import shutil
import subprocess

import pytest

from tests.support import RANDOM, git, write
from tests.sync.team import Machine
from vaultkeeper import ContinuumError


def test_only_the_folders_notes_and_their_attachments_leave(team, vault):
    ada = Machine(team.root, "ada")
    ada.memory.init(vault=vault)
    write(vault, "Diary.md", "leak")
    write(vault, ".continuumignore", "Drafts/")
    hidden = {
        ".obsidian/app.json": '{"leak": 1}',
        "Knowledge/leak.md": "---\nprivate: true\n---\n![[scan.png]]",
        "Knowledge/Broken.md": "---\nprivate: yes\ntitle: a: leak\n---\n",
        "Knowledge/Mine.md": "---\nscope: Personal\n---\nleak",
        "Knowledge/Wide.md": "---\nprivate: true\n---\nleak".encode("utf-16"),
        "Drafts/Plan.md": "leak",
        "scan.png": "leak",
        "prod.env": "leak",
    }
    for path, content in (
        hidden | {"Knowledge/Pond.md": "![](../files/my%20map.png)", "files/my map.png": b"\0"}
    ).items():
        ada.write(path, content)
    (ada.folder / "Linked.md").symlink_to(vault / "Diary.md")
    ada.memory.sync.init(str(team.remote))
    report = ada.sync()
    assert b"leak" not in team.history() and b"Diary" not in team.history()
    assert {"Knowledge/Pond.md", "files/my map.png", "Views/Tasks.base"} <= set(team.shared())
    assert {held.path for held in report.held} == {"Linked.md", "scan.png", "prod.env"}


@pytest.fixture
def in_vault(team, vault):
    """A machine whose synced folder lies in a vault."""
    ada = Machine(team.root, "ada")
    ada.memory.init(vault=vault)
    ada.memory.sync.init(str(team.remote))
    return ada


def outside(report):
    return [each.path for each in report.held if each.why == "outside"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Knowledge/Pond.md", "![[my map.png|200]]"),
        ("Knowledge/Pond.md", "![](../../my%20map.png)"),
        ("Pond.canvas", '{"nodes": [{"file": "my map.png"}]}'),
    ],
)
def test_an_attachment_outside_the_folder_is_named_and_not_sent(team, vault, in_vault, path, text):
    write(vault, "my map.png", "leak")
    in_vault.write(path, text)
    assert outside(in_vault.sync()) == ["../my map.png"]
    assert outside(in_vault.sync()) == []
    assert outside(in_vault.memory.sync.status()) == ["../my map.png"]
    assert b"leak" not in team.history()


def test_an_attachment_that_is_moved_into_the_folder_is_sent_and_named_no_more(team, vault, in_vault):
    picture = write(vault, "map.png", "a")
    in_vault.write("Pond.md", "![[map.png]]")
    assert f"move them into {in_vault.folder}:\n  ../map.png" in in_vault.run("sync").stdout
    picture.rename(in_vault.folder / "map.png")
    assert outside(in_vault.memory.sync.status()) == []
    in_vault.sync()
    assert "map.png" in team.shared()


def test_an_agent_is_told_of_no_hidden_file_outside_the_folder(vault, in_vault):
    write(vault, ".continuumignore", "Diary/")
    write(vault, "Diary/scan.png", "a")
    write(vault, "ray.png", "b")
    in_vault.write("Pond.md", "![[scan.png]]")
    in_vault.write("Health.md", "---\nprivate: true\n---\n![[ray.png]]")
    assert outside(in_vault.sync()) == []
    assert outside(in_vault.memory.sync.status()) == []


def test_a_picture_in_an_html_tag_is_an_attachment(team, ada, bob):
    ada.write("Knowledge/Pond.md", '<img src="../files/map.png" width="200">')
    ada.write("files/map.png", b"\0")
    team.settle()
    assert "files/map.png" in bob.files()


def test_a_note_committed_offline_and_then_made_private_is_in_no_pushed_history(team, ada):
    ada.write("Plan.md", "leak")
    team.remote.rename(away := team.root / "away")
    ada.run("sync", status=1)
    away.rename(team.remote)
    ada.write("Plan.md", "---\nprivate: true\n---\nleak")
    ada.write("Key.md", f"API_TOKEN={RANDOM}")
    git(ada.folder, "add", "-A")
    git(ada.folder, "commit", "-m", "leak by hand")
    ada.write("Other.md", "Other")
    ada.sync()
    assert "Other.md" in team.shared() and b"leak" not in team.history() and RANDOM.encode() not in team.history()


def test_a_shared_note_that_became_private_is_withdrawn_only_when_asked(team, ada, bob):
    ada.write("Plan.md", "---\nid: N-aaaaaaaa\n---\n![[map.png]]\n")
    ada.write("map.png", b"\0")
    team.settle()
    (ada.folder / "Plan.md").unlink()
    ada.write("leak.md", "---\nid: N-aaaaaaaa\nprivate: true\n---\n![[map.png]]\nleak\n")
    assert "--withdraw" in ada.run("sync").stderr and "Plan.md" in team.shared()
    assert "history" in ada.run("sync", "--withdraw").stderr
    team.settle()
    assert not {"Plan.md", "map.png"} & bob.files().keys() and {"leak.md", "map.png"} <= ada.files().keys()
    assert b"leak" not in team.history()


def test_a_secret_holds_back_its_note_only_and_still_takes_others_edits(team, ada, bob):
    ada.write("Deploy.md", "one\n\ntwo\n")
    team.settle()
    bob.write("Deploy.md", "ONE\n\nTWO\n")
    bob.sync()
    ada.write("Deploy.md", f"one\n\ntwo\n\nexport PUMP_API_TOKEN={RANDOM}\n")
    ada.write("Other.md", "Other")
    assert "Deploy.md:5 was not sent" in ada.run("sync").stderr
    assert "Deploy.md:5" in ada.run("status").stdout
    assert ada.read("Deploy.md") == f"ONE\n\nTWO\n\nexport PUMP_API_TOKEN={RANDOM}\n" and "Other.md" in team.shared()
    assert RANDOM.encode() not in team.history() + git(ada.folder, "cat-file", "--batch-all-objects", "--batch").stdout


@pytest.mark.parametrize("how", ["deleted", "truncated"])
def test_losing_most_notes_needs_confirmation(team, ada, how):
    notes = [ada.memory.remember(f"Fact {number}") for number in range(5)]
    ada.sync()
    before = ada.files()
    for option in ("--restore", "--allow-deletions"):
        for note in notes[1:]:
            note.file.unlink() if how == "deleted" else note.file.write_text("")
        assert "lost 4 of its 5" in ada.run("sync", status=3).stderr
        assert len(ada.data("sync", option)["sent"]) == (0 if option == "--restore" else 4)
        assert (ada.files() == before) == (option == "--restore")


def test_an_emptied_folder_is_offline_and_can_be_restored(team, ada):
    before, folder = ada.files(), ada.folder
    for entry in set(folder.iterdir()) - {folder / ".git"}:
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    assert "offline" in ada.run("sync", "--allow-deletions", status=1).stderr
    ada.run("sync", "--restore")
    assert ada.files() == before


def test_moving_every_note_is_no_loss(ada):
    for number in range(5):
        ada.memory.remember(f"Fact {number}")
    ada.sync()
    (ada.folder / "Knowledge").rename(ada.folder / "Facts")
    assert {each.change for each in ada.sync().sent} == {"renamed"}


def test_links_hidden_files_and_escaping_paths_from_a_remote_are_not_taken(team, ada, bob, tmp_path):
    plain, outside = team.plain_clone(), tmp_path / "outside"
    outside.mkdir()
    (plain / "Knowledge").symlink_to(outside)
    for path in (".gitattributes", ".continuumignore", ".obsidian/plugins/x/main.js", "sub/HEAD", "run.sh", "Fine.md"):
        write(plain, path, "# x\n").chmod(0o755)
    git(plain, "add", "-A")
    git(plain, "commit", "-m", "Odd")

    def plumbing(*arguments, given):
        return subprocess.run(
            ["git", *arguments], cwd=plain, input=given, text=True, capture_output=True, check=True
        ).stdout

    blob = plumbing("hash-object", "-w", "--stdin", given="x").strip()
    inner = plumbing("mktree", given=f"100644 blob {blob}\tescaped.md\n").strip()
    top = plumbing("mktree", given=plumbing("ls-tree", "HEAD", given="") + f"040000 tree {inner}\t..\n").strip()
    commit = git(plain, "commit-tree", top, "-p", "HEAD", "-m", "Odder").stdout.decode().strip()
    git(plain, "push", "origin", f"{commit}:{git(plain, 'branch', '--show-current').stdout.decode().strip()}")
    before = ada.files()
    assert "Not taken" in ada.run("sync").stderr
    assert ada.files().keys() - before.keys() == {"Fine.md", "run.sh"} and not os.access(ada.folder / "run.sh", os.X_OK)
    ada.memory.remember("Still works")
    team.settle()
    assert ada.files() == bob.files() and not os.listdir(outside) and not list(tmp_path.rglob("escaped.md"))


def test_a_conflict_note_cannot_lead_a_write_outside(ada):
    ada.write("Conflicts/Odd.md", "---\npath: ../../escaped.md\n---\nx")
    with pytest.raises(ContinuumError, match="may replace"):
        ada.memory.sync.resolve("Odd", "other")


def test_a_newer_format_is_received_but_read_only(team, ada, bob):
    plain = team.plain_clone()
    write(plain, "Environment.md", (plain / "Environment.md").read_text().replace("format: 1", "format: 2"))
    write(plain, "New.md", "Written by a later version")
    git(plain, "add", "-A")
    git(plain, "commit", "-m", "Upgrade")
    git(plain, "push")
    assert "read-only" in ada.run("sync").stderr and ada.memory.recall("later version")
    assert "Upgrade" in ada.run("remember", "More", status=1).stderr
    bob.memory.remember("Made before the upgrade")
    assert "Upgrade" in bob.run("sync", status=1).stderr and b"Made before" not in team.history()


def test_what_git_is_told_to_ignore_stays_here_also_after_a_move(team, ada, vault):
    ada.write("Shared.md", "---\nid: N-aaaaaaaa\n---\nShared")
    ada.sync()
    ada.write(".gitignore", "Own/")
    ada.write("Own/Plan.md", "leak")
    (ada.folder / "Shared.md").rename(ada.folder / "Own/leak.md")
    assert [(held.path, held.why) for held in ada.sync().held] == [("a hidden note", "private")]
    ada.memory.init(vault=vault)
    ada.sync()
    assert b"leak" not in team.history() and "Shared.md" in team.shared()


def test_only_the_attachment_that_a_link_leads_to_is_shared(team, ada):
    ada.write("Docs/Public.md", "![](image.png) [[notes.markdown]]")
    ada.write("Board.canvas", '{"nodes": [{"file": "Docs/chart.png"}]}')
    for path, text in {"Docs/image.png": "a", "Docs/chart.png": "b", "Diary/image.png": "leak"}.items():
        ada.write(path, text)
    ada.write("notes.markdown", "---\nprivate: true\n---\nleak")
    ada.sync()
    ada.write("Docs/Public.md", "---\nprivate: true\n---\n![](image.png)")
    ada.write("Docs/image.png", "leak")
    ada.sync()
    assert {"Docs/image.png", "Docs/chart.png"} <= set(team.shared()) and b"leak" not in team.history()


def test_a_push_by_hand_does_not_deliver_what_was_made_private_offline(team, ada):
    team.remote.rename(away := team.root / "away")
    for text in ("leak", "---\nprivate: true\n---\nleak"):
        ada.write("Plan.md", text)
        ada.run("sync", status=1)
    away.rename(team.remote)
    git(ada.folder, "push")
    assert b"leak" not in team.history()


@pytest.mark.parametrize("option", ["--allow-deletions", "--restore"])
def test_what_a_force_push_removed_is_not_sent_again_unasked(team, ada, bob, option):
    ada.write("Oops.md", "Oops")
    team.settle()
    git(ada.folder, "reset", "--hard", "HEAD~1")
    git(ada.folder, "push", "--force")
    bob.write("New.md", "New")
    assert "rewritten" in bob.run("sync", status=3).stderr
    bob.run("sync", option)
    team.settle()
    assert ada.files() == bob.files() and "New.md" in ada.files()
    assert ("Oops.md" in ada.files()) == (option == "--restore")


def test_a_conflict_waits_for_its_held_note_and_so_stays_open(team, ada, bob):
    ada.write("Pump.md", "timeout is 10s\n")
    team.settle()
    bob.write("Pump.md", "timeout is 20s\n")
    bob.sync()
    ada.write("Pump.md", f"timeout is 30s\n\nexport PUMP_API_TOKEN={RANDOM}\n")
    for machine in (ada, ada, bob, bob, ada):
        machine.sync()
    ada.write("Pump.md", "timeout is 30s\n")
    team.settle()
    (conflict,) = bob.memory.sync.conflicts()
    assert "20s" in conflict.file.read_text() and "30s" in bob.read("Pump.md")


def test_a_conflict_note_is_hidden_and_withdrawn_with_its_note(team, ada, bob):
    ada.write("Staff.md", "Nobody\n")
    team.settle()
    for machine, text in ((bob, "Heron\n"), (ada, "Zebra\n")):
        machine.write("Staff.md", text)
        machine.sync()
    ada.write("Staff.md", "---\nprivate: true\n---\nHeron\n")
    assert ada.memory.recall("zebra") == []
    ada.run("sync", "--withdraw")
    assert not any("Staff" in path for path in team.shared())
    ada.write("Staff.md", "Heron\n")
    assert "Zebra" in ada.memory.sync.conflicts()[0].file.read_text()


def test_a_conflict_does_not_give_away_a_private_notes_new_name(team, ada, bob):
    ada.write("Staff.md", "---\nid: N-aaaaaaaa\n---\nNobody\n")
    team.settle()
    bob.write("Staff.md", "---\nid: N-aaaaaaaa\n---\nHeron\n")
    bob.sync()
    (ada.folder / "Staff.md").unlink()
    ada.write("leak.md", "---\nid: N-aaaaaaaa\nprivate: true\n---\nZebra\n")
    for _ in range(2):
        ada.sync()
    assert b"leak" not in team.history() and "leak" not in ada.memory.summary().text


def test_a_handoff_waits_while_it_names_a_file_that_was_hidden_since(team, ada):
    ada.write("Handoffs/Tidy.md", "## Changed files\n- `Lemur.md`\n")
    (ada.project / "Lemur.md").write_text("---\nprivate: true\n---\n")
    assert [(held.path, held.line) for held in ada.sync().held] == [("Handoffs/Tidy.md", 2)]
    assert b"Lemur" not in team.history()
