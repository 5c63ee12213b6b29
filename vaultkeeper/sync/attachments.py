"""Which attachments the shared notes use."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from vaultkeeper.index.hidden_notes import hidden_among
from vaultkeeper.index.link_resolver import choose_path
from vaultkeeper.store.context import Context
from vaultkeeper.store.inventory import own_links
from vaultkeeper.sync.changes import Changes, Side
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.shareable import is_attachment, is_note
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.listing import files_under, users_files
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.text import caseless


def linked_by_shared_notes(
    context: Context, clone: Clone, files: Collection[str], kept_back: Collection[str]
) -> set[str]:
    """Return those of the folder's files that a note or canvas leads to, unless that is kept back itself."""
    own = clone.vault.own or ""
    found = context.read(own_links, vault=clone.vault)
    found += [(path, target) for path in files if path.endswith(".canvas") for target in _on_canvas(clone, path)]
    return targets_of((link for link in found if link[0] not in kept_back), files, own)


def lying_outside(context: Context, clone: Clone, shared: Collection[str]) -> list[str]:
    """Return the files outside the folder that some of its notes and canvases use, by their paths from the folder.

    For an agent, the hidden ones are left out.
    """
    vault, own = clone.vault, clone.vault.own
    if not own or not shared:
        return []
    links = _links_to_attachments(context, clone, shared)
    if not links:
        return []
    outside = _by_name(users_files(vault))
    inside = _by_name(Path(file).relative_to(vault.folder).as_posix() for file in files_under(vault.folder, vault.skip))
    found = set()
    for source, target in links:
        name = caseless(posixpath.basename(target))
        meant = choose_path(outside.get(name, ()), own + source, target)
        if meant and not targets_of([(source, target)], inside.get(name, ()), own):
            found.add(meant)
    if context.settings.sees_as_agent:
        hidden = hidden_among(vault, [vault.root / path for path in found])
        found = {path for path in found if vault.root / path not in hidden}
    return sorted(posixpath.relpath(f"/{path}", f"/{own}") for path in found)


def _links_to_attachments(context: Context, clone: Clone, sources: Collection[str]) -> list[tuple[str, str]]:
    """Return each link of some notes and canvases that leads to no note, with the file that has it."""
    links = [link for link in context.read(own_links, vault=clone.vault) if link[0] in sources]
    links += [(path, target) for path in sources if path.endswith(".canvas") for target in _on_canvas(clone, path)]
    return [(path, target) for path, target in links if posixpath.splitext(target)[1] and not is_note(target)]


def used_only_in_hiding(clone: Clone, changes: Changes, hidden: Mapping[str, bytes]) -> set[str]:
    """Return the new attachments to which the changes add no link, and that a note which is not shared names.

    Those notes are the `hidden` ones, and all that lie outside the environment folder.
    Any link to such a file from a shared note has come from the remote, whose writer meant a file of their own.
    """
    added = _new_attachments(changes)
    if not added:
        return set()
    doubtful = added - targets_of(_new_links(clone, changes), added, clone.vault.own or "")
    if not doubtful:
        return set()
    links = _links_in(clone, hidden) + _links_in(clone, _notes_outside(clone.vault))
    named = {caseless(posixpath.basename(target)) for _, target in links}
    return {path for path in doubtful if caseless(posixpath.basename(path)) in named}


def _notes_outside(vault: Vault) -> dict[str, bytes]:
    """Return the vault's notes and canvases outside the environment folder, hidden and excluded ones too."""
    notes = {}
    for file in map(Path, files_under(vault.root, vault.skip)):
        path = file.relative_to(vault.root).as_posix()
        if vault.within_own(path) is None and (is_note(path) or path.endswith(".canvas")):
            notes[path] = content_of(file) or b""
    return notes


def _new_attachments(changes: Changes) -> set[str]:
    """Return the attachments that are added, and are not an old file under a new name."""
    added = {path for path, (old, new) in changes.items() if old is None and new is not None and is_attachment(path)}
    if not added:
        return set()
    side = Side(changes)
    return added - {side.successor(path) for path, change in changes.items() if change.new is None}


def _new_links(clone: Clone, changes: Changes) -> list[tuple[str, str]]:
    """Return the links to targets that none of the changed files had before."""
    before = _links_in(clone, {path: old for path, (old, _) in changes.items() if old})
    after = _links_in(clone, {path: new for path, (_, new) in changes.items() if new})
    shared_targets = {target for _, target in before}
    return [(path, target) for path, target in after if target not in shared_targets]


def targets_of(links: Iterable[tuple[str, str]], files: Collection[str], own: str) -> set[str]:
    """Return the files that links surely lead to. Each link is a note's path and a target.

    This decides what leaves the machine, so it is stricter than `index.link_resolver`: a link counts if it leads
    beside its note, from the top, or to a name that only one file has.
    """
    by_name = _by_name(files)
    found: set[str] = set()
    for source, typed in links:
        target = caseless(typed)
        named = {caseless(path): path for path in by_name.get(posixpath.basename(target), ())}
        beside = posixpath.normpath(posixpath.join(caseless(posixpath.dirname(source)), target))
        exact = [named[path] for path in (beside, target.lstrip("/").removeprefix(caseless(own))) if path in named]
        loose = [path for form, path in named.items() if form.endswith(f"/{target}")]
        if exact:
            found.add(exact[0])
        elif len(loose) == 1:
            found.add(loose[0])
    return found


def _by_name(files: Iterable[str]) -> dict[str, list[str]]:
    by_name = defaultdict(list)
    for path in files:
        by_name[caseless(posixpath.basename(path))].append(path)
    return by_name


def _links_in(clone: Clone, files: Mapping[str, bytes]) -> list[tuple[str, str]]:
    found = []
    for path, data in files.items():
        if is_note(path):
            found += [(path, link.target) for link in parse_note(clone.vault, path, data).links]
        elif path.endswith(".canvas"):
            found += [(path, target) for target in _canvas_files(data)]
    return found


def _on_canvas(clone: Clone, path: str) -> Iterator[str]:
    with suppress(OSError):
        yield from _canvas_files(clone.live(path) or b"")


def _canvas_files(data: bytes) -> Iterator[str]:
    with suppress(ValueError, TypeError, KeyError):
        yield from (f"/{node['file']}" for node in json.loads(data)["nodes"] if "file" in node)
