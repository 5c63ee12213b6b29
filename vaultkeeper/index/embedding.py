"""Cutting notes into passages, and embedding those that have no vector yet."""

import json
import math
import re
import textwrap
import time
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from vaultkeeper.errors import ModelUnavailable, TextRejected
from vaultkeeper.index.calibration import PROBE, is_same_model
from vaultkeeper.index.coverage import Coverage
from vaultkeeper.index.encoded import without_encoded
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.vectors import NOTE_KEY, VectorStore, note_keys
from vaultkeeper.providers.embedder import Embedder
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.audience import audience_of_model
from vaultkeeper.vault.end_labels import without_end_label
from vaultkeeper.vault.file_lists import without_file_lists
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.readable import readable_text
from vaultkeeper.vault.renderings import read_as_note
from vaultkeeper.vault.scan import Unreadable
from vaultkeeper.vault.statements import lines_before_statement
from vaultkeeper.vault.text import content_hash, decode

_PASSAGE_BYTES = 600
_BATCH = 16
_NOT_PROSE = lazy_pattern(
    r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|</?[a-z][^<>\n]{0,500}>|\]\([^()\n]{0,2000}\)|https?://\S+|\\(?=\W)|\["
)


class Among(Enum):
    """Which notes to look at."""

    MEMORIES = auto()
    OWN = auto()
    """Those, and Continuum's other notes."""
    ALL = auto()


class Waiting(NamedTuple):
    """A note that has not been embedded as it is now."""

    vault: Vault
    key: str
    path: str
    title: str
    hash: str
    header_lines: int
    own: bool
    type: NoteType
    hidden_keys: frozenset[str]

    @property
    def is_knowledge(self) -> bool:
        """Whether it is one of the environment's memories."""
        return self.own and self.type is NoteType.KNOWLEDGE


def keys_to_embed(embedder: Embedder, snapshot: Snapshot) -> dict[int, str]:
    """Return the keys of the notes that the model may see."""
    withheld = _withheld_from(embedder, snapshot)
    return {doc: key for doc, key in note_keys(snapshot).items() if doc not in withheld}


def count_waiting(
    embedder: Embedder, store: VectorStore, snapshots: Sequence[Snapshot], among: Among, *, with_long: bool
) -> int:
    """Count the `waiting_notes`, which is much quicker than listing them."""
    return sum(len(_waiting_docs(embedder, store, each, among, with_long=with_long)) for each in snapshots)


def waiting_notes(
    embedder: Embedder,
    store: VectorStore,
    snapshots: Sequence[Snapshot],
    among: Among,
    most: int | None = None,
    *,
    with_long: bool = True,
) -> list[Waiting]:
    """List the notes to embed: memories, then Continuum's other notes, then the user's; the newest of each first.

    With `most`, only so many of the first. A question does without the very long ones: it would spend its time on
    cutting one into passages and embed none, and so would the next.
    """
    statement = f"""WITH waiting AS (
            SELECT *, coalesce(substr(path, 1, length(?1)) = ?1, 0) AS own FROM notes
            WHERE doc IN (SELECT value FROM json_each(?2)))
        SELECT modified, {NOTE_KEY}, path, title, hash, header_lines, own, type
        FROM waiting ORDER BY own AND type = 'knowledge' DESC, own DESC, modified DESC, doc LIMIT coalesce(?3, -1)"""
    ranked = []
    for snapshot in snapshots:
        docs = _waiting_docs(embedder, store, snapshot, among, with_long=with_long)
        if not docs:
            continue
        hidden = snapshot.keys_hidden_from(audience_of_model(on_this_machine=embedder.on_this_machine))
        rows = snapshot.db.execute(statement, (snapshot.vault.own, json.dumps(list(docs)), most))
        for modified, key, path, title, hash_, lines, own, type_ in rows:
            waiting = Waiting(snapshot.vault, key, path, title, hash_, lines, bool(own), NoteType(type_), hidden)
            ranked.append((not waiting.is_knowledge, not own, -modified, waiting))
    return [note for *_, note in sorted(ranked, key=lambda item: item[:3])][:most]


