"""Where runs have worked. A run can print any document there, also one that no search reads."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.environments import places
from vaultkeeper.errors import ContinuumError
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.repeats import record_hidden
from vaultkeeper.system.files import write_atomically, writing_to

if TYPE_CHECKING:
    from vaultkeeper.index.project_documents import ProjectDocuments

_CHECKOUT = "checkout"


def note_checkout(context: Context, folder: Path) -> None:
    """Record where the run that is kept in `folder` works, and what is hidden there now. Raises CannotWrite."""
    with writing_to(context.settings.state):
        write_atomically(folder / _CHECKOUT, os.fsencode(context.place().checkout))
    note_hidden_documents(context)


def note_hidden_documents(context: Context) -> None:
    """Record what is hidden in the caller's checkout, which may be gone when a run's output is read."""
    with suppress(ContinuumError):
        context.read(lambda store: record_hidden(context.settings, store, documents_around(context, ())), Extent.OWN)


def documents_around(context: Context, run_ids: Iterable[str]) -> "ProjectDocuments":
    """Return the documents of the caller's checkout, and of those of some runs that are still there."""
    from vaultkeeper.index.project_documents import ProjectDocuments
    from vaultkeeper.store.sources import checkout_source

    settings, found = context.settings, [context.place()]
    folders = set()
    for run_id in run_ids:
        with suppress(OSError):
            folders.add(Path(os.fsdecode((settings.state / "runs" / run_id / _CHECKOUT).read_bytes())))
    for folder in filter(Path.is_dir, folders - {found[0].checkout}):
        with suppress(ContinuumError):
            found.append(places.locate(settings, folder))
    return ProjectDocuments(filter(None, (checkout_source(settings, place) for place in found)))
