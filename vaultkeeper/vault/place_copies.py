"""Knowing again a file into which an agent has moved or copied a hidden one, and telling when that has been undone."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system.availability import open_to_read
from vaultkeeper.vault.audience import Audience, audience_of_bytes, can_state_audience
from vaultkeeper.vault.place_record import Place
from vaultkeeper.vault.place_traits import is_alike, is_same, look_at
from vaultkeeper.vault.text import content_hash

_HASHED_BYTES = 200_000


class AgentCopy(NamedTuple):
    """A file that an agent has made of the hidden one at `source`, which is its own path if it has lost its mark.

    `audience` is the source's, and `hashes_before` are of what the path held before.
    """

    path: str
    source: str
    audience: Audience
    hashes_before: Sequence[str]


def place_of(root: Path, copy: AgentCopy) -> Place:
    """Return the record of a copy that lies in a checkout. Raises OSError."""
    return look_at(root, copy.path)._replace(
        former=[copy.source],
        source_audience=copy.audience,
        hash=hash_at(root, copy.path),
        hashes_before=list(copy.hashes_before),
    )


def hash_of(data: bytes) -> str:
    """Return what one version of a file is known by."""
    return content_hash(data[:_HASHED_BYTES])[:16]


def hash_at(root: Path, path: str) -> str:
    """Return that of a file as it is now. Raises OSError."""
    return hash_of(_start_of(root, path))


def stated_in(path: str, data: bytes) -> Audience:
    """Return who may see any kind of file, going by its own mark."""
    if can_state_audience(path):
        return audience_of_bytes(data)
    return Audience.EVERYONE


def is_undone(root: Path, path: str, place: Place) -> bool:
    """Tell whether a file is as it was before the agent's change, or has its source's mark again."""
    try:
        data = _start_of(root, path)
    except OSError:
        return False
    has_its_mark = place.source_audience is not None and stated_in(path, data) <= place.source_audience
    return has_its_mark or hash_of(data) in place.hashes_before


def is_the_copy(root: Path, path: str, place: Place) -> bool:
    """Tell whether the file at the path of a copy is that copy, and not another that has taken its name."""
    if not (root / path).is_file() or is_undone(root, path, place):
        return False
    try:
        if hash_at(root, path) == place.hash:
            return True
        words = look_at(root, path).words
    except OSError:  # in doubt, it is
        return True
    if place.is_gone:  # a file that was there before is like the copy anyway
        return not place.hashes_before and is_alike(root, path, place)
    has_its_words = 2 * len(set(words).intersection(place.words)) > max(len(words), len(place.words))
    return is_same(root, path, place) or not place.traits or is_alike(root, path, place) or has_its_words


def _start_of(root: Path, path: str) -> bytes:
    with open_to_read(root / path) as stream:
        return stream.read(_HASHED_BYTES)
