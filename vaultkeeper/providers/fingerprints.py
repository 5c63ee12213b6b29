"""The hash of a model's files, remembered because taking it costs as much as a recall."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vaultkeeper.system.files import make_private_folders
from vaultkeeper.vault.file_stamps import status_mark_of
from vaultkeeper.vault.text import content_hash


def fingerprint_of(files: Sequence[Path], cache: Path) -> str:
    """Return the hash of the files' joined contents. They are read only if they have changed. Raises OSError."""
    marks = [status_mark_of(file) for file in files]
    record = cache / "fingerprints" / f"{content_hash(bytes(files[0]))[:16]}.json"
    with suppress(OSError, ValueError, TypeError):  # there is none, or only a part of one
        known_marks, known = json.loads(record.read_bytes())
        if known_marks == marks:
            return str(known)
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    with suppress(OSError):
        make_private_folders(cache.parent, cache, record.parent)
        record.write_text(json.dumps([marks, digest.hexdigest()]))
    return digest.hexdigest()
