"""Changes that file events report badly or not at all are still in the very next answer."""

import mmap
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.support import paths, write
from vaultkeeper import Continuum
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index import live_scan, quiet_writes, watched_cache
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.system import inotify, leases
from vaultkeeper.system.survey import FILE_CLOCK_LAG
from vaultkeeper.vault import file_stamps

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every question scans")


MAPPER = """
import ctypes, os, sys
descriptor = os.open(sys.argv[1], os.O_RDWR)
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
def map_it():
    return libc.mmap(None, 6, 3, 1, descriptor, ctypes.c_long(0))
if sys.argv[2] == "mapped":
    address = map_it()
    os.close(descriptor)
print(flush=True)
input()
ctypes.memmove(address if sys.argv[2] == "mapped" else map_it(), b"falcon", 6)
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def held(file, how="mapped"):
    """Another program holds a file. Yields a function that has it write "falcon" through mmap."""
    command = [sys.executable, "-c", MAPPER, file, how]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdout.readline()

        def write_through_mmap():
            time.sleep(2 * FILE_CLOCK_LAG)  # the checks on young files are off
            process.stdin.write(b"\n")
            process.stdout.readline()

        yield write_through_mmap


@pytest.fixture
def no_doubt(monkeypatch):
    """Each answer clears every note that no program holds."""
    monkeypatch.setattr(quiet_writes, "_MOST_IN_DOUBT", 0)
    monkeypatch.setattr(quiet_writes, "_MOST_IN_DOUBT_AT_LEISURE", 0)


@pytest.fixture
def no_watches(monkeypatch):
    monkeypatch.setattr(watched_cache, "most_watches", lambda: 0)


@pytest.fixture
def found(vault, home, monkeypatch):
    """Asks through a journal, with no help from the checks on young files."""
    monkeypatch.setattr(file_stamps, "_TICK_NS", -1)
    write(vault, "a/old.md", "walrus")
    cache = WatchedCache(load_settings(os.environ))
    memory = Continuum.open(vault=vault, cache=cache)
    assert paths(memory.recall("walrus")) == ["a/old.md"]
    yield lambda word: sorted(paths(memory.recall(word, limit=999)))
    for watched in cache.vaults():
        cache.forget(watched)


def test_plain_saves_need_no_scan(found, vault, monkeypatch):
    monkeypatch.setattr(live_scan, "scan", None)
    write(vault, "a/new.tmp", "falcon").rename(vault / "a/new.md")
    (vault / "a/old.md").unlink()
    assert (found("falcon"), found("walrus")) == (["a/new.md"], [])


def test_a_dot_file_that_comes_and_goes_above_the_vault_needs_no_scan(found, vault, monkeypatch):
    monkeypatch.setattr(live_scan, "scan", None)
    write(vault.parent, ".history.lock", "")
    assert found("walrus") == ["a/old.md"]


def test_files_in_new_and_renamed_folders(found, vault):
    for number in range(20):
        write(vault, f"new/{number}/deep/n.md", "falcon")
        assert len(found("falcon")) == number + 1
    (vault / "a").rename(vault / "b")
    assert found("walrus") == ["b/old.md"]
    write(vault, "b/old.md", "heron")
    assert found("heron") == ["b/old.md"]


def test_an_edit_lost_in_an_overflow_of_the_queue(found, vault):
    files = [write(vault, f"{name}.txt", "") for name in "xy"]
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 10):
        os.utime(files[number % 2])
    write(vault, "a/old.md", "falcon")
    assert found("falcon") == ["a/old.md"]


def test_edits_behind_symbolic_and_hard_links(found, vault, tmp_path):
    for name in ("folder/in.md", "soft.md", "hard.md", "other/in.md"):
        write(tmp_path, f"outside/{name}", "heron")
    (tmp_path / "hop").symlink_to(tmp_path / "outside/folder")
    (vault / "folder").symlink_to(tmp_path / "hop")
    (vault / "soft.md").symlink_to(tmp_path / "outside/soft.md")
    os.link(tmp_path / "outside/hard.md", vault / "hard.md")
    assert len(found("heron")) == 3
    for count, name in enumerate(("folder/in.md", "soft.md", "hard.md"), 1):
        write(tmp_path, f"outside/{name}", "falcon")
        assert len(found("falcon")) == count
    (tmp_path / "hop").unlink()
    (tmp_path / "hop").symlink_to(tmp_path / "outside/other")
    assert found("heron") == ["folder/in.md"]


@pytest.mark.parametrize("is_kept", [True, False])
def test_an_edit_through_a_new_hard_link_is_found(found, vault, tmp_path, is_kept):
    os.link(vault / "a/old.md", tmp_path / "other name")
    (tmp_path / "other name").write_text("falcon")
    if not is_kept:
        (tmp_path / "other name").unlink()
    assert found("falcon") == ["a/old.md"]


def test_a_new_hard_link_to_a_note_that_was_replaced_and_moved_is_followed(found, vault, tmp_path):
    write(vault, "a/new.tmp", "heron").rename(vault / "a/old.md")
    assert found("heron") == ["a/old.md"]
    (vault / "a").rename(vault / "b")
    assert found("heron") == ["b/old.md"]
    os.link(vault / "b/old.md", tmp_path / "other name")
    (tmp_path / "other name").write_text("falcon")
    assert found("falcon") == ["b/old.md"]


@pytest.mark.parametrize("name", ["a/old.md", "a/new.md"])
def test_a_write_through_mmap_is_found_while_the_file_is_open(found, vault, name):
    file = write(vault, name, "walrus")
    with file.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as mapped:
        (vault / "a/old.md").read_text()  # a second opening, which ends
        (vault / "a new folder").mkdir()
        assert name in found("walrus")
        mapped[:] = b"falcon"
        mapped.flush()
        assert found("falcon") == [name]


def test_an_edit_through_a_new_hard_link_is_found_past_the_share_of_watches(no_watches, found, vault, tmp_path):
    os.link(vault / "a/old.md", tmp_path / "other name")
    (tmp_path / "other name").write_text("falcons")
    assert found("falcons") == ["a/old.md"]


def test_a_processs_vaults_share_its_watches_and_give_them_back(tmp_path):
    spare = threading.Semaphore(3)
    followers = []
    for name in "ab":
        for number in range(2):
            write(tmp_path, f"{name}/{number}.md", "")
        followers.append(quiet_writes.QuietWrites(tmp_path / name, (".md",), spare))
        followers[-1].watch_folder("")
    assert not spare.acquire(blocking=False)
    for follower in followers:
        follower.close()
    assert [spare.acquire(blocking=False) for _ in range(4)] == [True, True, True, False]


@pytest.mark.parametrize("how", ["mapped", "open"])
def test_a_write_through_mmap_is_found_though_the_file_was_opened_before_the_watch(no_doubt, found, vault, how):
    with held(write(vault, "new/note.md", "herons"), how) as write_through_mmap:
        assert found("falcon") == found("falcon") == found("falcon") == []
        write_through_mmap()
        assert found("falcon") == ["new/note.md"]


def test_a_write_through_mmap_is_found_though_the_file_was_renamed_while_open(no_doubt, found, vault):
    with held(write(vault, "a/new.tmp", "herons")) as write_through_mmap:
        (vault / "a/new.tmp").rename(vault / "a/new.md")
        assert found("falcon") == found("falcon") == found("falcon") == []
        write_through_mmap()
        assert found("falcon") == ["a/new.md"]


def test_a_write_through_mmap_is_found_though_its_opening_was_lost_in_an_overflow(no_doubt, found, vault):
    other = write(vault, "a/other.txt", "")
    found("walrus")
    for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
        os.close(os.open(other, os.O_RDONLY))
    with held(vault / "a/old.md") as write_through_mmap:
        assert found("falcon") == found("falcon") == []  # a hit would be opened, and so be in doubt again
        write_through_mmap()
        assert found("falcon") == ["a/old.md"]


def test_a_write_through_mmap_is_found_though_its_hard_link_has_been_removed(no_doubt, found, vault, tmp_path):
    os.link(vault / "a/old.md", tmp_path / "other name")
    with held(tmp_path / "other name") as write_through_mmap:
        (tmp_path / "other name").unlink()
        (vault / "force a scan").mkdir()
        assert found("falcon") == found("falcon") == []  # a hit would be opened, and so be in doubt again
        write_through_mmap()
        assert found("falcon") == ["a/old.md"]


def test_a_write_through_mmap_is_found_though_no_process_showed_the_file_as_open(no_doubt, found, vault):
    """A descriptor on its way through a socket is as invisible in /proc as one of another user's process."""
    sender, receiver = socket.socketpair()
    with sender, receiver:
        with write(vault, "new/note.md", "herons").open("r+b") as stream:
            socket.send_fds(sender, [b"x"], [stream.fileno()])
        assert found("falcon") == found("falcon") == found("falcon") == []
        time.sleep(2 * FILE_CLOCK_LAG)
        with open(socket.recv_fds(receiver, 1, 1)[1][0], "r+b") as stream, mmap.mmap(stream.fileno(), 0) as mapped:
            mapped[:] = b"falcon"
            assert found("falcon") == ["new/note.md"]


