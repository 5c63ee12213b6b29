"""The files that a search could not take in."""

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.reporting import counted


def skipped_warning(snapshots: list[Snapshot]) -> str | None:
    """Return one warning about all the files that could not be searched, or None if there are none."""
    skipped = sorted(
        item
        for snapshot in snapshots
        for item in (
            *((path, problem.message) for path, problem in snapshot.failures.items()),
            *snapshot.db.execute("SELECT path, problem FROM files WHERE problem IS NOT NULL AND skipped"),
        )
        if not is_hidden(snapshot, item[0])
    )
    if not skipped:
        return None
    others = f", and {counted(len(skipped) - 1, 'other')}; `continuum status` lists them" if skipped[1:] else ""
    return f"Skipped {skipped[0][0]} because {skipped[0][1]}{others}."


def is_hidden(snapshot: Snapshot, path: str) -> bool:
    """Tell whether the file at a path is hidden from the snapshot's reader."""
    from vaultkeeper.vault.references import place_key

    return place_key(snapshot.vault, path) in snapshot.hidden_keys
