"""Keeping excluded what the index has seen, if it is given a rule and another name between two reads."""

import json
import os
from functools import cache
from typing import TYPE_CHECKING

from vaultkeeper.index.changes import Changes
from vaultkeeper.index.sidecar import FILE
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.unindexed import gone_from_folders
from vaultkeeper.vault.exclusions import follow_departures
from vaultkeeper.vault.written_rules import matches

if TYPE_CHECKING:
    from vaultkeeper.vault.place_departures import LastSeen


def without_renamed_exclusions(snapshot: Snapshot, changes: Changes) -> Changes:
    """Put such moves on record, before an update forgets the old paths. Return the changes less what they exclude."""
    gone = {*changes.removed, *gone_from_folders(snapshot)}
    if not gone:
        return changes
    rules = follow_departures(snapshot.vault, gone, cache(lambda: _last_seen(snapshot)))
    if not rules:
        return changes
    snapshot.scanned = {path for path in snapshot.scanned if not matches(path, rules)}
    return changes._replace(changed=[path for path in changes.changed if not matches(path, rules)], watched=True)


def _last_seen(snapshot: Snapshot) -> "LastSeen":
    from vaultkeeper.vault.place_departures import LastSeen

    hashes = dict(snapshot.db.execute("SELECT path, hash FROM files WHERE hash IS NOT NULL"))
    paths = set(snapshot.column("SELECT path FROM files"))
    for prefix, names in snapshot.db.execute("SELECT prefix, names FROM folders"):
        paths.update(prefix + name for name in json.loads(names))
    try:
        saved = os.stat(snapshot.folder / FILE).st_mtime_ns
    except OSError:
        saved = 0
    return LastSeen(paths, hashes, saved)
