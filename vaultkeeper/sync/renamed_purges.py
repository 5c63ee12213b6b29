"""A purged note with no id, which another machine has meanwhile renamed. Only its words can tell what it has become."""

from collections import defaultdict
from collections.abc import Sequence

from vaultkeeper.index.phrases import phrases_of, runs_in, stems_of
from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Changes, Side, has_no_id, own_words
from vaultkeeper.sync.conflict_notes import note_at
from vaultkeeper.sync.purges import body_of, new_words, purge_conflict, tombstones_in, without_any_word
from vaultkeeper.vault import names
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.splice import set_properties
from vaultkeeper.vault.text import decode


def renamed_copies(purger: Side, editor: Side) -> dict[str, list[str]]:
    """Return the new notes of `editor` that are surely notes which `purger` has purged, each with their paths."""
    purged = _purged_and_gone(purger, editor)
    if not purged:
        return {}
    copies = defaultdict(list)
    for path, place in sorted(editor.renames().items()):
        old, new = editor.changes[place]
        if path in purged and old is None and has_no_id(place, new or b""):
            copies[place].append(path)
    return copies


def possible_copies(purger: Side, editor: Side) -> list[str]:
    """Return its other new notes that have the words of such a note. Each may as well be a note of its own."""
    purged = _purged_and_gone(purger, editor)
    if not purged:
        return []
    renamed = set(editor.renames().values())
    added = {path: new for path, (old, new) in editor.changes.items() if old is None and new and path not in renamed}
    added = {path: new for path, new in added.items() if has_no_id(path, new)}
    return [path for path, new in added.items() if any(rewords(old, path, new) for old in purged.values())]


def _purged_and_gone(purger: Side, editor: Side) -> dict[str, bytes]:
    """Return the notes with no id that one side has purged, and that have left their place on the other."""
    gone = {path: old for path, (old, new) in editor.changes.items() if old is not None and new is None}
    gone = {path: old for path, old in gone.items() if path in purger.changes and purger.changes[path].new is None}
    if not gone:
        return {}
    tombstones = tombstones_in(purger.changes)
    return {path: old for path, old in gone.items() if has_no_id(path, old) and note_at(path, old).id in tombstones}


def rewords(purged: bytes, path: str, note: bytes) -> bool:
    """Tell whether a note, with its name, repeats a purged one or has most of its words."""
    stems = stems_of(f"{names.stem(path)} {decode(note)}")
    body = body_of(purged)
    telling = set(stems_of(decode(b" ".join(own_words(purged))))) or set(stems_of(body))
    if 2 * len(telling.intersection(stems)) > len(telling):
        return True
    return not phrases_of(body).isdisjoint(runs_in(stems))


def conflict_for_copy(purger: Side, originals: Sequence[str], path: str, copy: bytes) -> dict[str, bytes]:
    """Return a conflict note with the copy's new words. Its name and header were typed too, and so count."""
    purged = {each: purger.changes[each].old or b"" for each in originals}
    bodies = "\n".join(map(body_of, purged.values()))
    labels = "\n".join(_labels(each, data) for each, data in purged.items())
    parts = [without_any_word(f"{labels}\n{bodies}", _labels(path, copy)), new_words(bodies, body_of(copy))]
    place = _tombstone_of(purger, originals[0])
    return purge_conflict(place, purger.changes[place].new or b"", "\n".join(filter(None, parts)))


def tombstone_for_copy(purger: Side, original: str, path: str, copy: bytes) -> dict[str, bytes]:
    """Return one under the copy's own id, so that the machines which have the copy erase it too."""
    place, note_id = _tombstone_of(purger, original), note_at(path, copy).id
    tombstone = purger.changes[place].new or b""
    new_place = place.replace(note_at(place, tombstone).id, note_id)
    return {new_place: set_properties(tombstone, {"id": note_id}, path=new_place)}


def erase_traces_of_copies(context: Context, vault: Vault, incoming: Changes, sent: Changes) -> None:
    """A copy that a purge has taken from this folder is not to live on as a previous version."""
    if copies := renamed_copies(Side(incoming), Side(sent)):
        from vaultkeeper.memory.purge import erase_traces

        erase_traces(context, vault, [note_at(path, sent[path].new or b"") for path in copies])


def _tombstone_of(purger: Side, path: str) -> str:
    return tombstones_in(purger.changes)[note_at(path, purger.changes[path].old or b"").id]


def _labels(path: str, note: bytes) -> str:
    """Return a note's name and header."""
    return f"{names.stem(path)}\n{decode(note).removesuffix(body_of(note))}"
