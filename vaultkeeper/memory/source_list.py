"""Saying what is searched, and where agents may write."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from vaultkeeper.index.skipped import skipped_files
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.indexed_notes import users_paths
from vaultkeeper.store.sources import known_sources
from vaultkeeper.store.store import Store
from vaultkeeper.vault.choices import read_choices
from vaultkeeper.vault.write_rights import DAILY

VAULT = "vault"
PERSONAL = "personal"


@dataclass(frozen=True)
class SourceInfo:
    """The vault, the personal folder or a source. `notes` are those that agents see, less Continuum's own in a vault.

    `folders` counts them by top folder, "" for none. `skipped` gives the files that cannot be read, with the reason.
    The rest are the vault's: the `only` folders that are searched, if there is such a choice; those that are
    `left_out`, which an agent is not told; the further `kinds` of file; and where agents may write.
    """

    name: str
    root: Path
    searched: bool
    notes: int = 0
    folders: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    only: list[str] | None = None
    left_out: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    writable: list[str] = field(default_factory=list)


def list_sources(context: Context) -> list[SourceInfo]:
    """Bring every index up to date, and describe what each holds. Then come the sources that are off or offline."""

    def describe(store: Store) -> list[SourceInfo]:
        return [_described(context, snapshot) for snapshot in store.snapshots]

    found = context.read(describe, Extent.VAULT, sources=context.sources())
    place = context.place()
    if place.environment and place.project:
        names = {each.name for each in found}
        others = [each for each in known_sources(context.settings, place) if each.name not in names]
        found += [SourceInfo(each.name, each.root, searched=False) for each in others]
    return found


def _described(context: Context, snapshot: Snapshot) -> SourceInfo:
    vault, paths = snapshot.vault, users_paths(snapshot)
    folders = Counter(path.partition("/")[0] if "/" in path else "" for path in paths)
    largest_first = dict(sorted(folders.items(), key=lambda pair: (-pair[1], pair[0])))
    skipped = dict(skipped_files(snapshot, for_agent=context.settings.sees_as_agent))
    found = SourceInfo(vault.name, vault.root, True, len(paths), largest_first, skipped)
    if vault.source:
        return found
    if vault.personal:
        return replace(found, name=PERSONAL)
    chosen = read_choices(vault.state).of_vault(vault.root)
    writable = [folder or "./" for folder in chosen.writable]
    if chosen.daily_is_writable:
        writable.append(DAILY)
    found = replace(found, name=VAULT, kinds=list(chosen.kinds), writable=writable)
    if chosen.searched.get("") is False:
        found = replace(found, only=sorted(folder for folder, wanted in chosen.searched.items() if wanted))
    if not context.settings.sees_as_agent:
        found = replace(found, left_out=sorted(name for name, wanted in chosen.searched.items() if name and not wanted))
    return found
