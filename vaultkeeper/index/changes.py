"""How the files on disk differ from what the index knows."""

from typing import NamedTuple

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.vault.scan import Unreadable, read_file, scan
from vaultkeeper.vault.text import digest


class Changes(NamedTuple):
    """Paths to read again, paths to forget, and files that are unchanged but have a new, settled stamp."""

    changed: list[str]
    removed: list[str]
    restamped: list[tuple[str, int, float]]
    failures: dict[str, str]

    @property
    def any(self) -> bool:
        """Whether the index needs an update."""
        return bool(self.changed or self.removed or self.restamped)


def find_changes(snapshot: Snapshot, under: str) -> Changes:
    """Compare the folder `under`, or with "" the whole vault, with the index."""
    found = scan(snapshot.vault, under)
    known: dict[str, int | None] = dict(
        snapshot.db.execute("SELECT path, stamp FROM files WHERE path >= ? AND path < ?", (under, f"{under}\U0010ffff"))
    )
    changes = Changes([], [], [], found.failures)
    if known == found.stamps:
        return changes
    changes.removed.extend(known.keys() - found.stamps.keys())
    for path, stamp in found.stamps.items():
        if path not in known:
            changes.changed.append(path)
        elif known[path] != stamp:
            _look_inside(snapshot, path, changes)
    return changes


def _look_inside(snapshot: Snapshot, path: str, changes: Changes) -> None:
    """A new stamp, or one too young to trust, need not mean new content."""
    hash_, problem, modified = snapshot.db.execute(
        "SELECT files.hash, problem, modified FROM files LEFT JOIN notes USING (path) WHERE path = ?", (path,)
    ).fetchone()
    try:
        content = read_file(f"{snapshot.vault.root}/{path}")
    except FileNotFoundError:
        changes.removed.append(path)
    except Unreadable as error:
        if problem != str(error):
            changes.changed.append(path)
    else:
        if digest(content.data) != hash_ or (not content.settled and modified not in (None, content.modified)):
            changes.changed.append(path)
        elif content.settled:
            changes.restamped.append((path, content.stamp, content.modified))
