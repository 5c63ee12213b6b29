"""Finding the memories that repeat each other."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.index.signatures import Signature
from vaultkeeper.memory.wording import REPEAT, Difference, differ_in_a_name_or_value, says_otherwise
from vaultkeeper.store.memories import live_signatures
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.vault.masks import has_mask
from vaultkeeper.vault.projects import is_for_project
from vaultkeeper.vault.text import caseless

# The least share of its words that each of two memories that are alike has in common with the other.
_SHARED_OF_COPY = REPEAT
_SHARED_OF_KEEPER = REPEAT / (2 - REPEAT)


class Duplicate(NamedTuple):
    """A memory, and the one to keep in its place: the fullest, then the newest."""

    copy: Record
    keeper: Record


class _Memory(NamedTuple):
    signature: Signature
    record: Record


def likely_duplicates(store: Store, live: list[Record]) -> list[Duplicate]:
    """Return those of this project's `live` memories that say much the same as another."""
    return _duplicates(_fullest_first(store, live), _is_likely_copy)


def sure_duplicates(store: Store) -> list[Duplicate]:
    """Return this project's memories that another says in full."""
    return _duplicates(_fullest_first(store, store.knowledge()), _is_sure_copy)


def newer_with_same_key(live: list[Record]) -> dict[Path, Record]:
    """Return, by file, the newest of the `live` memories that has another's key, and is for its readers."""
    with_key: defaultdict[str, list[Record]] = defaultdict(list)
    found = {}
    for record in sorted(live, key=lambda record: record.when, reverse=True):
        if key := record.first("key"):
            newer = with_key[caseless(key)]
            if newest := next((other for other in newer if _for_same_readers(record, other)), None):
                found[record.note.file] = newest
            newer.append(record)
    return found


def _duplicates(memories: list[_Memory], is_copy: Callable[[_Memory, _Memory], bool]) -> list[Duplicate]:
    """Compare each memory only with the keepers that have two of its rarest words among their own."""
    frequency = Counter(chain.from_iterable(memory.signature.words for memory in memories))
    rank = {word: number for number, (word, _) in enumerate(frequency.most_common())}
    keepers_with: defaultdict[str, list[int]] = defaultdict(list)
    found = []
    for number, memory in enumerate(memories):
        words = sorted(memory.signature.words, key=rank.__getitem__, reverse=True)
        shared = Counter(chain.from_iterable(keepers_with[word] for word in _rarest(words, _SHARED_OF_COPY)))
        candidates = {at for at, count in shared.items() if count > 1 or len(words) == 1}
        for at in sorted(candidates):
            if is_copy(memory, memories[at]) and _for_same_readers(memory.record, memories[at].record):
                found.append(Duplicate(memory.record, memories[at].record))
                break
        else:
            for term in _rarest(words, _SHARED_OF_KEEPER):
                keepers_with[term].append(number)
    return found


def _rarest(words: list[str], share: float) -> list[str]:
    """Return so many of the first words that, of any such share of them all, the first two are among these."""
    fewest_shared = math.ceil(round(share * len(words), 6))
    return words[: len(words) - fewest_shared + 2]


def _fullest_first(store: Store, live: list[Record]) -> list[_Memory]:
    records = {(record.vault, record.indexed.doc): record for record in live}
    signed = live_signatures(store, store.place.project)
    memories = [_Memory(each.signature, records[each.vault, each.doc]) for each in signed]
    return sorted(memories, key=lambda memory: (-len(memory.signature.words), -memory.record.when))


def _for_same_readers(record: Record, other: Record) -> bool:
    if record.note.scope != other.note.scope or record.vault != other.vault:
        return False
    return is_for_project(record.note.scope, record.note.project, other.note.project)


def _is_likely_copy(memory: _Memory, keeper: _Memory) -> bool:
    """Texts that differ in a name, a number or a value may contradict each other, but neither repeats the other."""
    if not _are_alike(memory.signature, keeper.signature):
        return False
    difference = Difference.between(keeper.signature, memory.signature)
    if (difference.added and difference.removed) or difference.is_a_change():
        return False
    said, kept = _text_of(memory.record), _text_of(keeper.record)
    return not differ_in_a_name_or_value(said, kept) and not says_otherwise(kept, said)


def _is_sure_copy(memory: _Memory, keeper: _Memory) -> bool:
    if not keeper.signature.contains(memory.signature) or not _is_likely_copy(memory, keeper):
        return False
    if not _is_said_in_full(memory.record, keeper.record):
        return False
    if memory.record.first("key"):
        return _have_same_key(memory.record, keeper.record)
    return _have_same_subject(memory.record, keeper.record)


def _are_alike(one: Signature, other: Signature) -> bool:
    return one.likeness(other) >= REPEAT and not other.corrects(one) and not one.corrects(other)


def _have_same_key(record: Record, other: Record) -> bool:
    key = record.first("key")
    if not key:
        return False
    return caseless(key) == caseless(other.first("key") or "")


def _have_same_subject(record: Record, keeper: Record) -> bool:
    """A title may be all that says what a text is about. One that was made from the text says nothing more."""
    title = _spaced_words(re.sub(r"\w*…$", "", record.note.title))
    if _spaced_words(record.body().whole()).startswith(title):
        return True
    return title in _spaced_words(f"{keeper.note.title} {keeper.body().whole()}")


def _spaced_words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", caseless(text)), ""])


def _is_said_in_full(record: Record, keeper: Record) -> bool:
    """Check word for word and in order, since a signature drops endings, signs and words such as "from"."""
    if has_mask(record.body().whole()):  # there is no telling whether the two hide the same thing
        return False
    rest = iter(_words_and_signs(keeper))
    return all(word in rest for word in _words_and_signs(record))


def _text_of(record: Record) -> str:
    return record.body().whole() or record.note.title


def _words_and_signs(record: Record) -> list[str]:
    found = re.findall(r"\w+|[^\w\s.,;:!'\"`*]", caseless(_text_of(record)))
    return [word for word in found if word not in ("a", "an", "the")]
