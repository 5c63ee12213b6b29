"""This machine's record, for each checkout, of the excluded files that git has renamed there.

It is not part of the cache: git forgets in time what was checked out when.
"""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from vaultkeeper.system.git_history import Position
from vaultkeeper.vault.place_record import unreadable_record
from vaultkeeper.vault.text import content_hash

_FOLDER = "renamed"
_PATIENCE_SECONDS = 5


class Origin(NamedTuple):
    """The path that was excluded, and the file that held the rule. Both are from the top of the checkout.

    `left_in` is the commit that has since deleted the file, or renamed it again. One that `is_only_fetched` has
    not been renamed in the checkout so far.
    """

    path: str
    rule_file: str
    left_in: str | None = None
    is_only_fetched: bool = False


Origins: TypeAlias = dict[str, Origin]
"""By each file's new path."""


class Record(NamedTuple):
    """What was known of a checkout at a `position`. `mark` changes when that may have.

    `renamed` holds what has happened to the files, and `fetched` what would if some commits were merged.
    """

    checkout: str
    mark: int
    position: Position
    renamed: Origins
    fetched: Origins


def read_record(state: Path, checkout: Path) -> Record | None:
    """Return a checkout's record, if it has one. Raises InvalidSettings if that cannot be read."""
    return _read(_file(state, str(checkout)))


def all_records(state: Path) -> list[Record]:
    """Return every checkout's record. Raises InvalidSettings."""
    return list(filter(None, map(_read, sorted((state / _FOLDER).glob("*.json")))))


def save_record(state: Path, record: Record) -> None:
    """Replace a checkout's record. Raises OSError and Busy."""
    from vaultkeeper.system.files import make_private_folders, write_atomically
    from vaultkeeper.system.locks import locked

    file = _file(state, record.checkout)
    make_private_folders(state.parent, state, file.parent)
    with locked(file.with_suffix(".lock"), patience=_PATIENCE_SECONDS):
        write_atomically(file, json.dumps(record).encode())


def _file(state: Path, checkout: str) -> Path:
    return state / _FOLDER / f"{content_hash(os.fsencode(checkout))[:16]}.json"


def _read(file: Path) -> Record | None:
    try:
        checkout, mark, position, renamed, fetched = json.loads(file.read_bytes())
        return Record(checkout, mark, Position(*position), _origins(renamed), _origins(fetched))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise unreadable_record(file, error) from error


def _origins(stored: dict[str, list[Any]]) -> Origins:
    return {path: Origin(*origin) for path, origin in stored.items()}
