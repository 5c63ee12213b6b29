"""Noticing the files that no scan reports: excluded and personal notes, those in dot-folders, and attachments.

When one appears, what names it or copies it must be hidden. The table `folders` holds their names. A folder's stamp
changes with the names in it, so a read checks one stamp a folder and lists only the folders that have changed.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.system.placeholders import has_stub
from vaultkeeper.vault.choices import choices_file
from vaultkeeper.vault.exclusions import files_that_rule_a_copy
from vaultkeeper.vault.file_stamps import settled_stamp_of
from vaultkeeper.vault.listing import Listing, beyond_links, files_in_reach, list_with_links, may_hold_notes, tops_of
from vaultkeeper.vault.location import MARKER, has_dot_name
from vaultkeeper.vault.written_rules import IGNORE_FILE, exclusion_files


class _Folder(NamedTuple):
    """A folder as the paths in it start, and where it is on disk."""

    prefix: str
    location: str


def has_unindexed_changed(snapshot: Snapshot) -> bool:
    """Tell whether any such file, or any folder, has come or gone since `record_unindexed`."""
    return not all(_has_same_names(snapshot, folder, _list(snapshot, folder)) for folder in _restamped(snapshot))


def gone_from_folders(snapshot: Snapshot) -> list[str]:
    """Return the paths that have gone since `record_unindexed`, where the scan may not have told."""
    vault, gone = snapshot.vault, []
    for folder in _restamped(snapshot):
        if has_dot_name(folder.prefix) or Path(folder.location) != vault.root / folder.prefix:
            continue
        names = _recorded_names(snapshot, folder)
        was_scanned = snapshot.kept_listings or vault.within_own(folder.prefix) is not None
        if not was_scanned:
            names.update(_indexed_names(snapshot, folder))
        if names:
            listing = _list(snapshot, folder)
            missing = names.difference(listing.files, (f"{name}/" for name in listing.folders))
            gone += [folder.prefix + name for name in missing]
    return [path for path in gone if path not in snapshot.scanned and not has_dot_name(path)]


def restamp_folders(snapshot: Snapshot) -> None:
    """Record the stamps of folders that have settled with the same names, so that reads stop listing them."""
    for folder in _restamped(snapshot):
        stamp, listing = _look_at(snapshot, folder)
        if _has_same_names(snapshot, folder, listing):
            snapshot.db.execute("UPDATE folders SET stamp = ? WHERE prefix = ?", (stamp, folder.prefix))


def distrust_folders_of(snapshot: Snapshot, paths: Iterable[str]) -> None:
    """Have the folders of some paths that enter or leave the index listed again.

    Their stamps may not have changed: a newly excluded note is still there, and a new one may have waited its turn.
    """
    prefixes = {path[: path.rfind("/") + 1] for path in paths}
    snapshot.db.executemany("UPDATE folders SET stamp = NULL WHERE prefix = ?", zip(prefixes, strict=True))


def unindexed_files(snapshot: Snapshot, personal: Path) -> list[tuple[str, str]]:
    """Return the files in reach that the index has no standing for: where each is on disk, and its path.

    The table must be up to date. It spares listing the folders that it has.
    """
    vault = snapshot.vault
    rows = snapshot.db.execute("SELECT prefix, location, names FROM folders")
    recorded = {_Folder(prefix, location): names for prefix, location, names in rows}

    def listing_of(prefix: str, location: str) -> Listing:
        folder = _Folder(prefix, location)
        if vault.source or folder not in recorded:  # a checkout's folders count as git comes to track them
            return _list(snapshot, folder)
        names = json.loads(recorded[folder])
        files = [name for name in names if not name.endswith("/")]
        return Listing(files, [name[:-1] for name in names if name.endswith("/")], [])

    found = {path: file for file, path in files_in_reach(vault, personal, listing_of)}
    for path in snapshot.column("SELECT path FROM files WHERE problem IS NOT NULL AND skipped"):
        found[path] = os.path.join(vault.root, path)
    statement = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT path FROM standings)"
    return [(found[path], path) for path in snapshot.column(statement, (json.dumps(list(found)),))]


def record_unindexed(snapshot: Snapshot, personal: Path) -> dict[str, str]:
    """Bring the table up to date. Returns the files that have appeared since the last time, if there was one.

    Each is given by its path, with where it is on disk.
    """
    known = set(snapshot.column("SELECT prefix FROM folders"))
    tops = tops_of(snapshot.vault, personal)
    pending = _restamped(snapshot)
    pending += [_Folder(prefix, str(top)) for prefix, top in tops.items() if prefix not in known]
    appeared = {}
    while pending:
        folder = pending.pop()
        if folder.prefix not in tops and not os.path.isdir(folder.location):
            snapshot.db.execute("DELETE FROM folders WHERE prefix = ?", (folder.prefix,))
            continue
        before = _recorded_names(snapshot, folder)
        for name in _record(snapshot, folder):
            path, location = folder.prefix + name, os.path.join(folder.location, name.rstrip("/"))
            if not name.endswith("/"):
                if known and name not in before:
                    appeared[path] = location
            elif path not in known and may_hold_notes(location, beyond_links(snapshot.vault)):
                pending.append(_Folder(path, location))
    return appeared


def rule_files(snapshot: Snapshot) -> list[str]:
    """Return the files, in the vault and above it, that could put a file out of reach. Not all of them exist."""
    rows = snapshot.column("SELECT rule_files FROM folders WHERE rule_files != '[]'")
    files = [file for row in rows for file in json.loads(row)]
    for folder in snapshot.vault.root.parents:
        files += exclusion_files(folder)
    files += files_that_rule_a_copy(snapshot.vault)
    if snapshot.vault.state:
        files.append(choices_file(snapshot.vault.state))
    return files


def _restamped(snapshot: Snapshot) -> list[_Folder]:
    """Return the folders whose stamps have changed, or were too young to be trusted."""
    rows = snapshot.db.execute("SELECT prefix, location, stamp FROM folders").fetchall()
    return [
        _Folder(prefix, location)
        for prefix, location, stamp in rows
        if stamp is None or stamp != settled_stamp_of(location)
    ]


def _look_at(snapshot: Snapshot, folder: _Folder) -> tuple[int | None, Listing]:
    """Return a folder's stamp, if that can vouch for its listing, and the listing."""
    stamp = settled_stamp_of(folder.location)
    if stamp is None:
        return None, _list(snapshot, folder)
    listing = list_with_links(snapshot.vault, *folder, without=snapshot.scanned)  # a kept one is older than the stamp
    if listing.links and not has_dot_name(folder.prefix):  # what a link leads to may come and go, as a drive does
        return None, listing
    return stamp, listing


