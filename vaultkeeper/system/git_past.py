"""What git knows of a file at some earlier time. Functions raise GitFailed only if git did not get to answer."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system import git


class Committed(NamedTuple):
    """When a commit was made, whether by this user, and whether the file was there before it.

    A commit that `is_cut_off` is the first of a shallow clone, and seems to bring all that came before it.
    """

    when: float
    is_own: bool
    is_an_edit: bool
    is_cut_off: bool


class Version(NamedTuple):
    """A file's content in a commit."""

    commit: str
    data: bytes


def when_committed(file: Path, text: str) -> Committed | None:
    """Return the last commit that brought a text into a file, if there is one."""
    search = ("--max-count=1", "--follow", "--no-textconv", f"-S{text}", "--format=%ct%n%ae%n%p", "--name-status")
    found = _ask(file.parent, "log", "--no-show-signature", *search, "--", f":(literal){file.name}").splitlines()
    if not found:
        return None
    when, address, parents, *_, change = found
    is_own = address == _ask(file.parent, "config", "user.email").strip()
    is_cut_off = not parents and _ask(file.parent, "rev-parse", "--is-shallow-repository").strip() == b"true"
    return Committed(int(when), is_own, not change.startswith(b"A"), is_cut_off)


def version_at(file: Path, moment: float, *, as_checked_out: bool) -> Version | None:
    """Return a file as it was last committed before a moment.

    `as_checked_out` goes by the commit that this checkout was at then, if git remembers that.
    """
    top = git.checkout_around(file.parent)
    if top is None:
        return None
    before = int(moment) - 1  # git counts whole seconds, so a commit of the same second may be later
    commit = _checked_out_at(top, before) if as_checked_out else None
    if commit is None:
        dated = ("--max-count=1", "--first-parent", f"--min-age={before}")
        commit = _ask(top, "rev-list", *dated, "HEAD", "--").decode().strip()
    if not commit:
        return None
    data = _ask(top, "cat-file", "blob", f"{commit}:{file.relative_to(top).as_posix()}")
    return Version(commit, data) if data else None


def _checked_out_at(checkout: Path, second: int) -> str | None:
    steps = _ask(
        checkout, "log", "--no-show-signature", "--walk-reflogs", "--date=unix", "--format=%H %gd", "HEAD", "--"
    )
    for commit, when in re.findall(r"(\w+) HEAD@\{(\d+)\}", steps.decode()):
        if int(when) <= second:
            return str(commit)
    return None


def _ask(folder: Path, *arguments: str) -> bytes:
    """Return git's output, or nothing if there is no checkout or git says no. It never uses the network."""
    if not git.checkout_around(folder):
        return b""
    try:
        return git.bytes_of(folder, "-c", "protocol.allow=never", *arguments)
    except git.GitFailed as error:
        if isinstance(error.__cause__, subprocess.CalledProcessError):
            return b""
        raise
