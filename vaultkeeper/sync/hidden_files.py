"""What a merge or a rename must keep as it is, so that a hidden file stays hidden."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress

from vaultkeeper.system.availability import read_bytes
from vaultkeeper.system.files import write_atomically, writing_to
from vaultkeeper.vault.audience import audience_of_bytes, widest_audience
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.written_rules import GIT_IGNORE_FILE, IGNORE_FILE, WrittenRules, pattern_for


def is_more_hidden(one: bytes, other: bytes) -> bool:
    """Tell whether one version of a note is marked for a narrower audience than another."""
    return audience_of_bytes(one) < audience_of_bytes(other)


def is_hidden(vault: Vault, path: str, data: bytes) -> bool:
    """Tell whether a file of the environment folder is kept from those who share it, by its text or its place."""
    return audience_of_bytes(data) < widest_audience(vault) or excluding_file(vault, path) is not None


def excluding_file(vault: Vault, path: str) -> str | None:
    """Return the name of the ignore file that would hide a path as it is hidden now, or None if nothing excludes it."""
    return _excluding_files(vault, [path])[path]


def keep_excluded(vault: Vault, renames: Collection[tuple[str, str]]) -> list[str]:
    """Before excluded files move, exclude their new paths too, unless they are already. Needs the write lock.

    Returns the names of the ignore files that it added to.
    """
    excluded_by = _excluding_files(vault, [path for rename in renames for path in rename])
    written, by_name = WrittenRules(), Exclusions(vault, gitignore=True, follows_moves=False)
    patterns = defaultdict(list)
    for path, target in renames:
        name = excluded_by[path]
        is_ignored = excluded_by[target] == name == GIT_IGNORE_FILE and by_name.cover(f"{vault.own}{target}")
        if name and not is_ignored and not written.excluding_file(vault.folder / target):
            patterns[name].append(pattern_for(target).encode(errors="replace"))
    for name, added in patterns.items():
        file = vault.folder / name
        with writing_to(vault.folder):
            lines = []
            with suppress(FileNotFoundError):
                lines = read_bytes(file).splitlines()
            write_atomically(file, b"\n".join([*lines, *dict.fromkeys(added), b""]))
    return list(patterns)


def _excluding_files(vault: Vault, paths: Iterable[str]) -> dict[str, str | None]:
    from_agents, from_git = Exclusions(vault), Exclusions(vault, gitignore=True)
    found: dict[str, str | None] = dict.fromkeys(paths)
    for path in found:
        if from_agents.cover(f"{vault.own}{path}"):
            found[path] = IGNORE_FILE
        elif from_git.cover(f"{vault.own}{path}"):
            found[path] = GIT_IGNORE_FILE
    return found
