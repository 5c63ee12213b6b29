"""Keeping up with the user's pinned notes, without waiting for the rest of a vault to be indexed."""

from contextlib import suppress

from vaultkeeper.index.changes import Changes
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.system.availability import WAITING_FOR_NOTES, open_to_read
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS

_HEADER_BYTES = 16_000


def bearing_on_pins(snapshot: Snapshot, changes: Changes) -> Changes:
    """Return the changes in the environment folder, those to pinned notes, and those that may hide what they name."""
    vault = snapshot.vault
    pinned = set(
        snapshot.column("SELECT path FROM properties JOIN notes USING (doc) WHERE key = 'pinned' AND type = 'note'")
    )
    outside = [path for path in changes.changed if vault.within_own(path) is None]
    wanted = {path for path in outside if path in pinned or b"pinned" in _start_of(snapshot, path, _HEADER_BYTES)}
    removed = changes.removed
    if wanted or pinned:
        # One that the index lacks is looked for on disk, if a link leads to it.
        wanted.update(path for path in snapshot.hashes_of(outside) if _may_be_marked(snapshot, path))
    else:
        removed = [path for path in removed if vault.within_own(path) is not None]
    changed = [path for path in changes.changed if path in wanted or vault.within_own(path) is not None]
    restamped = [row for row in changes.restamped if vault.within_own(row[0]) is not None]
    if len(changed) < len(changes.changed):
        snapshot.scanned = frozenset(snapshot.scanned).difference(changes.changed)
    return Changes(changed, removed, restamped)


def _may_be_marked(snapshot: Snapshot, path: str) -> bool:
    text = _start_of(snapshot, path, -1).replace(b"\0", b"")
    return b"priv" in text or b"personal" in text


def _start_of(snapshot: Snapshot, path: str, size: int) -> bytes:
    with suppress(OSError):
        if path.endswith(NOTE_ENDINGS):
            with open_to_read(f"{snapshot.vault.root}/{path}", WAITING_FOR_NOTES) as stream:
                return stream.read(size).lower()
    return b""
