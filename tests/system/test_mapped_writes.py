"""A write through a shared memory map is seen, wherever the file lies and although it moves none of its times."""

import mmap
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from tests.support import ROOT, paths, write
from tests.sync.mac_disk import mounted
from vaultkeeper import Continuum
from vaultkeeper.hosts.detection import load_settings
from vaultkeeper.index import quiet_writes
from vaultkeeper.index.watched_cache import WatchedCache
from vaultkeeper.system import survey
from vaultkeeper.vault import file_stamps

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux's file systems")

# It closes the file once it is mapped, which hides it from a lease on overlayfs.
THREE_WRITES = """
print("started")
import ctypes, sys, time
from vaultkeeper import Continuum
from vaultkeeper.vault import file_stamps
file_stamps._TICK_NS = -1
vault = sys.argv[1]
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
with open(f"{vault}/a.md", "r+b") as stream:
    address = libc.mmap(None, 6, 3, 1, stream.fileno(), ctypes.c_long(0))
ctypes.string_at(address, 6)
for word in ("herons", "falcon", "otters"):
    time.sleep(0.02)
    ctypes.memmove(address, word.encode(), 6)
    if Continuum.open(vault=vault).recall(word):
        print(word)
"""

EXCLUSIONS_AND_SURVEY = """
print("started")
import mmap, sys, time
from vaultkeeper import Continuum
from vaultkeeper.system import survey
from vaultkeeper.vault import file_stamps
file_stamps._TICK_NS = survey._TICK_NS = -1
vault = sys.argv[1]
for name, text in {".continuumignore": "Diary/", "a.md": "See [[Therapy]] and [[Clinic]]"}.items():
    open(f"{vault}/{name}", "w").write(text)
with open(f"{vault}/Diary/Therapy.md", "r+b") as stream:
    content = mmap.mmap(stream.fileno(), 0)
content.read()
Continuum.open(vault=vault).show("a")
first = survey.Survey()
first.take_folder(vault)
time.sleep(0.02)
content[:] = content[:].replace(b"Office", b"Clinic")
second = survey.Survey(first.as_json())
second.take_folder(vault)
print(len(second.changed()), "Clinic" in Continuum.open(vault=vault).show("a").body)
"""


def words_found(vault, *wrapper, program=THREE_WRITES):
    if not shutil.which(wrapper[0]):
        pytest.skip(f"there is no {wrapper[0]}")
    command = [*wrapper, sys.executable, "-c", program, vault]
    said = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True).stdout.split()
    if not said:
        pytest.skip(f"{wrapper[0]} is not allowed here")
    return said[1:]


@contextmanager
def mapped(file):
    """Yield a function that replaces a file's bytes. They are read first, so on tmpfs no write moves a time."""
    with file.open("r+b") as stream, mmap.mmap(stream.fileno(), 0) as content:
        content.read()

        def put(text):
            time.sleep(2 * survey.FILE_CLOCK_LAG)
            content[:] = text.encode()

        yield put


@pytest.fixture(autouse=True)
def no_file_is_young(monkeypatch):
    monkeypatch.setattr(file_stamps, "_TICK_NS", -1)
    monkeypatch.setattr(survey, "_TICK_NS", -1)


@pytest.fixture
def in_memory():
    if sys.platform != "linux":
        pytest.skip("there is no tmpfs")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.fixture(params=["vault", "in_memory"])
def place(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["command", "server"])
def notes(request, place):
    if request.param == "command":
        yield Continuum.open(vault=place)
        return
    cache = WatchedCache(load_settings(os.environ))
    yield Continuum.open(vault=place, cache=cache)
    for watched in cache.vaults():
        cache.forget(watched)


def test_each_write_is_in_the_next_answer(notes, place):
    file = write(place, "a.md", "walrus")
    assert paths(notes.recall("walrus")) == ["a.md"]
    with mapped(file) as put:
        for word in ("herons", "falcon"):
            put(word)
            assert paths(notes.recall(word)) == ["a.md"]
        put("otters")
    assert paths(notes.recall("otters")) == ["a.md"]


def test_a_second_write_is_seen_however_long_ago_the_first_was(folder, vault, monkeypatch):
    in_an_hour = time.time_ns() + 3600 * 10**9
    with mapped(write(vault, "a.md", "walrus")) as put:
        put("herons")
        monkeypatch.setattr(time, "time_ns", lambda: in_an_hour)
        assert paths(folder.recall("herons")) == ["a.md"]
        put("falcon")
        assert paths(folder.recall("falcon")) == ["a.md"]


