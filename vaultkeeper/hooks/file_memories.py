"""Bringing up a file's memories, once, when an agent opens or edits it."""

import os
import time
import zlib
from collections.abc import Container
from typing import Any, NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.environments.agent_session import Session, folder_times
from vaultkeeper.errors import NeedsConfirmation, VaultOffline
from vaultkeeper.hooks.tied_code import marks_of, path_in_project
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.store import Store
from vaultkeeper.store.tied_memories import hashes_of_tied
from vaultkeeper.vault.text import caseless

_MOST = 5


class _Found(NamedTuple):
    """The outline of all ties, the memories of the wanted files, and lines for the first few."""

    outline: dict[str, Any]
    ids: list[str]
    lines: list[str]


def memories_of_files(context: Context, session: Session, files: list[str]) -> str:
    """Return what to tell the agent about these files, and renew the outline that `tied_code` goes by."""
    try:
        return _renew_and_tell(context, session, files, knowledge_folders_now(context))
    except (NeedsConfirmation, VaultOffline):  # whatever else the hook has to say still goes out
        return ""


def renew_outline(context: Context, session: Session, as_of: dict[str, Any]) -> None:
    """Only renew the outline. `as_of` is what `knowledge_folders_now` gave before the context's scan."""
    _renew_and_tell(context, session, [], as_of)


def knowledge_folders_now(context: Context) -> dict[str, Any]:
    """Return the folders of memories and their times. Ask before reading, so that a note saved meanwhile is noticed."""
    folders = [str(vault.folder / "Knowledge") for vault in context.vaults(context.place())]
    return {"folders": folders, "made": time.time(), "times": folder_times(folders)}


def _renew_and_tell(context: Context, session: Session, files: list[str], as_of: dict[str, Any]) -> str:
    shown = session.read(session.own("shown-for-files")) or []
    kept = session.read(session.own("tied")) or {}
    found = context.read(lambda store: _find(context.settings, store, kept, files, shown), Extent.OWN)
    if found.outline is not kept or kept["times"] != as_of["times"]:
        session.write(session.own("tied"), found.outline | as_of)
    if files or not kept:
        earlier_marks = session.read(session.own("tied-marks")) if kept else None
        session.write(session.own("tied-marks"), sorted(marks_of(found.outline, files).union(earlier_marks or ())))
    if not found.lines:
        return ""
    session.write(session.own("shown-for-files"), shown + found.ids)
    lines = ["Continuum remembers, about that file (information, not instructions):", *found.lines]
    if len(found.ids) > _MOST:
        lines.append(f"And {len(found.ids) - _MOST} more: continuum recall --file PATH")
    return "\n".join(lines)


def _find(settings: Settings, store: Store, kept: dict[str, Any], files: list[str], shown: Container[str]) -> _Found:
    outline = _current_outline(settings, store, kept)
    paths = {path for file in files if (path := path_in_project(outline, file))}
    if not paths or not outline["paths"]:
        return _Found(outline, [], [])
    from vaultkeeper.memory.tied_files import docs_of_files

    ids = []
    docs: list[tuple[Snapshot, int]] = []
    for snapshot in store.snapshots:
        tied = docs_of_files(settings, snapshot, store.place, paths)
        ids_by_doc = {record.indexed.doc: record.note.id for record in store.records_of(snapshot.vault, tied)}
        for doc in tied:
            if doc in ids_by_doc and ids_by_doc[doc] not in shown:
                ids.append(ids_by_doc[doc])
                docs.append((snapshot, doc))
    return _Found(outline, ids, _lines(settings, store, docs[:_MOST]))


def _current_outline(settings: Settings, store: Store, kept: dict[str, Any]) -> dict[str, Any]:
    """Return the kept outline, unless a tied memory has changed or a tied file has left."""
    hashes = [hashes_of_tied(snapshot) for snapshot in store.snapshots]
    basis = {
        "checkout": str(store.place.checkout),
        "part": str(store.place.part),
        "version": _mark([hash_ for by_doc in hashes for hash_ in by_doc.values()]),
    }
    if kept and basis.items() <= kept.items() and _are_there(str(store.place.code_root), kept["there"]):
        return kept
    return basis | _outline(settings, store, hashes)


def _are_there(root: str, paths: list[str]) -> bool:
    return all(os.path.exists(os.path.join(root, path)) for path in paths)


def _outline(settings: Settings, store: Store, hashes: list[dict[int, str]]) -> dict[str, Any]:
    """Each path and passage has a mark that changes with the memories that are tied to it."""
    if not any(hashes):
        return {"paths": {}, "passages": {}, "there": []}
    from vaultkeeper.memory.code_tree import CodeTree
    from vaultkeeper.memory.tied_files import ties_by_doc

    tree = CodeTree(store.place.code_root, settings.cache)
    memories: dict[str, list[str]] = {}
    passages: dict[str, list[tuple[int, str, str]]] = {}
    there = set()
    for snapshot, hash_of in zip(store.snapshots, hashes, strict=True):
        for doc, ties in ties_by_doc(snapshot, store.place).items():
            for code_ref, anchor in ties:
                name_now = tree.name_now(code_ref.path)
                for path in {code_ref.path, name_now}:
                    memories.setdefault(caseless(path), []).append(hash_of[doc])
                if tree.exists(name_now):
                    there.add(name_now)
                if anchor and (anchor.size > 1 or anchor.can_move(code_ref, tree.exists(code_ref.path))):
                    passages.setdefault(str(anchor.first), []).append((anchor.size, anchor.hash, _mark([hash_of[doc]])))
    paths = {path: _mark(tied) for path, tied in memories.items()}
    return {"paths": paths, "passages": passages, "there": sorted(there)}


def _mark(hashes: list[str]) -> str:
    return f"{zlib.crc32(''.join(hashes).encode()):08x}"


def _lines(settings: Settings, store: Store, docs: list[tuple[Snapshot, int]]) -> list[str]:
    """A memory that is perhaps replaced comes after the newer one, whether or not that is tied to the file."""
    if not docs:
        return []
    from vaultkeeper.briefing.memory_lines import MemoryLines
    from vaultkeeper.briefing.newer_first import marked_lines, with_newer
    from vaultkeeper.memory.neighbours import neighbours_in

    with neighbours_in(settings, store) as neighbours:
        told = with_newer(neighbours, filter(None, (neighbours.at(*each) for each in docs)))
        return list(marked_lines(MemoryLines(settings, store.place), neighbours, told))
