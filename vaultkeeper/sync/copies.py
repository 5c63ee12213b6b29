"""The notes that give away what another says: its conflict notes, and the digests of a journal entry."""

from collections.abc import Iterator, Mapping

from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import is_about, note_at
from vaultkeeper.sync.merge_folders import Change, Changes
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.vault import names
from vaultkeeper.vault.conflicts import FOLDER
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.properties import link_name
from vaultkeeper.vault.text import caseless, decode


def conflicts_about(originals: Mapping[str, bytes], among: Changes) -> set[str]:
    """Return those of some changed files that are conflict notes about the originals."""
    saved = ((path, new) for path, (_, new) in among.items() if new and is_note(path) and path.startswith(FOLDER))
    return {path for path, data in saved if any(is_about(data, *original) for original in originals.items())}


def digests_of(originals: Mapping[str, bytes], among: Changes) -> set[str]:
    """Return those of some changed files that are digests of the originals."""
    notes = {path: data for path, data in originals.items() if is_note(path)}
    keys = {key for path, data in notes.items() for key in (names.link_key(path), note_at(path, data).id.lower())}
    saved = ((path, new, caseless(decode(new))) for path, (_, new) in among.items() if new and keys and is_note(path))
    likely = ((path, data) for path, data, text in saved if "digest" in text and any(key in text for key in keys))
    return {path for path, data in likely if keys & _sources(data)}


def possible_copies(clone: Clone, base: str | None) -> dict[str, Change]:
    """Return the shared conflict notes and what may be digests, as changes that change nothing."""
    paths = filter(_may_be_copy, clone.tree(base))
    return {path: Change(data, data) for path, data in clone.contents(base, paths).items()}


def withdrawn_for_good(clone: Clone, base: str | None, changes: Changes) -> Iterator[str]:
    """Yield the digests that were once withdrawn, and are in sight again only because their entry has been deleted."""
    new = {
        path: _sources(new) for path, (old, new) in changes.items() if base and new and not old and _may_be_copy(path)
    }
    files = (path for path in (*clone.tree(base), *changes) if path not in changes or changes[path].new)
    there = set(map(names.link_key, files)) if new else set()
    for path, sources in new.items():
        if sources - there and clone.git.text("log", "-1", "--format=%h", base or "", "--", f":(literal){path}"):
            yield path


def _may_be_copy(path: str) -> bool:
    return is_note(path) and ("(D-" in path or (path.startswith((FOLDER, "Journal/")) and "(J-" not in path))


def _sources(data: bytes) -> set[str]:
    properties = read_header(decode(data)).properties
    links = properties.texts.get("sources", ()) if caseless(properties.first("type") or "") == NoteType.DIGEST else ()
    return {names.link_key(link_name(link)) for link in links}
