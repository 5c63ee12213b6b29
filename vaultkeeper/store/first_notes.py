"""An index of the few notes that a session needs first, for when the whole one is not ready in time."""

import json
import os
import re
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.index.changes import Changes
from vaultkeeper.index.reconcile import Cache, Part
from vaultkeeper.index.sidecar import Role
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.update import apply_changes
from vaultkeeper.real_paths import relative_path
from vaultkeeper.reporting import Reporter
from vaultkeeper.store.checklists import checklist_path
from vaultkeeper.store.claim_hints import is_plainly_released
from vaultkeeper.store.store import Store
from vaultkeeper.system.availability import open_to_read
from vaultkeeper.vault.audience import Standing
from vaultkeeper.vault.dates import stated_time
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import RECORD_KINDS, NoteType
from vaultkeeper.vault.scan import WAITING_FOR_NOTES, scan
from vaultkeeper.vault.text import caseless

_MOST_GLANCED_AT = 5000
_GLANCE_BYTES = 2000
_MOST_OF_A_KIND = 40
_ID = re.compile(r"\b[a-z]-[0-9a-z]{8}\b", re.IGNORECASE)
_STATED_ID = re.compile(r"(?mi)^id: *[\"']?([a-z]-[0-9a-z]{8})\b")
_CREATED = re.compile(r"(?m)^created: *[\"']?([^\"'\r\n]+)")


class FirstNotesCache(Cache):
    """Holds a project's checklist, its latest handoffs and the latest claims. It opens no index and saves nothing.

    A glance at a file only chooses it. What it says, and who may see it, is decided as in any index.
    """

    def __init__(self, settings: Settings, place: Place) -> None:
        super().__init__(settings)
        self._place = place

    def snapshot(self, vault: Vault, part: Part, reporter: Reporter, rebuild: bool, unsaved: int) -> Snapshot:
        """Return an index of those notes, the notes that they link to, and all that any of them is a copy of."""
        paths = scan(vault, vault.own or "").stamps.keys()
        by_id = _by_id(vault, paths)
        ledger = _UnchangedLedger(self._settings)
        with ExitStack() as stack:
            snapshot = Snapshot.empty(vault, self.folder)
            stack.callback(snapshot.close)
            checklist = caseless(checklist_path(Store(self._place, [snapshot], snapshot)))
            wanted = {path for path in paths if caseless(path) == checklist}
            wanted.update(self._latest_handoffs(vault, paths), _latest_claims(vault, paths))
            indexed: set[str] = set()
            roles = [Role.SOURCE, Role.MENTION]
            while wanted:
                wanted |= _with_their_ids(vault, wanted, by_id) - indexed
                apply_changes(snapshot, Changes(sorted(wanted), [], []), None, reporter, ledger)
                indexed |= wanted
                wanted = (_referred_to(snapshot, roles) & paths) - indexed
                roles = [Role.SOURCE]
            stack.pop_all()
        return snapshot

    def _latest_handoffs(self, vault: Vault, paths: Iterable[str]) -> list[str]:
        """Return the latest of all, and the latest of this workspace, which a busy team's could bury."""
        starts = _starts(vault, paths, NoteType.HANDOFF)
        workspace = self._place.workspace or ""
        here = [path for path, start in starts.items() if workspace in start]
        return [*list(starts)[:_MOST_OF_A_KIND], *here[:_MOST_OF_A_KIND]]


class _UnchangedLedger(Ledger):
    """A few notes are too little to tell that another has come out of hiding."""

    def change(self, section: str, *, add: Collection[Standing] = (), drop: Collection[Standing] = ()) -> None:
        """Leave the record as it is."""


def _latest_claims(vault: Vault, paths: Iterable[str]) -> list[str]:
    starts = _starts(vault, paths, NoteType.CLAIM)
    return [path for path, start in starts.items() if not is_plainly_released(start)][:_MOST_OF_A_KIND]


def _starts(vault: Vault, paths: Iterable[str], type_: NoteType) -> dict[str, str]:
    """Return the start of each file in a kind's folder, the newest first. In a fresh clone, only the text can tell."""
    folder = f"{vault.own or ''}{RECORD_KINDS[type_].folder}/".lower()
    times = {}
    for path in paths:
        if path.lower().startswith(folder):
            with suppress(OSError):
                times[path] = os.stat(f"{vault.root}/{path}").st_mtime
    starts = {}
    for path in sorted(times, key=times.__getitem__, reverse=True)[:_MOST_GLANCED_AT]:
        starts[path] = _start_of(vault, path)
        times[path] = stated_time({"created": _CREATED.findall(starts[path])}, "created") or times[path]
    return {path: starts[path] for path in sorted(starts, key=times.__getitem__, reverse=True)}


def _start_of(vault: Vault, path: str) -> str:
    with suppress(OSError), open_to_read(f"{vault.root}/{path}", WAITING_FOR_NOTES) as stream:
        return stream.read(_GLANCE_BYTES).decode(errors="replace")
    return ""


def _by_id(vault: Vault, paths: Iterable[str]) -> dict[str, list[str]]:
    """Return the files by the ids in their names. One that was named by hand goes by the id in its header."""
    ids = {path: _ID.findall(path) for path in paths}
    named_by_hand = sorted(path for path in ids if not ids[path])
    for path in named_by_hand[:_MOST_GLANCED_AT]:
        ids[path] = _STATED_ID.findall(_start_of(vault, path))
    found: dict[str, list[str]] = {}
    for path, note_ids in ids.items():
        for note_id in note_ids:
            found.setdefault(note_id.lower(), []).append(path)
    return found


def _with_their_ids(vault: Vault, paths: Iterable[str], by_id: dict[str, list[str]]) -> set[str]:
    """Return the files that have an id which stands in these: their twins, and what would else be sought on disk."""
    ids = {note_id.lower() for path in paths for note_id in _ID.findall(_start_of(vault, path))}
    return {path for note_id in ids for path in by_id.get(note_id, ())}


def _referred_to(snapshot: Snapshot, roles: list[int]) -> set[str]:
    """Return the files outside an index to which its notes refer in any of some roles."""
    statement = "SELECT key FROM keys WHERE role IN (SELECT value FROM json_each(?))"
    keys = set(snapshot.column(statement, (json.dumps(roles),)))
    found = set()
    for file, stored in snapshot.db.execute("SELECT file, standing FROM watched WHERE standing IS NOT NULL"):
        if not keys.isdisjoint(Standing.from_row(json.loads(stored)).names):
            found.add(relative_path(file, snapshot.vault.root))
    return found
