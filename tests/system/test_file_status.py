import os
import time

from tests.support import paths, write
from vaultkeeper.system.file_status import status_of
from vaultkeeper.vault import file_stamps, scan


def edit_and_put_the_time_back(file, text):
    before = file.stat()
    time.sleep(0.05)  # more than a tick of the disk's clock
    file.write_bytes(text.encode())
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_listing_a_path_and_an_open_file_give_one_stamp(own):
    # More names than one listing holds on Windows.
    files = [write(own.root, f"{'水' * 60} 🦦 {number}.md", "one") for number in range(400)]
    edit_and_put_the_time_back(files[0], "two")
    listed = scan.scan(own).stamps
    assert listed == {file.name: file_stamps.mark_of(file) for file in files}
    assert listed == {file.name: scan.read_file(file).stamp for file in files}


def test_an_edit_that_puts_size_and_time_back_is_seen(folder, vault, monkeypatch):
    monkeypatch.setattr(file_stamps, "_TICK_NS", 0)  # so that the first stamp is trusted at once
    file = write(vault, "a.md", "walrus")
    time.sleep(0.05)
    assert paths(folder.recall("walrus")) == ["a.md"]
    edit_and_put_the_time_back(file, "falcon")
    assert paths(folder.recall("falcon")) == ["a.md"]


def test_a_file_with_an_old_date_has_changed_just_now(tmp_path):
    file = write(tmp_path, "a.md", "one")
    os.utime(file, (1e9, 1e9))
    assert status_of(file).st_mtime == 1e9
    assert abs(status_of(file).st_ctime - time.time()) < 600
