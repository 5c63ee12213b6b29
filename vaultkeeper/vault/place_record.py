"""This machine's record, for each vault, of the files and folders that are excluded there, and where they have been.

It is not part of the cache: once one is renamed, nothing else says that a rule was meant for it.
"""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from vaultkeeper.errors import Busy, InvalidSettings
from vaultkeeper.vault.location import places_file, sign_of_agents_copies

_PATIENCE_SECONDS = 5


class Place(NamedTuple):
    """A file or a folder as it was last `seen`, which is a time in nanoseconds.

    `traits` are hashes: of a file's telling lines, or of the name and size of some files in a folder. `former` are
    the paths that it has had, and `ruled_from` is the folder that holds their rule. One that `is_gone` was not found,
    and is kept in case it comes back. `words` are hashes of some words of those lines. A file that `is_in_doubt` may
    have had its former paths, and may be another.

    A file that an agent has made of a hidden one has that one's `source_audience`, its own `hash`, and the
    `hashes_before` of what its path held. It is excluded whatever the rules say of its former paths.
    """

    inode: int
    born: int
    stamp: int
    seen: int
    traits: list[int]
    former: list[str]
    ruled_from: str = ""
    is_gone: bool = False
    words: Sequence[int] = ()
    is_in_doubt: bool = False
    source_audience: int | None = None
    hash: str = ""
    hashes_before: Sequence[str] = ()

    @property
    def is_agents_copy(self) -> bool:
        """Whether an agent has made it of a hidden file."""
        return self.source_audience is not None


UNKNOWN = Place(0, 0, 0, 0, [], [])
"""One of which nothing was recorded."""

Places: TypeAlias = dict[str, Place]
"""By their paths from the vault's root. A folder's ends in a slash."""


def read_places(state: Path, root: Path) -> Places | None:
    """Return a vault's record, if it has one. Raises InvalidSettings if that cannot be read."""
    record = _read(Path(places_file(state, root)))
    return record[1] if record else None


def drop_record(state: Path, root: Path) -> None:
    """Delete a vault's record, if it has one."""
    with suppress(OSError):
        os.unlink(places_file(state, root))


def clear_unless_copies(state: Path, root: Path) -> None:
    """Clear the record of a vault that has no rules, unless it has an agent's copy, which needs none.

    Where other records may have one, an empty record stays, to say that they have been looked through.
    """
    with suppress(OSError, Busy, InvalidSettings):
        if not os.path.exists(sign_of_agents_copies(state)):
            with lock_on_places(state, root):
                if not _has_copies(read_places(state, root) or {}):
                    drop_record(state, root)
        elif (places := read_places(state, root)) and not _has_copies(places):
            with lock_on_places(state, root):
                if read_places(state, root) == places:
                    save_places(state, root, {})


def _has_copies(places: Places) -> bool:
    return any(place.is_agents_copy for place in places.values())


def former_names(state: Path, root: Path) -> list[tuple[str, str]]:
    """Return the whole path of each folder that has moved in a vault, with each that it had. All end in a slash."""
    places = read_places(state, root) or {}
    folders = [path for path in places if path.endswith("/")]
    return [
        (f"{root.as_posix()}/{path}", f"{root.as_posix()}/{name}") for path in folders for name in places[path].former
    ]


def of_all_vaults(state: Path, root: Path) -> Iterator[tuple[str, Places]]:
    """Yield each record that is kept beside a vault's, with the root that it is of. Raises InvalidSettings."""
    for file in sorted(Path(places_file(state, root)).parent.glob("*.json")):
        if record := _read(file):
            yield record


def lock_on_places(state: Path, root: Path) -> AbstractContextManager[object]:
    """Return the lock to hold from reading a record to saving it. Raises OSError and Busy."""
    from vaultkeeper.system.files import make_private_folders
    from vaultkeeper.system.locks import locked

    file = Path(places_file(state, root))
    make_private_folders(state.parent, state, file.parent)
    return locked(file.with_suffix(".lock"), patience=_PATIENCE_SECONDS)


def save_places(state: Path, root: Path, places: Places) -> None:
    """Replace a vault's record. Raises OSError."""
    from vaultkeeper.system.files import write_atomically

    if _has_copies(places):
        Path(sign_of_agents_copies(state)).touch()
    write_atomically(Path(places_file(state, root)), json.dumps([str(root), places]).encode())


def forget_places(state: Path, root: Path, paths: Collection[str]) -> None:
    """Take some files out of a vault's record, with the names that they have had. Raises OSError and Busy."""
    if not read_places(state, root):
        return
    with lock_on_places(state, root):
        places = read_places(state, root) or {}
        save_places(state, root, {path: place for path, place in places.items() if path not in paths})


def unreadable_record(file: Path, error: Exception) -> InvalidSettings:
    """Return the error for a record of renamed exclusions, without which hidden notes would show."""
    return InvalidSettings(
        f"Cannot tell which excluded notes were renamed, because {file} cannot be read: {error}.",
        "Restore it. If you delete it, exclude those notes under their new names.",
    )


def _read(file: Path) -> tuple[str, Places] | None:
    try:
        root, places = json.loads(file.read_bytes())
        return root, {path: Place(*place) for path, place in places.items()}
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise unreadable_record(file, error) from error
