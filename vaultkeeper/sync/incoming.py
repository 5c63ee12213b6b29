"""Bringing the live folder from one commit to another, so that neither a kill nor a save meanwhile loses anything."""

from collections.abc import Collection
from contextlib import suppress

from vaultkeeper.errors import CannotWrite, NoteChanged
from vaultkeeper.store.context import Context
from vaultkeeper.sync.borrowed_masks import with_borrowing_links
from vaultkeeper.sync.changes import Change, Changes, Side, without_paths
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import is_about, lost_version
from vaultkeeper.sync.disk import Disk, Spellings, folders_of
from vaultkeeper.sync.excluded_arrivals import excluded_arrivals, follow_exclusions
from vaultkeeper.sync.hidden_files import is_hidden
from vaultkeeper.sync.masked_links import Masks, has_other_labels, lacks_links, masks_between, unmasked, with_links
from vaultkeeper.sync.merge_folders import merge_folders
from vaultkeeper.sync.name_clashes import renames_for_clashes, without_clashes
from vaultkeeper.sync.notices import disputed_blocker, give_notice, lost_link
from vaultkeeper.sync.obstacles import NAME_REFUSED, is_name_refused, obstacles_at, with_other_names
from vaultkeeper.sync.purges import is_tombstone
from vaultkeeper.sync.relinking import relink_unshared
from vaultkeeper.sync.room import Room
from vaultkeeper.sync.shareable import FILE_BYTES, is_note
from vaultkeeper.sync.waiting import Waiting, read_waiting, save_waiting
from vaultkeeper.sync.waiting_purges import hide_while_waiting
from vaultkeeper.system.availability import Unavailable, read_bytes
from vaultkeeper.system.files import remove, write_atomically
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.location import MARKER
from vaultkeeper.vault.scan import scan

_JOURNAL = "receiving"
"""The two commits, and then each path that has been dealt with, one a line."""
_ATTEMPTS = 20


def receive(context: Context, clone: Clone, old: str | None, new: str | None) -> None:
    """Apply the changes from the checked-out commit to `new`, which becomes the checked-out one.

    If the disk cannot hold all of its names, a commit on top of it that renames some takes its place.
    """
    if clone.differing(old, new):
        new = clone.commit(new, without_clashes(context, clone, new, {}, base=old))
        write_atomically(clone.state / _JOURNAL, f"{old or ''}\n{new}\n".encode())
        finish_receiving(context, clone)
    else:
        clone.move_head(old, new)


def is_receiving(clone: Clone) -> bool:
    """Tell whether a sync was cut short while it changed the folder."""
    return (clone.state / _JOURNAL).exists()


def finish_receiving(context: Context, clone: Clone) -> dict[str, Change]:
    """Carry on with the journal, if there is one, and return the changes that the folder has taken."""
    if not is_receiving(clone):
        return {}
    old, new = (line or None for line in _journal_lines(clone)[:2])
    taken = {}
    if clone.git.commit_at("HEAD") == old:  # else it was finished, by the last sync or with git by hand
        start = _as_the_folder_has(clone, old)
        incoming = clone.changes(start, new)
        with context.writer.locked():
            follow_exclusions(context, clone, incoming, start, new)
            waiting = _bring_folder_to(context, clone, old, start, new, incoming)
            waiting = hide_while_waiting(context, clone.vault, incoming, waiting)
            taken = {path: change for path, change in incoming.items() if path not in waiting.blobs}
            if renames := renames_for_clashes(clone, taken, new):
                relink_unshared(context, clone, renames, new, clone.tree(start))
            save_waiting(clone.vault.folder, waiting)
            clone.move_head(old, new)
            if not excluded_arrivals(clone).isdisjoint(taken):
                scan(clone.vault, clone.vault.own or "")  # an exclusion follows only what a scan has met
    remove(clone.state / _JOURNAL)
    return taken


def retry_waiting(context: Context, clone: Clone) -> dict[str, Change]:
    """Offer the waiting files their changes again, and return those that were taken."""
    if not read_waiting(clone.vault.folder).blobs:
        return {}
    head = clone.git.commit_at("HEAD")
    write_atomically(clone.state / _JOURNAL, f"{head or ''}\n{head or ''}\n".encode())
    return finish_receiving(context, clone)


