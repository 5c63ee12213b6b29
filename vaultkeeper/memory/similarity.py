"""Finding the memories that say nearly what a text says."""

from collections.abc import Iterator

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.errors import Retracted
from vaultkeeper.index.signatures import Signature, signature_of
from vaultkeeper.store.memories import live_signatures, retired_signatures, revised_signatures
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import decode
from vaultkeeper.vault.versions import Versions

REPEAT = 0.7
_REPEAT_WITH_MORE = 0.5
_SIMILAR = 0.55
_MOST_SIMILAR = 3
_NAME = lazy_pattern(r"(?<=\w )[A-Z]\w+|`[^`\n]+`")
_OPPOSITES = (
    *("before after", "above below", "over under", "first last", "more less", "minimum maximum", "public private"),
    *("allow deny", "required optional", "read write", "include exclude", "sync async", "local remote"),
)
_ANY_VERB = "use keep hold store run live go move switch change replace make get take need"


def repeats(new: Signature, old: Signature) -> bool:
    """Tell whether a text, or a sentence of it, says again what the old one said."""
    for part in (new, *new.sentences()):
        likeness = part.likeness(old)
        has_every_word = len(old.words) >= 3 and old.words <= part.words
        is_alike = likeness >= REPEAT or (has_every_word and likeness >= _REPEAT_WITH_MORE)
        if is_alike and not part.corrects(old):
            return True
    return False


def similar_notes(store: Store, project: str | None, text: str) -> list[Note]:
    """Return the live memories on the same matter, the closest first, whether or not they agree."""
    new = _signature(text)
    close = [old for old in live_signatures(store, project) if new.likeness(old.signature) >= _SIMILAR]
    close.sort(key=lambda old: -new.likeness(old.signature))
    return [old.record(store).note for old in close[:_MOST_SIMILAR]]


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
            if not repeats(new, old) or _puts_right(text, new, old, record):
                continue
            if any(new.likeness(live) >= new.likeness(old) and repeats(new, live) for live in self._live):
                return None
            return record
        return None

    def refuse(self, text: str) -> None:
        """Raise Retracted if the text would bring one back."""
        if record := self.repeated_by(text):
            reason = record.first("reason") or "no reason was given"
            raise Retracted(
                f'That repeats {record.note.id} ("{record.note.title}"), which was retracted: {reason.rstrip(".")}.',
                Advice("If it is true after all, add ", Argument("force", needs_consent=True), "."),
            )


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


def _puts_right(text: str, new: Signature, old: Signature, record: Record) -> bool:
    """Tell whether a word has been replaced by its opposite, by another name, or by what the reason gave."""
    removed, added = old.words - new.words, new.words - old.words
    if not removed or not added:
        return False
    for opposites in _OPPOSITES:
        pair = set(signature_of(opposites).split())
        if removed & pair and added & pair:
            return True
    if removed & _names(record.body().whole()) and added & _names(text):
        return True
    reason = record.first("reason") or ""
    given = _names(reason) - old.words
    if not given:
        given = _signature(reason).words - _signature(_ANY_VERB).words
    return bool(added & given)


def _names(text: str) -> frozenset[str]:
    return _signature(" ".join(_NAME.findall(text[:4000]))).words


def _signature(text: str) -> Signature:
    return Signature.read(signature_of(text))
