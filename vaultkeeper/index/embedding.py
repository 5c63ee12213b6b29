"""Cutting notes into passages, and embedding those that have no vector yet."""

import re
import textwrap
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vaultkeeper.errors import ModelUnavailable
from vaultkeeper.index.calibration import PROBE, is_same_model
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.index.vectors import VectorStore, note_keys
from vaultkeeper.providers.embedder import Embedder
from vaultkeeper.reporting import Reporter
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.text import decode, digest

_PASSAGE_BYTES = 600
_BATCH = 16
_NOT_PROSE = re.compile(
    r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|</?[a-z][^<>\n]{0,500}>|\]\([^()\n]{0,2000}\)|https?://\S+|\\(?=\W)|\["
)


class Waiting(NamedTuple):
    """A note that has not been embedded as it is now."""

    vault: Vault
    key: str
    path: str
    title: str
    hash: str
    header_lines: int
    own: bool


def may_embed(embedder: Embedder, vault: Vault) -> bool:
    """Tell whether a vault's notes may be shown to the model. Personal ones never leave the machine."""
    return embedder.on_this_machine or not vault.personal


def waiting_notes(store: VectorStore, snapshots: Sequence[Snapshot]) -> list[Waiting]:
    """List the notes to embed: Continuum's own first, and the newest first among equals."""
    ranked = []
    for snapshot in snapshots:
        done, vault = store.keys(snapshot.vault), snapshot.vault
        keys = {doc: key for doc, key in note_keys(snapshot).items() if key not in done}
        rows = snapshot.db.execute("SELECT doc, modified, path, title, hash, header_lines FROM notes") if keys else ()
        for doc, modified, path, title, hash_, header_lines in rows:
            if doc in keys:
                own = vault.within_own(path) is not None
                ranked.append((not own, -modified, Waiting(vault, keys[doc], path, title, hash_, header_lines, own)))
    return [note for *_, note in sorted(ranked, key=lambda item: item[:2])]


def embed_notes(
    embedder: Embedder,
    store: VectorStore,
    notes: Sequence[Waiting],
    reporter: Reporter,
    *,
    seconds: float | None = None,
) -> int:
    """Embed notes in order, for about `seconds` at most, and return how many are done.

    Every batch is stored as it arrives, so an interruption loses one at most. Raises ModelUnavailable.
    """
    deadline = None if seconds is None else time.monotonic() + seconds
    texts: dict[str, str] = {}
    covered: list[tuple[Vault, str, list[tuple[int, str]]]] = []
    done = 0
    for number, note in enumerate(notes, 1):
        passages = [(line, digest(text.encode())[:24], text) for line, text in _passages_of(note, embedder)]
        stored = store.vectors(text_hash for _, text_hash, _ in passages)
        texts |= {text_hash: text for _, text_hash, text in passages if text_hash not in stored}
        covered += [(note.vault, note.key, [passage[:2] for passage in passages])] if passages else []
        if len(texts) >= _BATCH or len(covered) >= 8 * _BATCH or number == len(notes):
            while texts:
                if deadline and time.monotonic() > deadline:
                    store.add_notes(covered)
                    return done
                _embed_batch(embedder, store, {key: texts.pop(key) for key in list(texts)[:_BATCH]}, seconds)
            store.add_notes(covered)
            done, covered = done + len(covered), []
            reporter.progress("Embedding", number, len(notes))
    return done


def _embed_batch(embedder: Embedder, store: VectorStore, texts: dict[str, str], seconds: float | None) -> None:
    probe, *vectors = embedder.embed([PROBE, *texts.values()], quick=seconds is not None)
    if not is_same_model(store.calibration, probe):
        raise ModelUnavailable("Another model has come to answer to this name.", "Run `continuum embeddings refresh`.")
    store.add_vectors(dict(zip(texts, vectors, strict=True)))


def _passages_of(note: Waiting, embedder: Embedder) -> list[tuple[int, str]]:
    """Return the line and text of each passage, the title being one; or none if the note has changed again."""
    try:
        data = read_file(note.vault.root / note.path).data
    except (FileNotFoundError, Unreadable):
        return []
    if digest(data) != note.hash:
        return []  # it may just have become private
    title, body = note.title, decode(data).split("\n", note.header_lines)[note.header_lines :]
    text = body[0] if body else ""
    if not embedder.on_this_machine:
        from vaultkeeper.vault.secrets import redacted

        title, text = redacted(title), redacted(text)
    passages = list(_cut(text, note.header_lines + 1))
    if not passages or not passages[0][1].startswith(title.rstrip("…")):
        passages.append((note.header_lines + 1, title))
    return [(line, embedder.as_passage(text)) for line, text in passages]


def _cut(body: str, first_line: int) -> Iterator[tuple[int, str]]:
    prose = _NOT_PROSE.sub(lambda match: "\n" * match[0].count("\n"), body)
    start, size = first_line, 0
    parts: list[str] = []
    for number, line in enumerate(prose.split("\n"), first_line):
        width = _PASSAGE_BYTES * len(line) // (len(line.encode()) or 1)
        for piece in textwrap.wrap(line, width) if len(line) > width else [line.strip()]:
            if not re.search(r"\w", piece):
                continue
            if parts and (
                size + len(piece.encode()) > _PASSAGE_BYTES or (piece[0] == "#" and 3 * size > _PASSAGE_BYTES)
            ):
                yield start, " ".join(parts)
                parts, size = [], 0
            start = start if parts else number
            parts.append(piece)
            size += len(piece.encode())
    if parts:
        yield start, " ".join(parts)
