"""A folder that is searched, and the part of it that is Continuum's own."""

from pathlib import Path
from typing import NamedTuple

from vaultkeeper.vault.text import content_hash

OWN_FOLDER = "Continuum"
MARKER = "Environment.md"


class Vault(NamedTuple):
    """A tree of notes.

    `own` is the path prefix under which notes are records: "" for all of it, the environment folder
    (such as "Continuum/") in a user's vault, None in a plain folder. `identity` outlives a move, and files previous
    versions. `skip` holds folders that belong to another vault or environment, and are left out even if `root`
    holds them or links to them. A `history` vault holds imported conversations. `state` is this machine's folder of
    durable data, where the renames of excluded files are recorded.
    """

    root: Path
    own: str | None
    identity: str
    personal: bool = False
    skip: tuple[Path, ...] = ()
    history: bool = False
    state: Path | None = None

    @property
    def folder(self) -> Path:
        """The folder that Continuum writes in."""
        return self.root / (self.own or "")

    @property
    def cache_name(self) -> str:
        """A folder name for this vault's index."""
        return content_hash(ascii((str(self.root), self.own, self.personal)).encode())[:16]

    def within_own(self, path: str) -> str | None:
        """Return the path from the environment folder, or None for a note in the user's part."""
        return path[len(self.own) :] if self.own is not None and path.startswith(self.own) else None
