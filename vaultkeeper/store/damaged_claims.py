"""Telling from its file alone whether a claim can be read. The index does not say that of a hidden one."""

from typing import NamedTuple

from vaultkeeper.store.claim_hints import is_plainly_released
from vaultkeeper.store.hidden_claims import unindexed_notes
from vaultkeeper.store.store import Store
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.audience import Audience, legible
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.properties import value_form
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.text import content_hash, decode

_PART_OF_A_HEADER = lazy_pattern(r"(?m)\A\s*--|^(?:paths?|status|agent|created):")
_NOT_PLAINLY_SOUND = """SELECT path FROM files WHERE path > ? AND path < ? AND (problem IS NOT NULL OR NOT EXISTS (
    SELECT 1 FROM notes WHERE notes.path = files.path AND (status = 'released' OR EXISTS (
        SELECT 1 FROM properties WHERE properties.doc = notes.doc AND key = 'paths'))))"""


class DamagedClaim(NamedTuple):
    """A note in `Claims/` that is empty or has no sound header. It has no `hash` if it cannot be read at all.

    One that `may_be_new` is blank, and shows no sign that it ever was a claim.
    """

    file: str
    hash: str | None
    may_be_new: bool


def damaged_claims(store: Store) -> list[DamagedClaim]:
    """Return an environment's damaged claims, hidden or not. Their files are named only to a person."""
    snapshot, folder = store.snapshot_of(store.vault), f"{store.vault.own}Claims"
    paths = snapshot.column(_NOT_PLAINLY_SOUND, [f"{folder}/", f"{folder}0"])
    paths += [path for path in unindexed_notes(snapshot) if path.startswith(f"{folder}/")]
    found = []
    for path in sorted(set(paths)):
        if not path.lower().endswith(".md") or names.conflict_original(path):
            continue
        file = str(store.vault.root / path)
        read = _read(file)
        if read is None or not _is_damaged_text(read.text):
            continue
        has_id = ids.split_name(names.stem(path))[1] is not None
        if has_id or read.hash is None:
            found.append(DamagedClaim(file, read.hash, may_be_new=False))
        elif not _is_mere_prose(read.text):
            may_be_new = not read.text.strip() and path not in snapshot.paths_hidden_from(Audience.OWN_AGENTS)
            found.append(DamagedClaim(file, read.hash, may_be_new))
    return found


def is_damaged(file: str) -> bool:
    """Tell whether a claim's note is there, and neither has a header that can be read nor says that it is released."""
    read = _read(file)
    return read is not None and _is_damaged_text(read.text)


class _Read(NamedTuple):
    text: str
    hash: str | None


def _read(file: str) -> _Read | None:
    """Return as much of a file as is legible, or None if it is not there."""
    try:
        data = read_file(file).data
    except FileNotFoundError:
        return None
    except Unreadable as error:
        return _Read(decode(legible(error.start)), None)
    return _Read(decode(data), content_hash(data))


def _is_mere_prose(text: str) -> bool:
    """Such a note is a person's own, and has lost nothing."""
    return bool(text.strip()) and not _PART_OF_A_HEADER.search(text)


def _is_damaged_text(text: str) -> bool:
    if is_plainly_released(text):
        return False
    header = read_header(text)
    if value_form("status", header.properties.first("status") or "") == "released":
        return False
    is_pushed_down = bool(header.properties.items) and not text.startswith("---")  # a private one is read all the same
    return not header.size and not is_pushed_down
