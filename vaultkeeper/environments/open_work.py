"""This machine's record of the checkouts in which the agent of a workflow or a lane is at work, or may be.

Each piece of work has a folder. The one around those exists only while there is any, which is all that most reads ask.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.errors import Busy, InvalidSettings
from vaultkeeper.vault.location import open_work_folder
from vaultkeeper.vault.text import content_hash

_CHECKOUT, _START, _CHECKED = "checkout", "start.json", "checked.json"
_LANE, _RUN = "lane-", "run-"
_PATIENCE_SECONDS = 5


class Start(NamedTuple):
    """How the work found its checkout, which was at the commit `since`.

    A lane has the branch that is its `base`. A run has the `marks` of all the files, the `earlier` audiences of the
    hidden documents, and as `noted` the hidden files that git has no version of.
    """

    since: str | None
    base: str | None = None
    marks: Mapping[str, int] = {}
    earlier: Mapping[str, int] = {}
    noted: Sequence[Sequence[Any]] = ()


class Checked(NamedTuple):
    """What reads last found: the `marks` of the changed documents, and the `copies` of hidden files among those.

    `versions` are those of the indexes that held no such copy, by their names.
    """

    marks: Mapping[str, int | None] = {}
    copies: Sequence[str] = ()
    versions: Mapping[str, str] = {}


class Work(NamedTuple):
    """A lane, or one run of a workflow's agent, with the `folder` of its record."""

    folder: Path
    checkout: Path

    @classmethod
    def of_lane(cls, settings: Settings, worktree: Path) -> "Work":
        """Return the work in a lane's worktree, whether it is open or not."""
        checkout = worktree.resolve()
        name = _LANE + content_hash(os.fsencode(checkout))[:16]
        return cls(Path(open_work_folder(settings.state), name), checkout)

    @classmethod
    def of_new_run(cls, settings: Settings, checkout: Path) -> "Work":
        """Return one that is not open yet."""
        return cls(Path(open_work_folder(settings.state), _RUN + os.urandom(8).hex()), checkout)

    @property
    def is_lane(self) -> bool:
        """Whether it lasts as long as its checkout does."""
        return self.folder.name.startswith(_LANE)

    def make_folder(self) -> None:
        """Make its folder, which nobody heeds until it is opened. Raises OSError and Busy."""
        from vaultkeeper.system.files import make_private_folders

        with self._locked():
            make_private_folders(self.folder.parent, self.folder)

    def open(self, start: Start) -> None:
        """Have reads follow it from now on. Raises OSError and Busy."""
        from vaultkeeper.system.files import write_atomically

        self.make_folder()
        with self._locked():
            (self.folder / _CHECKED).unlink(missing_ok=True)
            write_atomically(self.folder / _START, json.dumps(start).encode())
            write_atomically(self.folder / _CHECKOUT, os.fsencode(self.checkout))

    def close(self) -> None:
        """Delete its record. If that fails, reads only go on following it."""
        import shutil

        with suppress(OSError, Busy), self._locked():
            (self.folder / _CHECKOUT).unlink(missing_ok=True)
            shutil.rmtree(self.folder)
            self.folder.parent.rmdir()  # unless other work is open

    def start(self) -> Start | None:
        """Return how it began, or None if it has been closed. Raises InvalidSettings."""
        try:
            return Start(*json.loads((self.folder / _START).read_bytes()))
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError) as error:
            raise _unreadable(self.folder, error) from error

    def opened_at(self) -> int:
        """Return when it began, in nanoseconds by the clock of the files, or 0 if that is not known."""
        with suppress(OSError):
            return (self.folder / _START).stat().st_mtime_ns
        return 0

    def checked(self) -> Checked:
        """Return what reads last found."""
        with suppress(OSError, ValueError, TypeError):
            return Checked(*json.loads((self.folder / _CHECKED).read_bytes()))
        return Checked()

    def save_checked(self, checked: Checked) -> None:
        """Spare later reads the same work, if that can be written."""
        from vaultkeeper.system.files import write_atomically

        with suppress(OSError, Busy), self._locked():
            if self.folder.is_dir():
                write_atomically(self.folder / _CHECKED, json.dumps(checked).encode())

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from vaultkeeper.system.locks import locked

        with locked(self.folder.parent.with_suffix(".lock"), patience=_PATIENCE_SECONDS):
            yield


def open_work(settings: Settings) -> list[Work]:
    """Return all that is open. A lane whose worktree was deleted by hand is closed. Raises InvalidSettings."""
    found = []
    for folder in sorted(Path(open_work_folder(settings.state)).glob("*")):
        try:
            work = Work(folder, Path(os.fsdecode((folder / _CHECKOUT).read_bytes())))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise _unreadable(folder, error) from error
        if work.is_lane and not work.checkout.is_dir():
            work.close()
        else:
            found.append(work)
    return found


def move_open_work(settings: Settings, old: Path, new: Path) -> None:
    """Have the work that a killed runner left open follow a project that has moved. Raises OSError."""
    from vaultkeeper.system.files import write_atomically

    for work in open_work(settings):
        if work.checkout == old:
            write_atomically(work.folder / _CHECKOUT, os.fsencode(new))


def _unreadable(folder: Path, error: Exception) -> InvalidSettings:
    return InvalidSettings(
        f"Cannot tell whether an agent has copied a hidden file, because {folder} cannot be read: {error}.",
        "Restore it. If you delete it, look at what that agent has changed, and exclude any such copy.",
    )