def _list(snapshot: Snapshot, folder: _Folder) -> Listing:
    """List a folder, less the notes that the scan took, of which it may hold thousands."""
    kept = snapshot.kept_listings
    if kept and (listing := kept.get(folder.prefix)):
        return listing
    listing = list_with_links(snapshot.vault, *folder, without=snapshot.scanned)
    if kept:
        kept.keep(folder.prefix, listing)
    return listing


def _has_same_names(snapshot: Snapshot, folder: _Folder, listing: Listing) -> bool:
    return _unindexed_names(snapshot, folder, listing) == _recorded_names(snapshot, folder)


def _record(snapshot: Snapshot, folder: _Folder) -> set[str]:
    """List a folder and write its row. Returns the names in that row."""
    stamp, listing = _look_at(snapshot, folder)
    names = _unindexed_names(snapshot, folder, listing)
    row = (*folder, stamp, json.dumps(_rule_files_in(folder, listing)), json.dumps(sorted(names)))
    snapshot.db.execute("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?, ?)", row)
    return names


def _unindexed_names(snapshot: Snapshot, folder: _Folder, listing: Listing) -> set[str]:
    """Return the files that the index does not have, and all the subfolders, each of those with a final slash."""
    statement = "SELECT value FROM json_each(?) WHERE ? || value NOT IN (SELECT path FROM files)"
    files = snapshot.column(statement, (json.dumps(listing.files), folder.prefix))
    return {*files, *(f"{name}/" for name in listing.folders)}


def _indexed_names(snapshot: Snapshot, folder: _Folder) -> list[str]:
    statement = """SELECT substr(path, length(?1) + 1) AS name FROM files
        WHERE path > ?1 AND path < ?2 AND NOT instr(name, '/')"""
    return snapshot.column(statement, (folder.prefix, f"{folder.prefix}\U0010ffff"))


def _recorded_names(snapshot: Snapshot, folder: _Folder) -> set[str]:
    rows = snapshot.column("SELECT names FROM folders WHERE prefix = ?", (folder.prefix,))
    return {name for row in rows for name in json.loads(row)}


def _rule_files_in(folder: _Folder, listing: Listing) -> list[str]:
    files = []
    if IGNORE_FILE in listing.files or any(name.startswith(".") for name in listing.folders):
        files += exclusion_files(folder.location)
    marker = os.path.join(folder.location, MARKER)
    if os.path.isfile(marker) or has_stub(marker):  # it may make this the folder of another environment
        files.append(marker)
    for name in set(listing.links).intersection([*listing.files, *listing.folders]):
        for above in Path(os.path.realpath(os.path.join(folder.location, name))).parents:
            files += exclusion_files(above)
    return files
