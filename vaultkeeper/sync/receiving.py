"""Bringing the live folder from one commit to another, so that neither a kill nor a save meanwhile loses anything."""

from contextlib import suppress

from vaultkeeper.errors import CannotSync, NoteChanged
from vaultkeeper.memory.reach import Reach
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.merge_folders import Change, merge_folders
from vaultkeeper.system.files import write_atomically
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.location import MARKER
from vaultkeeper.vault.text import caseless

_JOURNAL = "receiving"
"""The two commits, and then each path that has been dealt with, one a line."""
_ATTEMPTS = 20


def receive(reach: Reach, clone: Clone, old: str | None, new: str | None) -> None:
    """Apply the changes from the checked-out commit to `new`, which becomes the checked-out one."""
    if clone.differing(old, new):
        write_atomically(clone.state / _JOURNAL, f"{old or ''}\n{new}\n".encode())
        finish_receiving(reach, clone)
    else:
        clone.move_head(old, new)


def is_receiving(clone: Clone) -> bool:
    """Tell whether a sync was cut short while it changed the folder."""
    return (clone.state / _JOURNAL).exists()


def finish_receiving(reach: Reach, clone: Clone) -> dict[str, Change]:
    """Carry on with the journal, if there is one, and return the changes that it was about."""
    if not is_receiving(clone):
        return {}
    journal, incoming = clone.state / _JOURNAL, {}
    old, new = (line or None for line in journal.read_text("utf-8", "replace").split("\n")[:2])
    if clone.git.commit_at("HEAD") == old:  # else it was finished, by the last sync or with git by hand
        incoming = clone.changes(old, new)
        with reach.writer.locked():
            if not any(_apply(reach, clone, old, incoming) for _ in range(_ATTEMPTS)):
                raise NoteChanged("Some notes keep changing, so the sync is not finished.", "Sync again.")
            clone.move_head(old, new)
    journal.unlink()
    return incoming


def _apply(reach: Reach, clone: Clone, old: str | None, incoming: dict[str, Change]) -> bool:
    """Merge with what was saved since `old` or is held back, and write. False if a save got in between."""
    journal = clone.state / _JOURNAL
    done = set(journal.read_text("utf-8", "replace").split("\n")[2:-1])
    incoming = {path: change for path, change in incoming.items() if path not in done}
    local = {path: change for path, change in clone.live_changes(old, old)[0].items() if path not in done}
    for path, change in incoming.items():  # what stands in the way, or has been saved in this very instant
        if path not in local and (data := _live(clone, path)) != change.old:
            local[path] = Change(change.old, data)
    merged = merge_folders(local, incoming, first_is_unshared=True)
    now = {path: change.old for path, change in incoming.items()} | {path: change.new for path, change in local.items()}
    writes = {path: data for path, data in merged.items() if data != now.get(path)}
    with journal.open("ab", buffering=0) as record:
        for number, path in enumerate(_in_order(writes), 1):
            try:
                reach.writer.receive(clone.vault, f"{clone.vault.own}{path}", now.get(path), writes[path])
            except NoteChanged:
                if path in now and _live(clone, path) == now[path]:
                    raise _in_the_way(clone, path, "something else has its name") from None
                if path in now:
                    return False
            record.write(f"{path}\n".encode())
            reach.reporter.progress("Receiving notes", number, len(writes))
    for path in (path for path, data in writes.items() if data is None):
        _remove_empty_folders(clone, path)
    return True


def _in_order(writes: dict[str, bytes | None]) -> list[str]:
    """Conflicts first and deletions last, so that no version is ever missing; but a name must be free to be taken."""
    made = {f"{caseless(path)}/" for path, data in writes.items() if data is not None}
    folders = {path[: at + 1] for path in made for at, sign in enumerate(path) if sign == "/"}

    def turn(path: str) -> int:
        if writes[path] is None:
            return 1 if f"{caseless(path)}/" in folders else 3
        return 0 if path.startswith(FOLDER) or path == MARKER else 2

    return sorted(writes, key=lambda path: (turn(path), path))


def _live(clone: Clone, path: str) -> bytes | None:
    try:
        return clone.live(path)
    except OSError as error:
        raise _in_the_way(clone, path, error.strerror or str(error)) from error


def _in_the_way(clone: Clone, path: str, reason: str) -> CannotSync:
    return CannotSync(
        f"{clone.vault.folder / path} cannot take the change that came for it: {reason}.",
        "Move it out of the way, then sync again.",
    )


def _remove_empty_folders(clone: Clone, path: str) -> None:
    with suppress(OSError):
        for folder in (clone.vault.folder / path).parents[: path.count("/")]:
            folder.rmdir()
