"""Which attachments the shared notes use."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.memory.reach import Reach
from vaultkeeper.sync.clone import Clone
from vaultkeeper.vault.text import caseless


def linked_by_shared_notes(reach: Reach, clone: Clone, files: Collection[str], kept_back: Collection[str]) -> set[str]:
    """Return those of the folder's files that a note or canvas leads to, unless that is kept back itself."""
    own = clone.vault.own or ""

    def links(snapshots: list[Snapshot]) -> list[tuple[str, str]]:
        rows = snapshots[0].db.execute("SELECT path, target FROM links JOIN notes USING (doc) WHERE facts IS NOT NULL")
        return [(path[len(own) :], target) for path, target in rows]

    found = reach.cache.ask([clone.vault], links, reach.reporter, own_only=True)
    found += [(path, target) for path in files if path.endswith(".canvas") for target in _on_canvas(clone, path)]
    return targets_of((link for link in found if link[0] not in kept_back), files, own)


def targets_of(links: Iterable[tuple[str, str]], files: Collection[str], own: str) -> set[str]:
    """Resolve links, each a note's path and a target: beside the note, from the top, or by a name that only one has."""
    by_name = defaultdict(list)
    for path in files:
        by_name[caseless(posixpath.basename(path))].append(path)
    found: set[str] = set()
    for source, typed in links:
        target = caseless(typed)
        named = {caseless(path): path for path in by_name.get(posixpath.basename(target), ())}
        beside = posixpath.normpath(posixpath.join(caseless(posixpath.dirname(source)), target))
        exact = [named[path] for path in (beside, target.lstrip("/").removeprefix(caseless(own))) if path in named]
        loose = [path for form, path in named.items() if form.endswith(f"/{target}")]
        found.update(exact[:1] or (loose if len(loose) == 1 else ()))
    return found


def _on_canvas(clone: Clone, path: str) -> Iterator[str]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        yield from (f"/{node['file']}" for node in json.loads(clone.live(path) or b"")["nodes"] if "file" in node)
