"""A folder that is searched, and the part of it that is Continuum's own."""

import os
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.real_paths import name_on_disk
from vaultkeeper.vault.text import content_hash

OWN_FOLDER = "Continuum"
MARKER = "Environment.md"
MEMORY = "memory"
HISTORY = "history"


def first_folder(vault: Path) -> Path:
    """Return the folder for a vault's first environment. Where the disk ignores case, that may be `continuum/`."""
    return vault / name_on_disk(vault, OWN_FOLDER)


def has_dot_name(path: str) -> bool:
    """Tell whether a relative path, or a folder on the way to it, has a name that starts with a dot, which hides it."""
    return "/." in f"/{path}"


def places_file(state: Path, root: Path) -> str:
    """Return the file in which this machine records what is excluded in a vault."""
    return os.path.join(state, "excluded", f"{content_hash(os.fsencode(root))[:16]}.json")


def sign_of_agents_copies(state: Path) -> str:
    """Return the file that exists once any such record has had an agent's copy, which needs no rule."""
    return os.path.join(state, "excluded", "agents-copies")


def open_work_folder(state: Path) -> str:
    """Return the folder that exists while the agent of a workflow or a lane is at work, or may be."""
    return os.path.join(state, "at-work")


def has_open_work(state: Path) -> bool:
    """Tell whether it does."""
    return os.path.exists(open_work_folder(state))


def state_of_ignored(state: Path) -> Path:
    """Return what stands for the state folder in the records of what a `.gitignore` keeps from sync."""
    return state / "ignored"


class Source(NamedTuple):
    """What makes a folder a source of the vault at `vault_root`: it is read in place, and never written to.

    With a `checkout`, only what git tracks there is read. In a git worktree, `original` is the same folder in the
    project's main checkout: what is hidden there is hidden in the copy.
    """

    name: str
    vault_root: Path
    checkout: Path | None = None
    original: Path | None = None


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
    source: Source | None = None

    @property
    def name(self) -> str:
        """Where its notes are said to be from: a source by its name, imported conversations, or the memory."""
        if self.source:
            return self.source.name
        if self.history:
            return HISTORY
        return MEMORY

    @property
    def folder(self) -> Path:
        """The folder that Continuum writes in."""
        return self.root / (self.own or "")

    @property
    def original(self) -> "Vault | None":
        """The source that this one is a git worktree's copy of."""
        if not self.source or not self.source.original:
            return None
        return self._replace(root=self.source.original, source=Source(self.source.name, self.source.vault_root))

    @property
    def cache_name(self) -> str:
        """A folder name for this vault's index."""
        if self.source:
            return f"source-{content_hash(ascii((str(self.root), self.source.name)).encode())[:16]}"
        return content_hash(ascii((str(self.root), self.own, self.personal)).encode())[:16]

    def within_own(self, path: str) -> str | None:
        """Return the path from the environment folder, or None for a note in the user's part."""
        return path[len(self.own) :] if self.own is not None and path.startswith(self.own) else None


def state_folder(folder: Path) -> Path:
    """Return the folder that exists exactly when the repository at `folder` is Continuum's to commit in."""
    return folder / ".git" / "continuum"
