"""The text of a PDF, with a heading for each page.

A child process reads it, so that a damaged file can be given up on. That is slow, so the outcome is kept in the cache.
"""

import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from vaultkeeper.system.availability import WAITING_FOR_NOTES, open_to_read
from vaultkeeper.system.cache_files import load_cached, save_cached
from vaultkeeper.system.file_status import status_of
from vaultkeeper.system.files import make_private_folders
from vaultkeeper.system.mapped_writes import reveal_next_write
from vaultkeeper.vault import limits
from vaultkeeper.vault.file_stamps import is_settled, stamp_of
from vaultkeeper.vault.note import ProblemKind
from vaultkeeper.vault.scan import FileContent, Unreadable

_SECONDS = 20
_TEXT, _REASON = b"text", b"reason"
_PAGE_HEADING = r"(?m)^# Page (\d+)$"


def read_pdf(file: str, kept: str | None) -> FileContent:
    """Return its text, from the file `kept` if that is of this version. Raises FileNotFoundError and Unreadable."""
    now = time.time_ns()
    try:
        with open_to_read(file, WAITING_FOR_NOTES):
            status = status_of(file)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise Unreadable.after(error) from error
    if status.st_size > limits.PDF_BYTES:
        reason = f"it is over the limit of {limits.PDF_BYTES // 1_000_000} MB for a PDF"
        raise Unreadable(reason, kind=ProblemKind.TOO_LARGE)
    stamp = stamp_of(status, file)
    outcome = _kept_outcome(kept, stamp)
    if outcome is None:
        reveal_next_write(file)
        outcome = _ask_child(file)
        _keep(kept, stamp, outcome)
    kind, _, data = outcome.partition(b"\n")
    if kind != _TEXT:
        raise Unreadable(data.decode())
    return FileContent(data, stamp, is_settled(status, now), status.st_mtime)


def page_at(text: str, line: int) -> int:
    """Return the page that a line of that text is on."""
    above = "\n".join(text.split("\n", line)[:line])
    return max(map(int, re.findall(_PAGE_HEADING, above)), default=1)


def _kept_outcome(kept: str | None, stamp: int) -> bytes | None:
    if not kept:
        return None
    kept_stamp, outcome = load_cached(kept) or (None, None)
    return outcome if kept_stamp == stamp else None


def _keep(kept: str | None, stamp: int, outcome: bytes) -> None:
    """A sandbox that allows no writes still gets its answer."""
    if kept:
        with suppress(OSError):
            make_private_folders(*reversed(Path(kept).parents[:3]))
        save_cached(kept, (stamp, outcome))


def _ask_child(file: str) -> bytes:
    command = [sys.executable, "-P", "-m", __name__, file]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
        ).stdout
    except subprocess.TimeoutExpired:
        return _refusal(f"reading it takes over {_SECONDS} seconds")
    except subprocess.CalledProcessError:
        return _refusal("it is a damaged PDF")


def _refusal(reason: str) -> bytes:
    return _REASON + b"\n" + reason.encode()


def _extract(file: str) -> bytes:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    try:
        pages = PdfReader(file).pages
        if len(pages) > limits.PDF_PAGES:
            return _refusal(f"it is over the limit of {limits.PDF_PAGES:,} pages for a PDF")
        texts = [page.extract_text() for page in pages]
    except (FileNotDecryptedError, DependencyError):
        return _refusal("it is an encrypted PDF")
    if not any(text.strip() for text in texts):
        return _refusal("it is a PDF with no text, such as a scan")
    sections = [f"# Page {number}\n{_as_prose(text)}\n" for number, text in enumerate(texts, 1)]
    data = "\n".join(sections).encode(errors="replace")
    if len(data) > limits.NOTE_BYTES:
        return _refusal(f"its text is over the limit of {limits.NOTE_BYTES // 1_000_000} MB for a note")
    return _TEXT + b"\n" + data


def _as_prose(text: str) -> str:
    """Keep a page's lines from passing for a heading or for code, and take its ligatures apart."""
    import unicodedata

    text = re.sub("[\ufb00-\ufb06]", lambda found: unicodedata.normalize("NFKC", found[0]), text.replace("\0", ""))
    lines = (line.strip() for line in text.splitlines())
    return "\n".join(re.sub(r"^(?=[#=`~]|--|<!--)", r"\\", line) for line in lines)


if __name__ == "__main__":
    sys.stdout.buffer.write(_extract(sys.argv[1]))
