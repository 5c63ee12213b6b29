"""Telling whether a text says again what is known, or what was retracted."""

import heapq
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import Settings
from vaultkeeper.errors import Retracted
from vaultkeeper.index.signatures import Signature, signature_of
from vaultkeeper.memory.sketches import Sieve, sketch_of
from vaultkeeper.memory.wording import Difference, says_otherwise, telling_words
from vaultkeeper.store.live_wordings import LiveWordings, Spot
from vaultkeeper.store.memories import SignedMemory, retired_signatures
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.location import Vault

if TYPE_CHECKING:
    from vaultkeeper.memory.earlier_wordings import EarlierWordings
    from vaultkeeper.vault.versions import Versions

_SAME_MEANING = 0.8
_MOST_COMPARED_BY_MEANING = 8
_NAME = lazy_pattern(r"(?<=\w )[A-Z]\w+|`[^`\n]+`")
_ANY_VERB = "use keep hold store run live go move switch change replace make get take need"


def repeats(new: Signature, old: Signature) -> bool:
    """Tell whether a text, or a sentence of it, says again what the old one said."""
    if new.words.isdisjoint(old.words):
        return False
    return any(Difference.between(part, old).is_a_repeat() for part in (new, *new.sentences()))


def is_known(store: Store, project: str | None, text: str) -> bool:
    """Tell whether a live memory has all that a text says."""
    new = _signature(text)
    live = _live_sharing(LiveWordings.of(store, project), new, least=len(new.words))
    return any(repeats(old, new) and not _live_says_otherwise(store, spot, text) for spot, old in live)


class Tombstones:
    """What has been retracted, to check many texts against.

    With `replaced`, also what has been superseded, and what keyed notes said in those previous versions. Then, or if
    it is `lazy`, it reads only what a text comes close to, and so is good only during the read.
    """

    def __init__(
        self, store: Store, project: str | None, *, replaced: "Versions | None" = None, lazy: bool = False
    ) -> None:
        self._store = store
        self._project = project
        self._versions = replaced
        statuses = ["retracted"]
        if replaced:
            statuses.append("superseded")
        self._retired = retired_signatures(store, project, statuses)
        self._records: dict[tuple[Vault, int], Record] = {}
        self._live: LiveWordings | None = None
        self._is_within_read = lazy or bool(replaced)
        if self._retired and not self._is_within_read:
            self._records = {(old.vault, old.doc): old.record(store) for old in self._retired}
            self._live = LiveWordings.of(store, project)

    def repeated_by(self, text: str) -> Record | None:
        """Return the note that a text would bring back, unless a live one says just as much of the text."""
        if not self._retired and not self._earlier:
            return None
        new = _signature(text)
        for old, record in self._perhaps_repeated_by(new):
            if not repeats(new, old) or _puts_right(text, Difference.between(new, old), record):
                continue
            if self._is_said_by_a_live_note(text, new, old):
                return None
            return record
        return None

    def refuse(self, settings: Settings, text: str) -> None:
        """Raise Retracted if the text would bring one back, by its words or, with a model, in others."""
        if record := self.repeated_by(text) or self._reworded_by(settings, text):
            reason = record.first("reason") or "no reason was given"
            raise Retracted(
                f'That repeats {record.note.id} ("{record.note.title}"), which was retracted: {reason.rstrip(".")}.',
                Advice("If it is true after all, add ", Argument("force", needs_consent=True), "."),
            )

    def _reworded_by(self, settings: Settings, text: str) -> Record | None:
        """Return the note that a text is very close to in meaning, and whose words it does not plainly change."""
        if not settings.embeddings or not self._retired:
            return None
        from vaultkeeper.memory.text_likeness import likenesses

        new = _signature(text)
        unchanged = []
        for old in heapq.nlargest(_MOST_COMPARED_BY_MEANING, self._retired, lambda each: new.likeness(each.signature)):
            difference = Difference.between(new, old.signature)
            if not old.signature.words or difference.is_a_change():
                continue
            if not _puts_right(text, difference, record := self._record_of(old)):
                unchanged.append((old.signature, record))
        if not unchanged:
            return None
        values = likenesses(settings, text, [record.body().whole() or record.note.title for _, record in unchanged])
        for value, (signature, record) in sorted(zip(values, unchanged, strict=True), key=lambda each: -each[0]):
            if value >= _SAME_MEANING and not self._is_said_by_a_live_note(text, new, signature):
                return record
        return None

    def _perhaps_repeated_by(self, new: Signature) -> Iterator[tuple[Signature, Record]]:
        for number in self._sieve.perhaps_repeated_by(new):
            yield self._retired[number].signature, self._record_of(self._retired[number])
        for wordings in self._earlier:
            yield from wordings.perhaps_repeated_by(new)

    def _record_of(self, old: SignedMemory) -> Record:
        return self._records.get((old.vault, old.doc)) or old.record(self._store)

    def _is_said_by_a_live_note(self, text: str, new: Signature, old: Signature) -> bool:
        self._live = self._live or LiveWordings.of(self._store, self._project)
        least = new.likeness(old)
        words_in_common = int(len(new.words) * least / (2 - least))  # fewer cannot make two texts that alike
        alike = _live_sharing(self._live, new, least=words_in_common)
        saying_it = (spot for spot, live in alike if new.likeness(live) >= least and repeats(new, live))
        if not self._is_within_read:  # their texts can no longer be read
            return any(saying_it)
        return any(not _live_says_otherwise(self._store, spot, text) for spot in saying_it)

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve([sketch_of(" ".join(old.signature.stems)) for old in self._retired])

    @cached_property
    def _earlier(self) -> "list[EarlierWordings]":
        if not self._versions:
            return []
        from vaultkeeper.memory.earlier_wordings import EarlierWordings

        return [EarlierWordings(snapshot, self._project, self._versions) for snapshot in self._store.snapshots]


def _live_sharing(wordings: LiveWordings, new: Signature, *, least: int) -> Iterator[tuple[Spot, Signature]]:
    """Yield live signatures that have some of a text's words, among them all that have at least so many."""
    rarest = sorted(new.words, key=wordings.uses_of)[: len(new.words) - least + 1]
    spots = {spot for word in rarest for spot in wordings.holders(word)}
    return ((spot, Signature.read(wordings.signature_at(spot))) for spot in spots)


def _live_says_otherwise(store: Store, spot: Spot, text: str) -> bool:
    """Tell whether a live memory differs from a text in something that no signature shows."""
    number, doc = spot
    (record,) = store.records_of(store.snapshots[number].vault, [doc])
    return says_otherwise(record.body().whole(), text)


def _puts_right(text: str, difference: Difference, record: Record) -> bool:
    """Tell whether the text says otherwise, or replaces a word by another name or by what the reason gave."""
    if not record.note.live and says_otherwise(text, record.body().whole()):
        return True
    removed, added = difference.removed, difference.added
    if not removed or not added:
        return False
    if removed & _names(record.body().whole()) and added & _names(text):
        return True
    reason = record.first("reason") or ""
    given = _names(reason) - difference.old.words
    if not given:
        given = telling_words(reason) - telling_words(_ANY_VERB)
    return bool(added & given)


def _names(text: str) -> frozenset[str]:
    return telling_words(" ".join(_NAME.findall(text[:4000])))


def _signature(text: str) -> Signature:
    return Signature.read(signature_of(text))
