"""The files that a new environment starts with."""

from functools import cache
from pathlib import Path

from vaultkeeper.vault.text import digest

# Environments keep the files that they started with, and those are no more the user's for being of an earlier release.
_EARLIER = {"Home.md": ("59d98a7fb99037ca7cf2d6c17dc285b381b2030912c13a8e37d2f03af7b52f97",)}


def is_template(path: str, data: bytes) -> bool:
    """Tell whether a file of an environment folder is still as Continuum put it there."""
    return template_files().get(path) == data or (path in _EARLIER and digest(data) in _EARLIER[path])


@cache
def template_files() -> dict[str, bytes]:
    """Return the content of each file in `vault_template`, by its path in an environment folder."""
    root = Path(__file__).parents[2] / "vault_template"
    files = sorted(file for file in root.rglob("*") if file.suffix in (".md", ".base"))
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
