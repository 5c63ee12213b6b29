"""Where runs have worked. A run can print any document there, also one that no search reads."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vaultkeeper.environments import places
from vaultkeeper.errors import ContinuumError, InvalidInput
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
    try:
        _record_hidden(context)
    except InvalidInput as error:
        context.reporter.warn(f"{error.message} {error.remedy}")
    except ContinuumError:
        pass  # whoever reads the output looks again


def note_hidden_documents(context: Context) -> None:
    """Record what is hidden in the caller's checkout, which may be gone when a run's output is read."""
    with suppress(ContinuumError):
        _record_hidden(context)


def _record_hidden(context: Context) -> None:
    context.read(lambda store: record_hidden(context.settings, store, documents_around(context, ())), Extent.OWN)


def documents_around(context: Context, run_ids: Iterable[str]) -> "ProjectDocuments":
    """Return the files of the caller's checkout, vault and sources, and of the checkouts of some runs."""
    from vaultkeeper.index.project_documents import ProjectDocuments
    from vaultkeeper.store.sources import checkout_source, searched_sources

    settings, found = context.settings, [context.place()]
    folders = set()
    for run_id in run_ids:
        with suppress(OSError):
            folders.add(Path(os.fsdecode((settings.state / "runs" / run_id / _CHECKOUT).read_bytes())))
    for folder in filter(Path.is_dir, folders - {found[0].checkout}):
        with suppress(ContinuumError):
            found.append(places.locate(settings, folder))
    checkouts = filter(None, (checkout_source(settings, place) for place in found))
    beside = [places.personal_vault(settings), *searched_sources(settings, found[0])]
    if found[0].environment:
        beside.append(places.environment_vault(settings, found[0].environment))
    return ProjectDocuments(checkouts, beside)
