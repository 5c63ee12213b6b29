"""The paths that scans have met in a vault with exclusions, as checksums. They tell which files have arrived since.

A scan of the whole vault and one of a part have a file each. Its first checksum is that of all the paths together.
"""

import zlib
from array import array
from collections.abc import Collection, Iterable, Set
from contextlib import suppress
from pathlib import Path

from vaultkeeper.vault.location import places_file

_CHECKSUMS = "I"


class KnownPaths:
    """Those of one vault. A scan's are given with the folder that they are `under`, which is "" for the whole."""

    def __init__(self, state: Path, root: Path) -> None:
        record = Path(places_file(state, root))
        self._of_whole, self._of_part = record.with_suffix(".paths"), record.with_suffix(".part")

    def read(self) -> set[int] | None:
        """Return the checksums, or None if there are none to be read."""
        found: set[int] = set()
        for file in (self._of_whole, self._of_part):
            with suppress(OSError, ValueError):
                found.update(array(_CHECKSUMS, file.read_bytes()))
        return found or None

    def are(self, paths: Collection[str], under: str) -> bool:
        """Tell whether the last such scan met the same. Every scan asks, so it reads one checksum."""
        start = _stored(["\0".join(paths)])
        with suppress(OSError), self._file(under).open("rb") as stream:
            return stream.read(len(start)) == start
        return False

    def save(self, paths: Collection[str], under: str) -> None:
        """Replace those of the last such scan. The caller holds the lock on the vault's places. Raises OSError."""
        from vaultkeeper.system.files import write_atomically

        write_atomically(self._file(under), _stored(["\0".join(paths), *paths]))

    def _file(self, under: str) -> Path:
        if under:
            return self._of_part
        return self._of_whole


def not_among(known: Set[int] | None, paths: Iterable[str]) -> list[str]:
    """Return the paths that have arrived. Where nothing is known, none has."""
    if known is None:
        return []
    return sorted(path for path in paths if _checksum_of(path) not in known)


def _stored(texts: Iterable[str]) -> bytes:
    return array(_CHECKSUMS, map(_checksum_of, texts)).tobytes()


def _checksum_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