def _waiting_docs(
    embedder: Embedder, store: VectorStore, snapshot: Snapshot, among: Among, *, with_long: bool
) -> frozenset[int]:
    coverage = Coverage(snapshot, store)
    if among is Among.MEMORIES:
        docs = coverage.waiting(coverage.memories, own_only=True)
    else:
        docs = coverage.waiting(coverage.parts, own_only=among is Among.OWN)
    if not docs:
        return docs
    if not with_long:
        docs = docs.difference(snapshot.column("SELECT doc FROM notes WHERE is_long"))
    return docs - _withheld_from(embedder, snapshot)


def _withheld_from(embedder: Embedder, snapshot: Snapshot) -> set[int]:
    """Return the documents that the model may not see. Personal ones never leave the machine, wherever they lie."""
    reader = audience_of_model(on_this_machine=embedder.on_this_machine)
    unseen = json.dumps(list(snapshot.paths_hidden_from(reader)))
    return set(snapshot.column("SELECT doc FROM notes WHERE path IN (SELECT value FROM json_each(?))", (unseen,)))


def embed_notes(
    embedder: Embedder,
    store: VectorStore,
    notes: Sequence[Waiting],
    reporter: Reporter,
    *,
    stop_after: float | None = None,
    seconds: float | None = None,
) -> bool:
    """Embed notes in order. Returns False if it stopped early, `stop_after` seconds in; a request may take `seconds`.

    Every batch is stored as it arrives, so an interruption loses one at most. Raises ModelUnavailable.
    """
    deadline = time.monotonic() + (stop_after or math.inf)
    queue = _Queue(embedder, store, reporter, seconds)
    for number, note in enumerate(notes, 1):
        queue.add(note)
        if queue.is_full() or number == len(notes):
            if not queue.flush(deadline):
                return False
            reporter.progress("Embedding", number, len(notes))
    return True


class _Passage(NamedTuple):
    """A text for the model, and where in the vault it starts."""

    path: str
    line: int
    text: str


class _Queue:
    """Gathers the passages of several notes, so that the model is asked in batches. A passage's key is its hash."""

    def __init__(self, embedder: Embedder, store: VectorStore, reporter: Reporter, seconds: float | None) -> None:
        self._embedder = embedder
        self._store = store
        self._reporter = reporter
        self._seconds = seconds
        self._notes: list[tuple[Waiting, dict[str, _Passage]]] = []
        self._unembedded: dict[str, _Passage] = {}
        self._rejected: set[str] = set()

    def add(self, note: Waiting) -> None:
        """Queue a note, and those of its passages that have no vector. A note that has changed again is skipped."""
        found = _passages_of(note, self._embedder)
        if found is None:
            return
        passages = {}
        for line, text in reversed(found):  # so that a repeated passage keeps its first line
            if _can_read(self._store, text):
                passages[content_hash(text.encode())[:24]] = _Passage(note.path, line, text)
        stored = self._store.vectors(passages)
        self._unembedded |= {key: passage for key, passage in passages.items() if key not in stored}
        self._notes.append((note, passages))

    def is_full(self) -> bool:
        """Tell whether there is a batch of passages to embed, or there are many notes to record."""
        return len(self._unembedded) >= _BATCH or len(self._notes) >= 8 * _BATCH

    def flush(self, deadline: float) -> bool:
        """Embed the queued passages and record their notes. Returns False if the deadline left some passages over."""
        while self._unembedded and time.monotonic() < deadline:
            keys = list(self._unembedded)[:_BATCH]
            self._embed({key: self._unembedded.pop(key) for key in keys})
        self._store.add_notes((note.vault, note.key, self._accepted(passages)) for note, passages in self._notes)
        self._notes = []
        return not self._unembedded

    def _accepted(self, passages: dict[str, _Passage]) -> list[tuple[int, str]]:
        """Return the line and key of each passage that the model has not rejected."""
        return [(passage.line, key) for key, passage in passages.items() if key not in self._rejected]

    def _embed(self, batch: dict[str, _Passage]) -> None:
        """Store the vectors of a batch. Raises ModelUnavailable, and TextRejected if requests have a time limit."""
        texts = [passage.text for passage in batch.values()]
        try:
            probe, *vectors = self._embedder.embed([PROBE, *texts], seconds=self._seconds)
        except TextRejected as error:
            if self._seconds:
                raise
            self._find_rejected(batch, error)
            return
        if not is_same_model(self._store.calibration, probe):
            raise ModelUnavailable(
                "Another model has come to answer to this name.", "Run `continuum embeddings refresh`."
            )
        self._store.add_vectors(dict(zip(batch, vectors, strict=True)))

    def _find_rejected(self, batch: dict[str, _Passage], error: TextRejected) -> None:
        """Embed a rejected batch one passage at a time, and warn of each passage that is rejected by itself."""
        if len(batch) > 1:
            for key, passage in batch.items():
                self._embed({key: passage})
            return
        [(key, passage)] = batch.items()
        self._embedder.embed([PROBE])  # raises if it is not this text that the model minds
        self._reporter.warn(f"The passage at {passage.path}:{passage.line} is left to keywords: {error.message}")
        self._rejected.add(key)


