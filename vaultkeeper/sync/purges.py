"""Merging a purge with work that was done without knowing of it. The purged words never come back."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress

from vaultkeeper.errors import BrokenHeader
from vaultkeeper.index.phrases import stems_of
from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Changes, Side
from vaultkeeper.sync.conflict_notes import conflict_note, is_about, lost_version, note_at
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.conflicts import FOLDER, About
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.splice import new_note
from vaultkeeper.vault.text import caseless, content_hash, decode

_BLANK = "(purged)"
_TITLE = "Written during a purge"
_RUN_OF_WORDS = 3
# Scripts that put no space between words count each character as one.
_WORD = lazy_pattern(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")


def is_tombstone(data: bytes) -> bool:
    """Tell whether a note is what a purge has left."""
    return b"purged" in data and read_header(decode(data)).properties.flag("purged")


def tombstones_in(changes: Changes) -> dict[str, str]:
    """Return the paths of the tombstones that some changes bring, by id."""
    return {note_at(path, new).id: path for path, (_, new) in changes.items() if new and is_tombstone(new)}


def purged_notes(changes: Changes) -> list[Note]:
    """Return the notes that some changes purge, as they were."""
    purged = tombstones_in(changes)
    if not purged:
        return []
    before = [note_at(path, old) for path, (old, _) in changes.items() if old and is_note(path)]
    return [note for note in before if note.id in purged]


def follow_purges(context: Context, vault: Vault, incoming: Changes) -> None:
    """A note that was purged elsewhere is not to live on here, in other notes or as a previous version."""
    if tombstones_in(incoming):
        from vaultkeeper.memory.purge import erase_mentions, erase_traces

        notes = purged_notes(incoming)
        erase_mentions(context, vault, notes)
        erase_traces(context, vault, notes)


def new_words_conflict(path: str, tombstone: bytes, purged: bytes, edited: bytes) -> dict[str, bytes]:
    """Return a conflict note with what `edited` added to the purged text, if anything. Keeping it makes a new note."""
    return purge_conflict(path, tombstone, new_words(body_of(purged), body_of(edited)))


def purge_conflict(path: str, tombstone: bytes, text: str) -> dict[str, bytes]:
    """Return the conflict note that holds some new words, if there are any."""
    if not text:
        return {}
    seed = f"{path} {content_hash(text.encode())}"
    properties = read_header(decode(tombstone)).properties
    header = {key: properties.first(key) for key in ("type", "scope", "project")}
    note_id = ids.derived_id("K", seed)
    place = posixpath.join(posixpath.dirname(path), names.file_name(_TITLE, note_id))
    lost = new_note({"id": note_id, **header}, text)
    return conflict_note(
        ids.derived_id("X", seed), "a purged note", {"about": [About.PURGE.value], "path": place}, lost
    )


def apply_purges(purger: Side, other: Changes, result: dict[str, bytes | None]) -> dict[str, bytes]:
    """Take the notes that one side purged out of the links and conflict notes that the other wrote meanwhile.

    Changes `result`, and returns the conflict notes that take the place of those removed.
    """
    if not any(new and is_tombstone(new) for _, new in purger.changes.values()):
        return {}
    from vaultkeeper.memory.mentions import without_mentions

    conflicts: dict[str, bytes] = {}
    for path, (old, _) in purger.changes.items():
        if old is None or not is_note(path) or is_tombstone(old):
            continue
        place = purger.successor(path)
        if place is None or not is_tombstone(tombstone := purger.changes[place].new or b""):
            continue
        for written in filter(is_note, other):
            data = result[written]
            if data is None:
                continue
            if written.startswith(FOLDER) and is_about(data, path, old):
                result[written] = None
                conflicts |= new_words_conflict(place, tombstone, old, lost_version(data))
            else:
                with suppress(BrokenHeader):
                    result[written] = without_mentions(data, note_at(path, old))
    return conflicts


def body_of(data: bytes) -> str:
    """Return a note's text without its header."""
    text = decode(data)
    return text[read_header(text).size :]


def new_words(purged: str, edited: str) -> str:
    """Return the edited text less the purged one's lines, and with a blank for each run of its words.

    A line that was reworded may have left its words in any order, so each of those is blanked on its own.
    """
    runs: set[tuple[str, ...]] = set()
    said = _spaced(_words(edited))
    for line in purged.splitlines():
        words = _words(line)
        if _spaced(words) not in said:
            runs |= _telling_words(line)
        size = min(len(words), _RUN_OF_WORDS)
        runs |= {words[start : start + size] for start in range(len(words) - size + 1)}
    return _without_runs(edited, runs)


def without_any_word(purged: str, edited: str) -> str:
    """Return the edited text with a blank for each word of the purged one."""
    return _without_runs(edited, _telling_words(purged))


def _words(text: str) -> tuple[str, ...]:
    return tuple(map(caseless, _WORD.findall(text)))


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


def _telling_words(text: str) -> set[tuple[str, ...]]:
    """Return each word as a run of one, but for words such as "the"."""
    return {(word,) for word in _words(text) if stems_of(word)}


def _without_runs(text: str, runs: set[tuple[str, ...]]) -> str:
    lines = (_blanked(line, runs) for line in text.splitlines())
    return "\n".join(line for line in lines if _WORD.search(line.replace(_BLANK, "")))


def _blanked(line: str, runs: set[tuple[str, ...]]) -> str:
    found = list(_WORD.finditer(line))
    words = tuple(caseless(word[0]) for word in found)
    covered: set[int] = set()
    for start in range(len(words)):
        for size in range(1, _RUN_OF_WORDS + 1):
            if words[start : start + size] in runs:
                covered.update(range(start, start + size))
    parts, at = [], 0
    for number, word in enumerate(found):
        if number not in covered:
            continue
        if number - 1 not in covered:
            parts += [line[at : word.start()], _BLANK]
        at = word.end()
    return "".join([*parts, line[at:]])
