"""Reading any file that is searched as the text of a note. A PDF or a canvas is first rendered as Markdown."""

import os
from contextlib import suppress

from vaultkeeper.system.placeholders import is_dataless
from vaultkeeper.vault import limits
from vaultkeeper.vault.audience import Audience, audience_of_bytes, can_state_audience
from vaultkeeper.vault.file_kinds import CANVAS_ENDINGS, PDF_ENDINGS
from vaultkeeper.vault.file_stamps import settle
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import ProblemKind
from vaultkeeper.vault.scan import FileContent, Unreadable, read_file
from vaultkeeper.vault.text import content_hash

WHILE_UNREAD = 0
"""The mark of a note whose audience is in doubt. Its status may stay the same when it can be read again."""


def read_as_note(vault: Vault, path: str) -> FileContent:
    """Raises FileNotFoundError if the file has gone, and Unreadable for any other failure."""
    file = f"{vault.root}/{path}"
    if path.endswith(PDF_ENDINGS):
        from vaultkeeper.vault.pdfs import read_pdf

        return read_pdf(file, _kept_text(vault, path))
    if path.endswith(CANVAS_ENDINGS):
        from vaultkeeper.vault.canvases import as_markdown

        content = read_file(file)
        return content._replace(data=as_markdown(content.data))
    return read_text_note(file)


def read_to_index(vault: Vault, path: str) -> FileContent:
    """Do as `read_as_note`, for an index that will trust the stamp if that is `settled`."""
    was_settled = settle(f"{vault.root}/{path}")
    content = read_as_note(vault, path)
    return content._replace(settled=was_settled and content.settled)


def read_text_note(file: str | os.PathLike[str]) -> FileContent:
    """Read a file that needs no rendering. Raises FileNotFoundError and Unreadable."""
    content = read_file(os.fspath(file))
    if _has_too_many_links(content.data):
        start = content.data[: limits.HEADER_CHARACTERS]
        raise Unreadable(f"it has over {limits.LINKS:,} links", start, ProblemKind.TOO_LARGE)
    return content


def is_still_unread(file: str | os.PathLike[str]) -> bool:
    """Tell whether a note is there and its audience is in doubt. This waits for no download."""
    if not can_state_audience(os.fspath(file)):
        return False
    if is_dataless(file):
        return True
    try:
        read_text_note(file)
    except FileNotFoundError:
        return False
    except Unreadable as error:
        return error.leaves_doubt and audience_of_bytes(error.start) is not Audience.NOBODY
    return False


def _has_too_many_links(data: bytes) -> bool:
    """Each link must be followed, to know whether it gives a hidden note away."""
    return len(data) > limits.LINKS and data.count(b"]]") + data.count(b"](") > limits.LINKS


def forget_rendering(vault: Vault, path: str) -> None:
    """Drop what was kept of a file that is no longer searched."""
    if path.endswith(PDF_ENDINGS) and (kept := _kept_text(vault, path)):
        with suppress(OSError):
            os.unlink(kept)


def _kept_text(vault: Vault, path: str) -> str | None:
    """Return where, beside the vault's index, the text of a PDF is kept."""
    if not vault.state:
        return None
    return os.path.join(vault.state.with_name("cache"), vault.cache_name, "pdf", content_hash(path.encode())[:24])
