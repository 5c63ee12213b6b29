"""Reading claims for a caller that cannot wait, such as the hook before an edit."""

import sys
from collections.abc import Collection
from contextlib import closing, suppress

from vaultkeeper.index.changes import Changes
from vaultkeeper.index.reconcile import Cache, Part, reconcile, scanning
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.reporting import Reporter
from vaultkeeper.store.claim_hints import may_be_unended_claim
from vaultkeeper.store.records import read_records
from vaultkeeper.store.store import Store
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.link_targets import read_target
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.scan import Unreadable, read_file, scan
from vaultkeeper.vault.text import caseless, decode

_MOST_TO_CATCH_UP = 300


def files_that_are_no_claims(store: Store) -> set[str]:
    """Return the files in `Claims/` that the index does not have as claims, but for hidden ones."""
    statement = (
        "SELECT path FROM files WHERE path > ? AND path < ? "
        "AND path NOT IN (SELECT path FROM notes WHERE type = 'claim')"
    )
    folder, snapshot = f"{store.vault.own}Claims", store.snapshot_of(store.vault)
    paths = set(snapshot.column(statement, [f"{folder}/", f"{folder}0"]))
    if not paths:
        return set()
    return {str(store.vault.root / path) for path in paths - snapshot.paths_hidden_from(Audience.OWN_AGENTS)}


class _FarBehind(Exception):
    """Bringing the index up to date would take longer than reading the claims without it."""


class ClaimsCache(Cache):
    """The index as the commands read it, but brought up to date in memory: it waits for no lock and saves nothing.

    Where there is no index, or it is far behind, catching up could outlast a hook. Then only the notes that bear on
    claims are read.
    """

    def snapshot(self, vault: Vault, part: Part, reporter: Reporter, rebuild: bool, unsaved: int) -> Snapshot:
        """Return a current index that has at least the claims that may hold, and their tasks."""

        def compare(snapshot: Snapshot) -> Changes:
            changes = scanning(vault, part)(snapshot)
            if len(changes.changed) > _MOST_TO_CATCH_UP:
                raise _FarBehind
            return changes

        if not rebuild and self._has_index(vault):
            with suppress(_FarBehind):
                return reconcile(self._settings, vault, compare, reporter, False, unsaved=sys.maxsize)
        return self._index_of_claims(vault, reporter)

    def _has_index(self, vault: Vault) -> bool:
        saved = Snapshot.open(vault, self.folder / vault.cache_name)
        if saved is None:
            return False
        with closing(saved):
            return saved.size > 0

    def _index_of_claims(self, vault: Vault, reporter: Reporter) -> Snapshot:
        """Words only rule notes out. What is a claim, and which task it means, is decided as in any index."""
        from vaultkeeper.index.update import apply_changes
        from vaultkeeper.vault.ledger import Ledger

        found = scan(vault, vault.own or "")
        texts = _texts(vault, found.stamps)
        likely = [path for path, text in texts.items() if may_be_unended_claim(vault.within_own(path) or "", text)]
        with closing(Snapshot.empty(vault, self.folder)) as draft:
            apply_changes(draft, Changes(likely, [], []), None, reporter, None)
            claims = read_records(draft, "type = 'claim' AND status IS NOT 'released'")
            unlisted = draft.column(
                "SELECT path FROM files WHERE problem IS NOT NULL OR path NOT IN (SELECT path FROM notes)"
            )
        tasks = [read_target(link) for claim in claims for link in claim.properties.get("task", ())]
        # A task made by hand has an id that stands nowhere in it, so a link to it is also sought by its name.
        words = [*(task.text for task in tasks), *(task.name for task in tasks), *(claim.note.id for claim in claims)]
        paths = {*unlisted, *(claim.note.path for claim in claims), *_mentioning(texts, words)}
        snapshot = Snapshot.empty(vault, self.folder)
        changes = Changes(sorted(paths), [], [], watched=True)  # even with no paths: a claim may be excluded
        apply_changes(snapshot, changes, None, reporter, Ledger(self._settings))
        snapshot.failures = found.failures
        return snapshot


def _texts(vault: Vault, paths: Collection[str]) -> dict[str, str]:
    """Return the text of each note. That of one which cannot be read is empty."""
    texts = {}
    for path in paths:
        texts[path] = ""
        with suppress(FileNotFoundError, Unreadable):
            texts[path] = decode(read_file(f"{vault.root}/{path}").data)
    return texts


def _mentioning(texts: dict[str, str], words: Collection[str]) -> list[str]:
    """Return the notes that have any of the words in their path or text, in any letter case."""
    sought = set(map(caseless, words)) - {""}
    searchable = ((path, caseless(f"{path}\n{text}")) for path, text in texts.items())
    return [path for path, text in searchable if any(word in text for word in sought)]
