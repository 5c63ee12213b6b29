"""Keeping excluded what the index has seen, if it is given a rule and another name between two reads."""

from functools import cache

from vaultkeeper.index.changes import Changes
from vaultkeeper.index.seen_files import seen_by_index, seen_by_lost_index
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.unindexed import gone_from_folders
from vaultkeeper.vault.exclusions import follow_departures, record_if_ignored
from vaultkeeper.vault.location import Vault, has_dot_name
from vaultkeeper.vault.written_rules import Rule, matches


def without_renamed_exclusions(snapshot: Snapshot, changes: Changes) -> Changes:
    """Put such moves on record, before an update forgets the old paths. Return the changes less what they exclude."""
    rules = _follow(snapshot, changes)
    record_if_ignored(snapshot.vault, changes.changed)
    if not rules:
        return changes
    snapshot.scanned = {path for path in snapshot.scanned if not matches(path, rules)}
    return changes._replace(changed=[path for path in changes.changed if not matches(path, rules)], watched=True)


def follow_without_index(vault: Vault) -> list[Rule]:
    """Put them on record where the index has been lost, and return rules for what they exclude."""
    seen = seen_by_lost_index(vault)
    if seen is None:
        return []
    return follow_departures(vault, [path for path in seen.paths if not has_dot_name(path)], lambda: seen)


def _follow(snapshot: Snapshot, changes: Changes) -> list[Rule]:
    if not snapshot.state.revision:
        return follow_without_index(snapshot.vault)
    suspects = {*changes.removed, *gone_from_folders(snapshot)}
    edited = snapshot.hashes_of(changes.changed)
    if len(edited) < len(changes.changed):  # a note that seems edited may have left for one of the new names
        suspects.update(edited)
    if not suspects:
        return []
    return follow_departures(snapshot.vault, suspects, cache(lambda: seen_by_index(snapshot)))
