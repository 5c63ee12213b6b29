"""Where an update goes: into the shared cache, or else into this process's memory."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from vaultkeeper.index import sidecar
from vaultkeeper.index.changes import Comparison
from vaultkeeper.index.seen_files import copy_seen, drop_seen
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.state import INDEX_NAME, CacheDamaged, IndexState, file_mark, load_state, save_state
from vaultkeeper.index.update import apply_changes
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.files import flush_folder, make_private_folders
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.location import Vault

_ROOT_FILE = "source-root"
_PATIENCE_SECONDS = 2
_PAGE_CACHE_KIB = 65536


def update_cache(
    vault: Vault, folder: Path, compare: Comparison, ledger: Ledger, reporter: Reporter, *, rebuild: bool
) -> Snapshot:
    """Bring the shared cache up to date and return a snapshot of it.

    Raises OSError, sqlite3.DatabaseError or Busy if the cache cannot be written.
    """
    from vaultkeeper.system.locks import locked  # slow to load, and an update in memory needs no lock

    whoosh = folder / sidecar.WHOOSH_FOLDER
    make_private_folders(folder.parents[1], folder.parent, folder)
    with locked(folder / "lock", patience=_PATIENCE_SECONDS):
        if vault.source and not whoosh.exists():
            _start_cache_of_source(vault, folder)
        make_private_folders(whoosh)
        snapshot = _open_for_update(vault, folder, rebuild=rebuild)
        try:
            state, changes = snapshot.state, compare(snapshot)
            version_before = state.version
            if changes.any or not state.revision:
                segments_before = list(state.segments)
                apply_changes(snapshot, changes, whoosh, reporter, ledger)
                state.revision += 1
                if state.segments != segments_before or state.is_due_for_writing or not state.files:
                    _write_contents(whoosh, state)
                save_state(snapshot.db, state)
            snapshot.db.execute("COMMIT")
            if state.version != version_before:
                copy_seen(snapshot, version_before, [*changes.changed, *changes.removed])
            _sweep(whoosh, state)
            snapshot.db.execute("BEGIN")
            load_state(snapshot.db)  # the first read is what takes hold of this revision
        except BaseException:
            snapshot.close()
            raise
        return snapshot


def update_in_memory(
    vault: Vault, folder: Path, compare: Comparison, ledger: Ledger, reporter: Reporter, *, rebuild: bool, briefly: bool
) -> Snapshot:
    """Return a current snapshot without saving anything, starting from the shared cache if it is sound.

    One that is needed only `briefly` may keep other processes from saving, which spares copying the whole sidecar.
    """
    snapshot = None if rebuild else Snapshot.open(vault, folder)
    if not snapshot:
        snapshot = Snapshot.empty(vault, folder)
        snapshot.db.execute("BEGIN")
    elif not (briefly and sidecar.begin_unsaved_changes(snapshot.db)):
        _move_into_memory(snapshot)
    try:
        apply_changes(snapshot, compare(snapshot), None, reporter, ledger)
    except BaseException:
        snapshot.close()
        raise
    snapshot.saved = False
    return snapshot


def _start_cache_of_source(vault: Vault, folder: Path) -> None:
    """Each worktree has an index of its own, so a new one is the time to delete those of the folders that have gone."""
    (folder / _ROOT_FILE).write_bytes(os.fsencode(vault.root))
    for file in folder.parent.glob(f"*/{_ROOT_FILE}"):
        with suppress(OSError):
            if (root := file.read_bytes()) and not os.path.exists(root):
                _delete(file.parent)
                if vault.state:
                    drop_seen(vault.state, file.parent.name)


def _move_into_memory(snapshot: Snapshot) -> None:
    snapshot.sources  # noqa: B018 (open the segments while the read transaction keeps them in place)
    copy = sidecar.connect(None)
    snapshot.db.backup(copy)
    snapshot.db.close()
    snapshot.db = copy
    snapshot.db.execute("BEGIN")


def _open_for_update(vault: Vault, folder: Path, *, rebuild: bool) -> Snapshot:
    try:
        return _begin(vault, folder, rebuild=rebuild)
    except (sqlite3.DatabaseError, CacheDamaged) as error:
        if not sidecar.is_damage(error):
            raise
    sidecar.empty(folder / sidecar.FILE)
    return _begin(vault, folder, rebuild=True)


def _begin(vault: Vault, folder: Path, *, rebuild: bool) -> Snapshot:
    db = sidecar.connect(folder / sidecar.FILE, create=True)
    try:
        db.execute(f"PRAGMA cache_size = -{_PAGE_CACHE_KIB}")
        db.execute("BEGIN IMMEDIATE")
        state = load_state(db) if sidecar.is_current(db) and not rebuild else None
        if not state or not state.matches(folder / sidecar.WHOOSH_FOLDER):
            sidecar.reset(db)
            state = IndexState()
        return Snapshot(vault, folder, db, state)
    except BaseException:
        db.close()
        raise


def _write_contents(folder: Path, state: IndexState) -> None:
    from vaultkeeper.index.segment_writer import write_contents

    contents = write_contents(folder, state.segments, state.lengths, state.revision)
    prefixes = tuple(f"{INDEX_NAME}_{segment.id}." for segment in state.segments)
    names = [contents, *(name for name in os.listdir(folder) if name.startswith(prefixes))]
    for name in set(names) - set(state.files):
        with (folder / name).open("ab") as stream:
            os.fsync(stream.fileno())  # Whoosh never does, and the sidecar is about to vouch for the file
    flush_folder(folder)
    state.files = {name: file_mark(folder / name) for name in names}
    state.unwritten = len(state.lengths) - state.first_pending


def _sweep(folder: Path, state: IndexState) -> None:
    """Delete what merged segments and interrupted updates have left."""
    for name in set(os.listdir(folder)) - set(state.files):
        with suppress(OSError):  # Windows keeps a file that is open; the next sweep gets it
            _delete(folder / name)


def _delete(path: Path) -> None:
    if not path.is_dir():
        path.unlink()
        return
    import shutil

    shutil.rmtree(path)