def _journal_lines(clone: Clone) -> list[str]:
    return read_bytes(clone.state / _JOURNAL).decode(errors="replace").split("\n")[:-1]


def _as_the_folder_has(clone: Clone, head: str | None) -> str | None:
    """Return a commit like the checked-out one, without the changes that are waiting."""
    blobs = read_waiting(clone.vault.folder).blobs
    contents = clone.git.read(filter(None, blobs.values()), FILE_BYTES)
    return clone.commit(head, {path: contents.get(blob or "") for path, blob in blobs.items()}, scratch=True)


def _bring_folder_to(
    context: Context, clone: Clone, head: str | None, start: str | None, new: str | None, incoming: Changes
) -> Waiting:
    """Apply the changes from `start` to `new`, and return those that have to wait."""
    room = Room(context, clone, start, new)
    added = {path: data for path, (before, data) in incoming.items() if before is None and data is not None}
    refused: set[str] = set()
    for _ in range(_ATTEMPTS):
        done = set(_journal_lines(clone)[2:])
        room.move_strangers_aside({path: data for path, data in added.items() if path not in done})
        base = room.respell()
        if base != start:
            incoming = clone.changes(base, new)
        to_do = {path: change for path, change in incoming.items() if path not in done}
        local = _local_changes(clone, base, head, to_do, done)
        obstacles = obstacles_at(clone, with_other_names(to_do.keys(), local)) | dict.fromkeys(refused, NAME_REFUSED)
        blocked = with_other_names(obstacles.keys(), to_do, local)
        writes = _planned_writes(context, clone, without_paths(local, blocked), without_paths(to_do, blocked))
        recorded_conflicts = {path for path in done if path.startswith(FOLDER)}
        writes = without_paths(writes, recorded_conflicts)
        if _write(context, clone, room, writes, local, to_do, refused):
            return Waiting(_shared_blobs(clone, head, base, new, blocked), obstacles)
    raise NoteChanged("Some notes keep changing, so the sync is not finished.", "Sync again.")


def _shared_blobs(
    clone: Clone, head: str | None, base: str | None, new: str | None, paths: Collection[str]
) -> dict[str, str | None]:
    """Return the versions from which some files descend. An edit that is committed here may yet fail to be pushed."""
    if not paths:
        return {}
    shared = clone.common_ancestor(head, new) or head  # see `lost_base`
    unpushed = clone.differing(shared, head) - clone.differing(head, base)
    blobs = {path: clone.tree(base).get(path) for path in paths}
    return blobs | {path: clone.tree(shared).get(path) for path in paths if path in unpushed}


def _local_changes(
    clone: Clone, base: str | None, head: str | None, incoming: Changes, done: Collection[str]
) -> dict[str, Change]:
    """Return what is held back, and what has been saved since the work was committed."""
    local = without_paths(clone.live_changes(base, head)[0], done)
    spellings = Spellings(clone.disk)
    for path, change in without_paths(incoming, local).items():
        with suppress(OSError):  # a file that cannot be read will wait
            data = clone.live(path, spellings)
            if data != change.old:  # it has been saved in this very instant
                local[path] = Change(change.old, data)
    return local


def _planned_writes(context: Context, clone: Clone, local: Changes, incoming: Changes) -> dict[str, Change]:
    """Merge the two, and return what each file that has to change holds now and is to hold."""
    on_both_sides = local.keys() & incoming.keys()
    masks = _masks_in({path: local[path] for path in on_both_sides})
    edits = {path: change for path, change in local.items() if path not in masks}

    def is_hidden_here(path: str) -> bool:
        return path in edits and is_hidden(clone.vault, path, edits[path].new or b"")

    merged = merge_folders(edits, incoming, first_is_unshared=True, is_hidden=is_hidden_here)
    remote = Side(incoming)
    for path in on_both_sides:
        place = remote.successor(path)
        if place is None:
            continue
        data = merged[place]
        if data is None or is_tombstone(data):
            continue
        if path in masks:
            merged |= _with_own_links(context, clone, incoming, place, data, masks[path])
    now = {path: change.old for path, change in incoming.items()}
    now |= {path: change.new for path, change in local.items()}
    return {path: Change(now.get(path), data) for path, data in merged.items() if data != now.get(path)}


