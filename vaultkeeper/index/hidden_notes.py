"""Which files are private or excluded, going by an index."""

import json
from collections.abc import Iterable
from pathlib import Path

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.vault.audience import Audience, audience_of_bytes, can_state_audience
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.listing import PERSONAL_PREFIX
from vaultkeeper.vault.location import Vault, has_dot_name


def hidden_notes(snapshot: Snapshot, *, is_whole: bool) -> set[Path]:
    """Return the notes that are hidden of themselves, and not as copies. What is in a bin is only deleted.

    Unless the snapshot `is_whole`, the files that it is behind on are looked at too.
    """
    vault = snapshot.vault
    private = snapshot.column("SELECT path FROM standings WHERE restricted AND audience = ?", (Audience.NOBODY,))
    rows = snapshot.db.execute("""SELECT prefix, names FROM folders WHERE names LIKE '%.md"%'""")
    unindexed = [prefix + name for prefix, names in rows for name in json.loads(names) if name.lower().endswith(".md")]
    if not is_whole:
        from vaultkeeper.index.changes import compare_all
        from vaultkeeper.vault.scan import scan

        changes = compare_all(snapshot, scan(vault, "").stamps)
        private += [path for path in changes.changed if _is_private(vault.root / path)]
        unindexed += changes.removed
    hidden = {vault.root / path for path in private}
    if unindexed:
        from vaultkeeper.vault.elsewhere import is_in_bin

        exclusions = Exclusions(vault)
        ours = (path for path in unindexed if not path.startswith(PERSONAL_PREFIX) and not is_in_bin(path))
        if vault.source:  # its dot-folders hold its tools' files
            ours = (path for path in ours if not has_dot_name(path))
        hidden.update(vault.root / path for path in ours if exclusions.cover(path))
    return hidden


def hidden_among(vault: Vault, files: Iterable[Path]) -> list[Path]:
    """Return those of a few files that are hidden notes of a vault or a source, going by the disk alone."""
    exclusions = Exclusions(vault)
    paths = {file: file.relative_to(vault.root).as_posix() for file in files if file.is_relative_to(vault.root)}
    in_reach = [file for file, path in paths.items() if not has_dot_name(path) and not _is_under(file, vault.skip)]
    return [file for file in in_reach if exclusions.cover(paths[file]) or _is_private(file)]


def _is_under(file: Path, folders: Iterable[Path]) -> bool:
    return any(map(file.is_relative_to, folders))


def _is_private(file: Path) -> bool:
    from vaultkeeper.vault.elsewhere import content_of

    return can_state_audience(file.name) and audience_of_bytes(content_of(file) or b"") is Audience.NOBODY
