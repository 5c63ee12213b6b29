"""Making a link of a `supersedes` that was typed as an id or a title.

Continuum follows those as they are. Obsidian's views and graph follow only a quoted link with the file's name.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from vaultkeeper.errors import BrokenHeader, CannotWrite, NoteChanged
from vaultkeeper.memory.superseding import link_from_scope
from vaultkeeper.store.context import Context
from vaultkeeper.store.memories import superseding_by_link_alone
from vaultkeeper.store.records import Record
from vaultkeeper.store.store import Store
from vaultkeeper.store.writing import edit_record
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.vault.link_targets import read_target, target_of
from vaultkeeper.vault.note import NoteType


class LooseSuccession(NamedTuple):
    """A memory, and what its `supersedes` should be."""

    successor: Record
    links: list[str]


def loose_successions(store: Store) -> list[LooseSuccession]:
    """Return the memories that alone say that another is superseded, in a way that Obsidian cannot follow."""
    found = []
    for successor in superseding_by_link_alone(store):
        with suppress(OSError):
            quoted = _names_in_quoted_links(successor)
            typed = successor.properties.get("supersedes", [])
            links = [_link_for(store, successor, each) for each in typed]
            if any(link and read_target(link).name not in quoted for link in links):
                wanted = [link or each for link, each in zip(links, typed, strict=True)]
                found.append(LooseSuccession(successor, wanted))
    return found


def respell(context: Context, loose: Iterable[LooseSuccession]) -> None:
    """Write the links, and say so. A note that cannot take the edit now is left for the next time."""
    for successor, links in loose:
        with suppress(BrokenHeader, CannotWrite, NoteChanged):
            edit_record(context, successor, successor.note.hash, {"supersedes": links})
            context.reporter.warn(f"In {successor.note.id}, `supersedes` is now a link that Obsidian can follow.")


def _names_in_quoted_links(record: Record) -> set[str]:
    from vaultkeeper.vault.written_links import written_links

    links = written_links(record.note.path, read_bytes(record.note.file))
    return {target_of(each.link.target).name for each in links if each.quote}


def _link_for(store: Store, successor: Record, typed: str) -> str | None:
    """Return the link that a command would have written, if what was typed names a memory of the same vault."""
    old = store.resolve(typed, NoteType.KNOWLEDGE, source=successor)
    if not old or old.vault != successor.vault:
        return None
    return link_from_scope(old.note, successor.note.scope)
