"""What keeps sync from changing a file."""

import errno
import os
from collections.abc import Iterable, Set

from vaultkeeper.errors import CannotWrite
from vaultkeeper.sync.changes import Changes, Side
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.disk import Spellings
from vaultkeeper.system.files import is_read_only

NAME_REFUSED = "this disk does not allow its name, so it has to be renamed on another machine"


def obstacles_at(clone: Clone, paths: Iterable[str]) -> dict[str, str]:
    """Return why each of those paths cannot be written that cannot."""
    spellings, found = Spellings(clone.disk), {}
    for path in paths:
        try:
            exists = clone.live(path, spellings) is not None
        except OSError as error:
            found[path] = error.strerror or str(error)
            continue
        if exists and is_read_only(clone.vault.folder / path):
            found[path] = "it is read-only"
        elif is_in_read_only_folder(clone, path):
            found[path] = "its folder is read-only"
    return found


def is_in_read_only_folder(clone: Clone, path: str) -> bool:
    """Tell whether the nearest folder above a path that exists can take no new name."""
    folder = next(filter(os.path.isdir, (clone.vault.folder / path).parents))
    return is_read_only(folder)


def is_name_refused(error: CannotWrite) -> bool:
    """Tell whether a file could not be made because of its name. Only the attempt shows what a disk allows."""
    cause = error.__cause__
    return isinstance(cause, OSError) and cause.errno in (errno.EINVAL, errno.EILSEQ, errno.ENAMETOOLONG)


def with_other_names(paths: Set[str], *sides: Changes) -> set[str]:
    """Add the names that the files had before a side renamed them, or have since."""
    if not paths:
        return set()
    renames = [set(rename) for changes in sides for rename in Side(changes).renames().items()]
    found = set(paths)
    while more := [names for names in renames if names & found and names - found]:
        found.update(*more)
    return found
