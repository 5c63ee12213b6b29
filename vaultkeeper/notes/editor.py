"""Editing a note in the user's editor, by way of a draft, so that the result takes the one write path."""

import shutil
import time

from vaultkeeper.advice import Advice
from vaultkeeper.config import Settings
from vaultkeeper.errors import ContinuumError, OnlyForPeople
from vaultkeeper.index.snapshot import IndexedNote
from vaultkeeper.reporting import Reporter
from vaultkeeper.system.editor import run_editor
from vaultkeeper.vault.drafts import new_draft
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.readable import readable_text
from vaultkeeper.vault.text import content_hash, decode
from vaultkeeper.vault.writer import Writer

_TOO_QUICK_SECONDS = 3


def edit_in_editor(
    settings: Settings, writer: Writer, reporter: Reporter, indexed: IndexedNote, *, expect: str | None
) -> Note:
    """Open a copy of the note and save it back. If that is refused, the error says where the copy is kept."""
    vault, path = indexed.vault, indexed.note.path
    opened: list[bytes] = []

    def read(data: bytes) -> bytes:
        opened.append(data)
        return data

    # An update that changes nothing: it refuses now what would be refused after the user's work.
    note = writer.update(vault, path, read, expect=expect)
    text = decode(opened[0])
    if settings.sees_as_agent and readable_text(text, indexed.hidden_keys) != text:
        raise OnlyForPeople(
            "Part of that note is masked, so an agent cannot open it whole.", "Ask the user to edit it."
        )
    draft = new_draft(settings, indexed.note.file.name, opened[0])
    try:
        started = time.monotonic()
        run_editor(settings.editor, draft)
        edited = draft.read_bytes() if draft.exists() else opened[0]
        if edited != opened[0]:
            note = writer.revise(vault, path, lambda _: edited, expect=content_hash(opened[0]), by_hand=True)
        elif time.monotonic() - started < _TOO_QUICK_SECONDS:
            reporter.warn(
                f"The editor returned at once, and the note is unchanged. If it is still open, what you save goes to "
                f"{draft} only. Make it wait, as in EDITOR='code --wait'."
            )
            return note
        else:
            reporter.warn("The note is unchanged.")
    except ContinuumError as error:
        if draft.exists() and draft.read_bytes() != opened[0]:
            remedy = f"Your edit is kept in {draft}."
            if error.remedy:
                remedy = Advice(remedy, " ", error.remedy)
            raise type(error)(error.message, remedy) from error
        shutil.rmtree(draft.parent, ignore_errors=True)
        raise
    shutil.rmtree(draft.parent, ignore_errors=True)
    return note