def test_a_note_is_no_suspect_once_its_writer_has_left(no_doubt, vault, monkeypatch):
    monkeypatch.setattr(file_stamps, "_TICK_NS", -1)
    stamps = {name: file_stamps.mark_of(write(vault, name, "walrus")) for name in ("held.md", "closed.md")}
    with (vault / "closed.md").open() as stream:
        if not leases.has_no_writer(stream.fileno()):
            pytest.skip("this file system gives no proof")
    with closing(quiet_writes.QuietWrites(vault, (".md",), threading.Semaphore(2))) as follower:
        with held(vault / "held.md"):
            follower.watch_folder("")
            follower.finish_scan(stamps)
            follower.relinked()
            assert follower.suspects(stamps) == {"held.md"}
        follower.finish_scan(stamps)
        follower.relinked()
        assert follower.suspects(stamps) == set()


def test_no_lease_is_taken_on_a_note_that_was_just_saved(no_doubt, vault, monkeypatch):
    monkeypatch.setattr(quiet_writes, "has_no_writer", None)
    monkeypatch.setattr(file_stamps, "_TICK_NS", 3600 * 10**9)
    stamps = {"new.md": file_stamps.mark_of(write(vault, "new.md", "walrus"))}
    with closing(quiet_writes.QuietWrites(vault, (".md",), threading.Semaphore(1))) as follower:
        follower.watch_folder("")
        assert follower.suspects(stamps) == {"new.md"}


