"""Who wrote the records of a shared folder, as far as git's history and the claims' `machine` can tell."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from vaultkeeper.config import read_values
from vaultkeeper.environments.owners import owner_in
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.sync.clone import NO_ADDRESS, Clone, is_sync_subject
from vaultkeeper.sync.shareable import is_note, is_safe
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.system.repository import Author
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.ids import split_name
from vaultkeeper.vault.limits import NOTE_BYTES
from vaultkeeper.vault.properties import Properties
from vaultkeeper.vault.text import caseless, decode

NOBODY_IN_PARTICULAR = frozenset(
    {
        *("root", "admin", "administrator", "user", "guest", "nobody", "default", "dev", "developer", "app", "agent"),
        *("docker", "container", "sandbox", "build", "builder", "deploy", "test", "tester", "work", "worker"),
        *("vscode", "codespace", "codespaces", "devcontainer", "gitpod", "coder", "node", "jovyan", "vagrant"),
        *("ubuntu", "debian", "centos", "fedora", "kali", "pi", "ec2-user", "azureuser", "runner", "jenkins", "ci"),
    }
)
"""Names that a system or an image gives to whoever uses it."""

_ASSIGNING = "-G^assignee(_user)?:"
_PATHS_ONLY = ("--name-only", "-z", "--relative", "--no-renames", "--no-textconv")


class Entry(NamedTuple):
    """The identity and the name behind a commit, and some of its notes, by their paths in the folder.

    One that `is_cut_off` is the first of a shallow clone, and seems to bring all that came before it.
    """

    identity: str
    name: str
    has_address: bool
    is_by_sync: bool
    is_cut_off: bool
    paths: tuple[str, ...]


def identity_of(author: Author) -> str:
    """Return what tells a person: the address, or the name where git was given none."""
    return caseless(author.name if author.email == NO_ADDRESS else author.email)


def identities_of(author: Author, entries: Iterable[Entry]) -> set[str]:
    """Return a person's identities. One name with two addresses is one person, at home and at work."""
    name = caseless(author.name)
    if name in NOBODY_IN_PARTICULAR:
        return {identity_of(author)}
    return {identity_of(author), *(entry.identity for entry in entries if caseless(entry.name) == name)}


def shared_tip(clone: Clone) -> str | None:
    """Return the last commit that others may have: the remote's, or in the user's own repository the checked-out."""
    return clone.git.commit_at(clone.tracking if clone.state.is_dir() else "HEAD")


def entries_in(clone: Clone, revisions: Iterable[str], *options: str) -> list[Entry]:
    """Return the commits that changed the folder, oldest first. A revision that has gone is passed over."""
    layout = (
        "--reverse",
        "--date-order",
        "--full-history",
        "--root",
        "--no-follow",
        "--format=%x00%x01%an%n%ae%n%D%n%s",
    )
    command = ("log", *layout, *_PATHS_ONLY, *options, "--ignore-missing", "--stdin", "--", ".")
    listed = clone.git.run(*command, given="".join(f"{each}\n" for each in revisions).encode())
    entries = []
    for commit in os.fsdecode(listed).split("\0\x01")[1:]:
        about, _, paths = commit.partition("\0")
        name, email, labels, subject = about.split("\n", 3)
        notes = filter(is_note, paths.lstrip("\n").split("\0"))
        identity = identity_of(Author(name, email))
        is_cut_off = "grafted" in labels.split(", ")
        is_by_sync = is_sync_subject(subject) and not is_cut_off
        entries.append(Entry(identity, name, email != NO_ADDRESS, is_by_sync, is_cut_off, tuple(notes)))
    return entries


def note_in(clone: Clone, path: str) -> bytes:
    """Return a note as it is in the folder, or nothing if it has gone or cannot be read."""
    file = clone.vault.folder / path
    with suppress(OSError):
        if is_safe(path) and not file.is_symlink() and file.is_file() and file.stat().st_size <= NOTE_BYTES:
            return read_bytes(file)
    return b""


def properties_of(data: bytes) -> Properties:
    """Return a note's properties."""
    return read_header(decode(data)).properties


def signer_of(record: Properties) -> str:
    """Return the user whose name a record bears, in one letter case, or ""."""
    return caseless(owner_in({key: record.all(key) for key in ("user", "author")}) or "")


