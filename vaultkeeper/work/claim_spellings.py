"""Comparing paths as claims do. The hook loads this before every edit.

A spelling ends in a slash, so that covering is being a prefix. Letter case is ignored, because it is on other
people's machines.
"""

import os
import zlib

from vaultkeeper.real_paths import caseless

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vaultkeeper.store.claim_table import ListedClaim, ListedPath


def spelling_of(path: str) -> str:
    """Return the spelling of a path that has no link in it."""
    return f"{caseless(path.replace(os.sep, '/')).rstrip('/')}/"


def spelt(locations: list[tuple[str, bool]]) -> set[str]:
    """Return the spellings of a path's `locations`, with links followed as they are now."""
    found = set()
    for path, is_on_this_machine in locations:
        if is_on_this_machine:
            found.add(spelling_of(os.path.realpath(path)))
        else:
            found.add(spelling_of(path))
    return found


def covers(outer: set[str], inner: set[str]) -> bool:
    """Tell whether one path is, or is a folder above, another."""
    return any(name.startswith(start) for start in outer for name in inner)


def overlap(first: set[str], second: set[str]) -> bool:
    """Tell whether either path is or covers the other."""
    return covers(first, second) or covers(second, first)


def touched_path(claim: "ListedClaim", wanted: list[set[str]]) -> "ListedPath | None":
    """Return the first of a claim's paths that holds any of some spellings."""
    if claim.is_hidden:
        wanted = [set(map(sealed_spelling, names)) for names in wanted]
    given_up = spelt(claim.exceptions)
    held = [(path, spelt(path.locations)) for path in claim.paths]
    left = (names for names in wanted if not covers(given_up, names))
    return next((path for names in left for path, theirs in held if overlap(names, theirs)), None)


def sealed(name: str) -> str:
    """Return a checksum, which stands for a name that may not be stored."""
    return f"{zlib.crc32(caseless(name).encode(errors='replace')):08x}"


def sealed_spelling(spelling: str) -> str:
    """Return a spelling with a checksum for each of its parts. Sealed spellings cover one another as plain ones do."""
    return "".join(f"{sealed(spelling[:at])}/" for at, sign in enumerate(spelling) if sign == "/")


def unsealed(holder: dict[str, str | None], known: list[str | None]) -> dict[str, str | None]:
    """Return a hidden claim's holder with those of its names that are among the `known`. The rest match nobody's."""
    names: dict[str | None, str] = {sealed(name): name for name in known if name}
    return {field: names.get(value, value) for field, value in holder.items()}