def _masks_in(local: Changes) -> dict[str, Masks]:
    """Return the masks of the files that differ from what was sent by nothing else."""
    masks = {}
    for path, (sent, live) in local.items():
        if sent and live and (found := masks_between(sent, live)):
            masks[path] = found
    return masks


def _with_own_links(
    context: Context, clone: Clone, incoming: Changes, path: str, note: bytes, masks: Masks
) -> dict[str, bytes]:
    """Return an incoming note and its new conflict notes with this machine's links, warning if one has no place."""
    restored = {path: unmasked(note, masks)} | _conflicts_with_links(incoming, path, note, masks)
    if lacks_links(restored.values(), masks):
        restored[path] = with_borrowing_links(context, clone, path, restored[path], masks)
    if lacks_links(restored.values(), masks):
        give_notice(context, clone.vault, path, lost_link(path))
    if has_other_labels(note, masks):
        give_notice(context, clone.vault, path, disputed_blocker(path))
    return restored


def _conflicts_with_links(incoming: Changes, path: str, note: bytes, masks: Masks) -> dict[str, bytes]:
    """Return the new conflict notes about a note, with this machine's links in the versions that lost."""
    found = {}
    for place, (old, new) in incoming.items():
        if old is None and new and place.startswith(FOLDER) and is_note(place) and is_about(new, path, note):
            lost = lost_version(new)
            found[place] = new.removesuffix(lost) + with_links(lost, masks)
    return found


def _write(
    context: Context, clone: Clone, room: Room, writes: Changes, local: Changes, incoming: Changes, refused: set[str]
) -> bool:
    """Write each file and put it in the journal. The names that the disk does not allow are added to `refused`.

    Returns False if the writes have to be planned again: for such a name, or because a save got in between.
    """
    skipped: set[str] = set()
    with (clone.state / _JOURNAL).open("ab", buffering=0) as journal:
        for number, path in enumerate(_in_order(clone.disk, writes), 1):
            old, new = writes[path]
            if path in skipped:
                continue
            try:
                if old is None:
                    room.clear_way_for(path)
                context.writer.receive(clone.vault, f"{clone.vault.own}{path}", old, new)
            except NoteChanged:
                return False
            except CannotWrite as error:
                if old is None and path in incoming and is_name_refused(error):
                    refused.add(path)
                    skipped |= with_other_names({path}, incoming, local)
                    continue
                if path not in local:
                    raise
                raise _without_its_name(clone, error) from error
            journal.write(f"{path}\n".encode())
            context.reporter.progress("Receiving notes", number, len(writes))
    for path, change in writes.items():
        if change.new is None:
            _remove_empty_folders(clone, path)
    return not skipped


def _without_its_name(clone: Clone, error: CannotWrite) -> CannotWrite:
    message = "A file with changes that stay on this machine cannot be written, so the sync is not finished"
    if isinstance(cause := error.__cause__, Unavailable):
        return CannotWrite(f"{message}: {cause.reason}.", cause.remedy)
    return CannotWrite(f"{message}.", f"Check for free space, and for read-only files in {clone.vault.folder}.")


def _in_order(disk: Disk, writes: Changes) -> list[str]:
    """Conflicts first and deletions last, so that no version is ever missing; but a name must be free to be taken.

    The marker comes before all: without it, the notes of a clone that is cut short would pass for the user's own.
    """
    deleted = {disk.key(path) for path, change in writes.items() if change.new is None}
    emptied = {folder for path in deleted for folder in folders_of(path)}

    def turn(path: str) -> int:
        key = disk.key(path)
        if writes[path].new is None:
            return 2
        if key in deleted or key in emptied or not deleted.isdisjoint(folders_of(key)):
            return 3
        if path == MARKER:
            return -1
        if path.startswith(FOLDER):
            return 0
        return 1

    return sorted(writes, key=lambda path: (turn(path), path))


def _remove_empty_folders(clone: Clone, path: str) -> None:
    with suppress(OSError):
        for folder in reversed(folders_of(path)):
            (clone.vault.folder / folder).rmdir()
