"""Which files are private or excluded, going by an index."""

import json
from collections.abc import Iterable
from pathlib import Path

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.vault.audience import Audience, audience_of_bytes, can_state_audience
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.listing import PERSONAL_PREFIX, all_files
from vaultkeeper.vault.location import Vault, has_dot_name
from vaultkeeper.vault.written_rules import WrittenRules


def hidden_notes(snapshot: Snapshot, *, is_whole: bool) -> set[Path]:
    """Return the notes that are hidden of themselves, and not as copies. What is in a bin is only deleted.

    Unless the snapshot `is_whole`, the files that it is behind on are looked at too.
    """
    vault = snapshot.vault
    private = snapshot.column("SELECT path FROM standings WHERE restricted AND audience = ?", (Audience.NOBODY,))
    exclusions = Exclusions(vault)
    unindexed = _unindexed_notes(snapshot, exclusions)
    unjudged = set(unindexed if vault.source else ())  # no scan of a checkout takes what git does not track
    if not is_whole:
        from vaultkeeper.index.changes import compare_all
        from vaultkeeper.vault.scan import scan

        changes = compare_all(snapshot, scan(vault, "").stamps)
        unjudged.update(changes.changed)
        unindexed += changes.removed
    excluded = set()
    if unindexed:
        from vaultkeeper.vault.elsewhere import is_in_bin

        ours = (path for path in unindexed if not path.startswith(PERSONAL_PREFIX) and not is_in_bin(path))
        excluded = set(filter(exclusions.cover, ours))
    private += [path for path in unjudged - excluded if _is_private(vault.root / path)]
    excluded = {path for path in excluded if _is_a_note(vault, path)}
    return {vault.root / path for path in (*private, *excluded)}


def _unindexed_notes(snapshot: Snapshot, exclusions: Exclusions) -> list[str]:
    """A source is listed anew, since only some reads bring its index up to date."""
    if snapshot.vault.source:
        from vaultkeeper.vault.source_documents import documents_of

        statement = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT path FROM files)"
        return snapshot.column(statement, (json.dumps(list(documents_of(snapshot.vault, exclusions))),))
    if not snapshot.column("SELECT 1 FROM folders LIMIT 1"):  # an index records none until it has had a note
        return [path for path in all_files(snapshot.vault) if path.endswith(NOTE_ENDINGS)]
    rows = snapshot.db.execute("""SELECT prefix, names FROM folders WHERE names LIKE '%.md"%'""")
    return [prefix + name for prefix, names in rows for name in json.loads(names) if name.lower().endswith(".md")]


def is_in_view_in(source: Vault, file: Path) -> bool:
    """Tell whether a file lies in a source, says something and is not hidden, going by the disk alone."""
    from vaultkeeper.vault.elsewhere import content_of

    if not file.is_relative_to(source.root) or _is_under(file, source.skip):
        return False
    if has_dot_name(file.relative_to(source.root).as_posix()):
        return False
    return bool(content_of(file)) and not hidden_among(source, [file])


def hidden_among(vault: Vault, files: Iterable[Path]) -> list[Path]:
    """Return those of a few files that are hidden notes of a vault or a source, going by the disk alone."""
    exclusions = Exclusions(vault)
    paths = {file: file.relative_to(vault.root).as_posix() for file in files if file.is_relative_to(vault.root)}
    in_reach = [file for file in paths if not _is_under(file, vault.skip)]
    excluded = {file for file in in_reach if exclusions.name(paths[file])}
    if vault.source:
        excluded = {file for file in excluded if _is_a_note(vault, paths[file])}
    return [file for file in in_reach if file in excluded or _is_private(file)]


def notes_in_dot_folders(vault: Vault, files: Iterable[Path]) -> list[Path]:
    """Return those of some files that a person has put out of sight in that way."""
    paths = {file: file.relative_to(vault.root).as_posix() for file in files if vault.root in file.parents}
    dotted = [file for file, path in paths.items() if has_dot_name(path)]
    if not dotted:
        return []
    from vaultkeeper.vault.census import is_note_in_a_dot_folder

    others, rules = folders_of_others(vault), WrittenRules()
    ours = (file for file in dotted if not _is_under(file, others))
    return [file for file in ours if is_note_in_a_dot_folder(vault, paths[file], rules)]


def folders_of_others(vault: Vault) -> list[Path]:
    """Return those in a vault or a source that belong to another one, or to a host."""
    from vaultkeeper.hosts.registry import all_hosts

    return [*vault.skip, *(vault.root / f".{host.name}" for host in all_hosts())]


def _is_a_note(vault: Vault, path: str) -> bool:
    from vaultkeeper.vault.source_documents import is_from_tools

    return not is_from_tools(vault, path)


def _is_under(file: Path, folders: Iterable[Path]) -> bool:
    return any(map(file.is_relative_to, folders))


def _is_private(file: Path) -> bool:
    from vaultkeeper.vault.elsewhere import content_of

    return can_state_audience(file.name) and audience_of_bytes(content_of(file) or b"") is Audience.NOBODY