def test_a_save_during_a_lease_succeeds_and_does_not_end_the_asker(vault):
    file = write(vault, "note.md", "")
    saving = "import sys\nfor _ in range(5000): open(sys.argv[1], 'a').close()"
    with file.open() as stream, subprocess.Popen([sys.executable, "-c", saving, file]) as editor:
        while editor.poll() is None:
            leases.has_no_writer(stream.fileno())
    assert editor.returncode == 0


def test_a_usual_answer_takes_no_lease(found, vault, monkeypatch):
    monkeypatch.setattr(quiet_writes, "has_no_writer", None)
    write(vault, "a/new.tmp", "falcon").rename(vault / "a/old.md")
    assert found("falcon") == found("falcon") == ["a/old.md"]


def test_a_process_that_only_answers_scans_now_and_then(found, vault, monkeypatch):
    monkeypatch.setattr(inotify.Inotify, "read", lambda _: [])
    write(vault, "a/old.md", "falcon")
    monkeypatch.setattr(live_scan, "_RESCAN_SECONDS", 0)
    monkeypatch.setattr(live_scan, "_NOTES_RESCANNED_A_SECOND", float("inf"))
    assert found("falcon") == ["a/old.md"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".continuumignore", "a/"),
        ("a/.continuumignore", "old.md"),
        ("../.continuumignore", "Notes/a/"),
        (".obsidian/app.json", '{"userIgnoreFilters": ["a/"]}'),
    ],
)
def test_a_change_of_exclusions(found, vault, file, text):
    for content, expected in ((text, []), ("{}", ["a/old.md"]), (text, [])):
        write(vault, file, content)
        assert found("walrus") == expected
    write(vault, "a/old.md", "walrus again")
    assert found("walrus") == []


def test_a_file_system_that_others_can_change_is_scanned(found, vault, monkeypatch):
    monkeypatch.setattr(inotify, "_LOCAL_FILE_SYSTEMS", {})
    (vault / "force a scan").mkdir()
    found("walrus")
    monkeypatch.setattr(inotify.Inotify, "drain", lambda _: set())  # as deaf as on a network share
    write(vault, "a/old.md", "falcon")
    assert found("falcon") == ["a/old.md"]