def notes_under(clone: Clone, folder: str = "") -> Iterator[str]:
    """Yield the path of each note in the shared folder, or in a folder of it, hidden notes included."""
    for parent, folders, names in os.walk(clone.vault.folder / folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in filter(is_note, names):
            yield os.path.relpath(os.path.join(parent, name), clone.vault.folder).replace(os.sep, "/")


class Authorship:
    """Reads the whole history up to `tip`, when first asked. With no `tip`, nothing has been shared.

    `earlier` is a commit that the remote may have dropped since. Notes `may_be_copied_in` by a file sync tool.
    """

    def __init__(
        self, clone: Clone, tip: str | None, earlier: str | None = None, *, may_be_copied_in: bool = False
    ) -> None:
        self.clone, self._tip, self._earlier = clone, tip, earlier
        self._may_be_copied_in = may_be_copied_in
        self._machine = load_registry(clone.settings).machine
        self._signers: dict[Entry, set[str]] = {}

    def is_own(self, path: str, record: Properties) -> bool:
        """Tell whether it is proven that this person wrote a record."""
        if self._machine and record.first("machine") == self._machine:
            return True
        if not self.may_be_own(path, record):
            return False
        if origin := self._origin(path, record):
            return self.proves_author(origin)
        return not self._may_be_copied_in

    def may_be_own(self, path: str, record: Properties) -> bool:
        """Tell whether nothing says that someone else wrote a record."""
        if origin := self._origin(path, record):
            return origin.identity in self._own_identities
        return record.first("machine") in (None, self._machine)

    def foreign_origin(self, path: str, record: Properties) -> Entry | None:
        """Return the commit that brought a record, if that is by someone else."""
        if self.may_be_own(path, record):
            return None
        return self._origin(path, record)

    def proves_author(self, commit: Entry) -> bool:
        """Tell whether a commit's author wrote its notes. One made by hand, as a squash is, may only carry them."""
        if not commit.is_by_sync:
            return False
        if commit not in self._signers:
            notes = (note_in(self.clone, each) for each in commit.paths if id_in_name(each))
            self._signers[commit] = {signer_of(properties_of(note)) for note in notes}
        return self._signers[commit] <= self._own_names

    def has_assigned(self, path: str, task: Properties, *, has_arrived: bool) -> bool:
        """Tell whether it is proven that this person last assigned a task. Sync may mend one that `has_arrived`."""
        if not has_arrived and path in self._assigned_unsent:
            return True
        if commit := self._assignings.get(task.first("id") or path) or self._assignings.get(path):
            return commit.is_by_sync and commit.identity in self._own_identities
        return self.is_own(path, task)

    @cached_property
    def _own_names(self) -> set[str]:
        """A renaming that was cut short has left some of the user's notes under each name."""
        chosen = read_values(self.clone.settings.home).get("user") or ""
        return {"", caseless(self.clone.settings.user), caseless(chosen)}

    def _origin(self, path: str, record: Properties) -> Entry | None:
        return self._origins.get(record.first("id") or path) or self._origins.get(path)

    @cached_property
    def _origins(self) -> dict[str, Entry]:
        """The first commit with each note, by the id in its name or else its path. A rename changes no id."""
        if not self._tip:
            return {}
        origins: dict[str, Entry] = {}
        revisions = [self._tip, self._earlier or self._tip, *self._made_here]
        # A squash has only carried what a branch had first.
        for entry in entries_in(self.clone, revisions, "--diff-filter=A", "--branches", "--remotes"):
            for path in entry.paths:
                origins.setdefault(id_in_name(path) or path, entry)
        return origins

    @cached_property
    def _made_here(self) -> dict[str, str]:
        """The commits that git remembers making in this clone, or that sync has pushed from it, with their identity."""
        steps = ["--grep-reflog=^commit: ", "--grep-reflog=^commit (initial): "]
        if self.clone.state.is_dir():
            steps.append("--grep-reflog=^update by push")
        options = ("--walk-reflogs", "--all", "--basic-regexp", *steps, "--format=%H%x00%an%x00%ae")
        rows = (line.split("\0") for line in self.clone.git.text("log", *options, "--").split("\n") if line)
        return {commit: identity_of(Author(name, email)) for commit, name, email in rows}

    @cached_property
    def _own_identities(self) -> set[str]:
        """A person may have had another address, or none, earlier."""
        identities = identities_of(self.clone.author, self._origins.values()) | set(self._made_here.values())
        for path in notes_under(self.clone, "Claims"):
            claim = properties_of(note_in(self.clone, path))
            origin = self._origin(path, claim)
            if origin and self._machine and claim.first("machine") == self._machine:
                identities.add(origin.identity)
        return identities

    @cached_property
    def _assignings(self) -> dict[str, Entry]:
        if not self._tip:
            return {}
        entries = entries_in(self.clone, [self._tip], _ASSIGNING, "--find-renames")
        return {id_in_name(path) or path: entry for entry in entries for path in entry.paths}

    @cached_property
    def _assigned_unsent(self) -> set[str]:
        if not self._tip:
            return set()
        options = (*_PATHS_ONLY, _ASSIGNING, "--find-renames", "--no-ext-diff")
        return set(self.clone.git.text("diff", *options, self._tip, "--", ".").split("\0"))


def id_in_name(path: str) -> str | None:
    """Return the id that Continuum has put in a record's file name."""
    return split_name(path.rpartition("/")[2])[1]