def test_a_second_write_to_the_exclusions_is_obeyed(notes, place):
    write(place, "a.md", "walrus")
    with mapped(write(place, ".continuumignore", "c.md")) as put:
        put("b.md")
        assert paths(notes.recall("walrus")) == ["a.md"]
        put("a.md")
        assert notes.recall("walrus") == []


def test_a_second_write_to_an_excluded_note_masks_a_link_to_its_new_alias(notes, place):
    write(place, ".continuumignore", "Diary/")
    write(place, "Links.md", "See [[Therapy]] and [[Clinic]]")
    with mapped(write(place, "Diary/Therapy.md", "---\naliases: [Office]\n---\n")) as put:
        put("---\naliases: [Garden]\n---\n")
        assert notes.show("Links").body == "See [[hidden note]] and [[Clinic]]"
        put("---\naliases: [Clinic]\n---\n")
        assert notes.show("Links").body == "See [[hidden note]] and [[hidden note]]"


def test_a_survey_tells_of_a_write_that_follows_its_reading(place):
    file = write(place, "a.md", "walrus")
    with mapped(file) as put:
        put("herons")
        first = survey.Survey()
        first.take_folder(str(place))
        assert first.content(str(file)) == b"herons"
        put("falcon")
        second = survey.Survey(first.as_json())
        second.take_folder(str(place))
        assert second.changed() == {str(file)}


@on_linux
def test_on_tmpfs_a_server_need_not_read_a_note_that_nobody_has_opened(in_memory, monkeypatch):
    monkeypatch.setattr(quiet_writes, "_MOST_IN_DOUBT_AT_LEISURE", 0)
    stamps = {"a.md": file_stamps.mark_of(write(in_memory, "a.md", "walrus"))}
    with closing(quiet_writes.QuietWrites(in_memory, (".md",), threading.Semaphore(1))) as follower:
        follower.watch_folder("")
        follower.finish_scan(stamps)
        follower.relinked()
        assert follower.suspects(stamps) == set()


@on_linux
def test_on_tmpfs_a_scan_does_not_overflow_the_queue_with_its_own_openings(in_memory):
    files = [write(in_memory, name, "walrus") for name in ("a.md", "b.md")]
    most_events = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    with closing(quiet_writes.QuietWrites(in_memory, (".md",), threading.Semaphore(2))) as follower:
        for _ in range(2):
            follower.watch_folder("")
            for file in files * (most_events // 3):
                os.close(os.open(file, os.O_RDONLY))
        assert follower.relinked() == set()


def overlaid(lower, place):
    """Return the words that run a command with an overlay over a folder.

    A volatile one ignores `fsync`, and does not flush the whole disk when it goes.
    """
    for name in ("upper", "work"):
        (place / name).mkdir()
    layers = f"lowerdir={lower},upperdir={place}/upper,workdir={place}/work,volatile"
    mounting = ["sh", "-c", 'mount -t overlay overlay -o "$0" "$1" && shift && exec "$@"', layers, lower]
    return ["unshare", "--map-root-user", "--mount", *mounting]


@on_linux
def test_each_write_is_seen_on_overlayfs(place, tmp_path):
    lower = write(tmp_path, "lower/a.md", "walrus").parent
    assert words_found(lower, *overlaid(lower, place)) == ["herons", "falcon", "otters"]


@on_linux
def test_on_an_overlay_in_memory_a_write_to_an_excluded_note_is_obeyed_and_surveyed(in_memory, tmp_path):
    lower = write(tmp_path, "lower/Diary/Therapy.md", "---\naliases: [Office]\n---\n").parents[1]
    assert words_found(lower, *overlaid(lower, in_memory), program=EXCLUSIONS_AND_SURVEY) == ["1", "False"]


@on_linux
def test_each_write_is_seen_on_fuse(tmp_path):
    with mounted(tmp_path) as disk:
        write(disk, "a.md", "walrus")
        assert words_found(disk, "env") == ["herons", "falcon", "otters"]


@on_linux
def test_each_write_is_seen_in_another_users_file(vault):
    if os.geteuid():
        pytest.skip("only root can give a file away")
    os.chown(write(vault, "a.md", "walrus"), 54321, 54321)
    assert words_found(vault, "setpriv", "--bounding-set", "-lease") == ["herons", "falcon", "otters"]
