"""An index of the few notes that a session needs first, for when the whole one is not ready in time."""

import json
from collections.abc import Collection
from contextlib import ExitStack

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.index.changes import Changes
from vaultkeeper.index.departures import follow_without_index
from vaultkeeper.index.reconcile import Cache, Part
from vaultkeeper.index.sidecar import Role
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.update import apply_changes
from vaultkeeper.real_paths import relative_path
from vaultkeeper.reporting import Reporter
from vaultkeeper.store.checklists import checklist_path
from vaultkeeper.store.glances import Glances
from vaultkeeper.store.store import Store
from vaultkeeper.vault.audience import Standing
from vaultkeeper.vault.ledger import Ledger
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.text import caseless


class FirstNotesCache(Cache):
    """Holds a project's checklist, the claims that may hold, and the files in `chosen`.

    It opens no index and saves nothing.
    """

    def __init__(self, settings: Settings, place: Place) -> None:
        super().__init__(settings)
        self.chosen: set[str] = set()
        self._place = place
        self._glances: dict[str, Glances] = {}

    def glances(self, vault: Vault) -> Glances:
        """Return the files to choose from, as they were when first asked for."""
        if vault.identity not in self._glances:
            follow_without_index(vault)
            self._glances[vault.identity] = Glances(vault)
        return self._glances[vault.identity]

    def snapshot(self, vault: Vault, part: Part, reporter: Reporter, rebuild: bool, unsaved: int) -> Snapshot:
        """Return an index of those notes, the notes that they link to, and all that any of them is a copy of."""
        glances = self.glances(vault)
        paths = glances.paths
        ledger = _UnchangedLedger(self._settings)
        with ExitStack() as stack:
            snapshot = Snapshot.empty(vault, self.folder)
            stack.callback(snapshot.close)
            checklist = caseless(checklist_path(Store(self._place, [snapshot], snapshot)))
            wanted = {path for path in paths if caseless(path) == checklist}
            wanted.update(glances.claims, self.chosen & paths)
            indexed: set[str] = set()
            roles = [Role.SOURCE, Role.MENTION]
            while wanted:
                wanted |= glances.with_ids_in(wanted) - indexed
                apply_changes(snapshot, Changes(sorted(wanted), [], []), None, reporter, ledger)
                indexed |= wanted
                wanted = (_referred_to(snapshot, roles) & paths) - indexed
                roles = [Role.SOURCE]
            stack.pop_all()
        return snapshot


class _UnchangedLedger(Ledger):
    """A few notes are too little to tell that another has come out of hiding."""

    def change(self, section: str, *, add: Collection[Standing] = (), drop: Collection[Standing] = ()) -> None:
        """Leave the record as it is."""


def _referred_to(snapshot: Snapshot, roles: list[int]) -> set[str]:
    """Return the files outside an index to which its notes refer in any of some roles."""
    statement = "SELECT key FROM keys WHERE role IN (SELECT value FROM json_each(?))"
    keys = set(snapshot.column(statement, (json.dumps(roles),)))
    found = set()
    for file, stored in snapshot.db.execute("SELECT file, standing FROM watched WHERE standing IS NOT NULL"):
        if not keys.isdisjoint(Standing.from_row(json.loads(stored)).names):
            found.add(relative_path(file, snapshot.vault.root))
    return found
