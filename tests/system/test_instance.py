"""One process at a time in a role."""

import portalocker

from vaultkeeper.system import instance


def test_a_killed_process_is_at_no_moment_taken_for_its_successor(tmp_path, monkeypatch):
    with instance.claim(tmp_path):
        instance.announce(tmp_path, "killed")
    lock, holders = portalocker.lock, []

    def lock_and_look(stream, flags):
        lock(stream, flags)
        if flags & portalocker.LockFlags.EXCLUSIVE:
            holders.append(instance.holder(tmp_path))

    monkeypatch.setattr(portalocker, "lock", lock_and_look)
    with instance.claim(tmp_path):
        assert holders == [None]
