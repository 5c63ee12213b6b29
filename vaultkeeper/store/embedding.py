"""What the indexes hold that the vectors must follow."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.index.coverage import Coverage
from vaultkeeper.index.embedding import Among, Waiting, waiting_notes
from vaultkeeper.index.reconcile import Cache
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.vectors import VectorStore
from vaultkeeper.providers.embedder import Embedder
from vaultkeeper.reporting import Reporter
from vaultkeeper.store.agents_copies import CopyCheck
from vaultkeeper.vault.location import Vault


class Backlog(NamedTuple):
    """The notes that have no vectors yet, and for each vault the keys of embedded ones that have gone."""

    waiting: list[Waiting]
    gone: dict[Vault, set[str]]

    def prune(self, vectors: VectorStore) -> None:
        """Drop what has gone. Embed first, since an edited note has most of its passages in common with it."""
        for vault, keys in self.gone.items():
            vectors.prune(vault, keys)


def read_backlog(
    settings: Settings,
    cache: Cache,
    vaults: Sequence[Vault],
    embedder: Embedder,
    vectors: VectorStore,
    reporter: Reporter,
) -> Backlog:
    """Compare some vaults with the vectors. This takes no context, since the daemon does it for every environment."""
    copy_check = CopyCheck(settings)

    def compare(snapshots: list[Snapshot]) -> Backlog | None:
        if copy_check.outdates(snapshots):
            return None
        gone = {each.vault: vectors.keys(each.vault) - Coverage(each, vectors).current_keys() for each in snapshots}
        return Backlog(waiting_notes(embedder, vectors, snapshots, Among.ALL), gone)

    while (backlog := cache.ask(vaults, compare, reporter)) is None:
        cache = Cache(settings)  # the caller's may rely on the scan that it has made
    return backlog
