"""The paths that scans have met in a vault, as checksums. They tell which files have arrived since.

They are kept only while that could matter: while a rule names a single file, or something excluded is missing.
"""

import zlib
from array import array
from collections.abc import Iterable, Set
from pathlib import Path

from vaultkeeper.vault.location import places_file

_CHECKSUMS = "I"


def checksum_of(path: str) -> int:
    """Return what a path is kept as."""
    return zlib.crc32(path.encode(errors="replace"))


def read_known_paths(state: Path, root: Path) -> set[int] | None:
    """Return the checksums, or None if there are none to be read."""
    try:
        return set(array(_CHECKSUMS, _file(state, root).read_bytes()))
    except (OSError, ValueError):
        return None


def save_known_paths(state: Path, root: Path, checksums: Set[int]) -> None:
    """Replace them. The caller holds the lock on the vault's places. Raises OSError."""
    from vaultkeeper.system.files import write_atomically

    write_atomically(_file(state, root), array(_CHECKSUMS, checksums).tobytes())


def drop_known_paths(state: Path, root: Path) -> None:
    """Delete them, so that they cannot grow old. Raises OSError."""
    _file(state, root).unlink(missing_ok=True)


def not_among(known: Set[int] | None, paths: Iterable[str]) -> list[str]:
    """Return the paths that have arrived. Where nothing is known, none has."""
    if known is None:
        return []
    return sorted(path for path in paths if checksum_of(path) not in known)


def _file(state: Path, root: Path) -> Path:
    return Path(places_file(state, root)).with_suffix(".paths")
