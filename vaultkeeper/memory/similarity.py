"""Telling whether a text says again what is known, or what was retracted."""

from collections.abc import Iterator

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import Settings
from vaultkeeper.errors import Retracted
from vaultkeeper.index.signatures import Signature, signature_of
from vaultkeeper.memory.wording import Difference, telling_words
from vaultkeeper.store.memories import live_signatures, retired_signatures, revised_signatures
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.text import decode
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
    live = (old.signature for old in live_signatures(store, project))
    return any(old.words >= new.words and repeats(old, new) for old in live)


class Tombstones:
    """What has been retracted, read once to check many texts.

    With `replaced`, also what has been superseded, and what keyed notes said in those previous versions.
    """

    def __init__(self, store: Store, project: str | None, *, replaced: Versions | None = None) -> None:
        statuses = ["retracted"]
        if replaced:
            statuses.append("superseded")
        self._retired = [(old.signature, old.record(store)) for old in retired_signatures(store, project, statuses)]
        if replaced:
            self._retired += _earlier_wordings(store, project, replaced)
        self._live: list[Signature] = []
        if self._retired:
            self._live = [live.signature for live in live_signatures(store, project)]

    def repeated_by(self, text: str) -> Record | None:
        """Return the note that a text would bring back, unless a live one says just as much of the text."""
        if not self._retired:
            return None
        new = _signature(text)
        for old, record in self._retired:
            if not repeats(new, old) or _puts_right(text, Difference.between(new, old), record):
                continue
            if self._is_said_by_a_live_note(new, old):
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
        for old, record in sorted(self._retired, key=lambda each: -new.likeness(each[0]))[:_MOST_COMPARED_BY_MEANING]:
            difference = Difference.between(new, old)
            if difference.is_a_change() or _puts_right(text, difference, record):
                continue
            if old.words and not self._is_said_by_a_live_note(new, old):
                unchanged.append(record)
        if not unchanged:
            return None
        values = likenesses(settings, text, [record.body().whole() or record.note.title for record in unchanged])
        if max(values) < _SAME_MEANING:
            return None
        return unchanged[values.index(max(values))]

    def _is_said_by_a_live_note(self, new: Signature, old: Signature) -> bool:
        return any(new.likeness(live) >= new.likeness(old) and repeats(new, live) for live in self._live)


def _earlier_wordings(store: Store, project: str | None, versions: Versions) -> Iterator[tuple[Signature, Record]]:
    for revised in revised_signatures(store, project):
        record = revised.record(store)
        past = versions.of(record.vault, record.note)
        if not past:
            continue
        for version in past.versions():
            text = decode(version.file.read_bytes())
            earlier = _signature(text[read_header(text).size :].strip())
            if earlier != revised.signature:
                yield earlier, record


def _puts_right(text: str, difference: Difference, record: Record) -> bool:
    """Tell whether a word has been replaced by another name, or by what the reason gave."""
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