def _can_read(store: VectorStore, text: str) -> bool:
    """Tell whether a text is worth embedding.

    Bare numbers look a little like any query, and so do other scripts to a model that knows only English.
    """
    letters = list(filter(str.isalpha, text))
    foreign = sum(sign > "\u036f" for sign in letters) if store.calibration.english_only else 0
    return 2 * foreign < len(letters)


def _passages_of(note: Waiting, embedder: Embedder) -> list[tuple[int, str]] | None:
    """Return the line and text of each passage, or None if the note has changed again.

    The title is one passage, and the cues together are another.
    """
    try:
        data = read_as_note(note.vault, note.path).data
    except (FileNotFoundError, Unreadable):
        return None
    if content_hash(data) != note.hash:
        return None  # it may just have become private
    from vaultkeeper.vault.header import read_header

    title, whole = without_end_label(note.title), readable_text(decode(data), note.hidden_keys)
    skipped = note.header_lines
    if note.is_knowledge:
        skipped = lines_before_statement(whole, note.header_lines, note.path)
    text = "".join(whole.split("\n", skipped)[skipped:])
    passages = list(_cut(without_end_label(without_file_lists(note.type, text)), skipped + 1))
    if not passages or not passages[0][1].startswith(title.rstrip("…")):
        passages.append((note.header_lines + 1, title))
    if cues := read_header(whole).properties.all("cues"):
        passages.append((note.header_lines + 1, ", ".join(cues)))
    return [(line, embedder.as_passage(text)) for line, text in passages]


def _cut(body: str, first_line: int) -> Iterator[tuple[int, str]]:
    """Yield the first line and the text of each passage. A heading ends a passage that is over a third full."""
    start, size = first_line, 0
    parts: list[str] = []
    for number, piece in _prose_pieces(body, first_line):
        piece_size = len(piece.encode())
        overflows = size + piece_size > _PASSAGE_BYTES
        starts_section = piece.startswith("#") and 3 * size > _PASSAGE_BYTES
        if parts and (overflows or starts_section):
            yield start, " ".join(parts)
            parts, size = [], 0
        if not parts:
            start = number
        parts.append(piece)
        size += piece_size
    if parts:
        yield start, " ".join(parts)


def _prose_pieces(body: str, first_line: int) -> Iterator[tuple[int, str]]:
    """Yield each line that has a word in it, with its number. A line too long for a passage comes in pieces."""
    prose = _NOT_PROSE.sub(lambda match: "\n" * match[0].count("\n"), without_encoded(body))
    for number, line in enumerate(prose.split("\n"), first_line):
        width = _PASSAGE_BYTES * len(line) // (len(line.encode()) or 1)  # in characters of this line's script
        pieces = textwrap.wrap(line, width) if len(line) > width else [line.strip()]
        for piece in pieces:
            if re.search(r"\w", piece):
                yield number, piece
