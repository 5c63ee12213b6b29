"""The notes that give away what another says: its conflict notes, and the digests of a journal entry."""

from collections.abc import Mapping

from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import is_about, note_at
from vaultkeeper.sync.merge_folders import Change, Changes
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.vault import names
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.properties import link_name
from vaultkeeper.vault.text import decode


def copies_of(originals: Mapping[str, bytes], among: Changes, *, digests: bool) -> set[str]:
    """Return those of some changed files that are conflict notes about the originals or, if wanted, their digests."""
    saved = {path: new for path, (_, new) in among.items() if new and is_note(path) and originals}
    found = {
        path
        for path, data in saved.items()
        if path.startswith(FOLDER) and any(is_about(data, *original) for original in originals.items())
    }
    sources = {
        path: read_header(decode(data)).properties.texts.get("sources", ())
        for path, data in saved.items()
        if digests and b"digest" in data[:200].lower()
    }
    notes = {path: data for path, data in originals.items() if sources and is_note(path)}
    keys = {key for path, data in notes.items() for key in (names.link_key(path), note_at(path, data).id.lower())}
    return found | {path for path, links in sources.items() if keys & {names.link_key(link_name(it)) for it in links}}


def possible_copies(clone: Clone, base: str | None) -> dict[str, Change]:
    """Return the shared conflict notes and digests, as changes that change nothing."""
    paths = [path for path in clone.tree(base) if path.startswith(FOLDER) or "(D-" in path or "Digest" in path]
    return {path: Change(data, data) for path, data in clone.contents(base, paths).items()}
