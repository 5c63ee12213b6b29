"""Every note in Continuum's own folders as it is on disk, hidden ones too. Nothing here is for reading out."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.errors import Ambiguous
from vaultkeeper.index.snapshot import IndexedNote
from vaultkeeper.store.indexed_notes import own_notes
from vaultkeeper.store.store import Store
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.listing import markdown_files
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.parsing import ParsedNote, parse_note
from vaultkeeper.vault.properties import link_name
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.text import caseless, storable


class OwnFile(NamedTuple):
    """A note with no masks. A hidden one is not `indexed`."""

    vault: Vault
    data: bytes
    parsed: ParsedNote
    indexed: IndexedNote | None


def own_files(store: Store) -> Iterator[OwnFile]:
    """Yield the notes in the folder that Continuum writes in, of each vault."""
    for vault in (snapshot.vault for snapshot in store.snapshots):
        indexed = {each.path: each for each in own_notes(store, vault)}
        for file in sorted(markdown_files(vault.folder, vault.skip)):
            path = Path(file).relative_to(vault.root).as_posix()
            try:
                data = read_file(file).data
            except (FileNotFoundError, Unreadable):
                continue
            yield OwnFile(vault, data, parse_note(vault, path, data), indexed.get(path))


def hidden_named(files: list[OwnFile], reference: str) -> OwnFile | None:
    """Find a hidden note by its id, title or path. Raises Ambiguous."""
    name = storable(reference).strip()
    if name.startswith("[["):
        name = link_name(name)
    wanted = {caseless(name), caseless(ids.split_name(names.stem(name))[1] or name)}
    found = [each for each in files if not each.indexed and wanted & _known_as(each)]
    exact = [each for each in found if name in (each.parsed.note.path, str(each.parsed.note.file))]
    originals = [each for each in found if not names.possible_original(each.parsed.note.path)]
    found = exact or originals or found
    if len(found) > 1:
        paths = "".join(f"\n  {each.parsed.note.path}" for each in found)
        raise Ambiguous(f"{name!r} fits {len(found)} hidden notes:{paths}", "Name one by its path.")
    return found[0] if found else None


def _known_as(file: OwnFile) -> set[str]:
    note = file.parsed.note
    own_path = file.vault.within_own(note.path) or note.path
    spellings = (note.id, note.title, note.path, own_path, str(note.file), note.file.name, names.stem(note.path))
    return set(map(caseless, spellings))
