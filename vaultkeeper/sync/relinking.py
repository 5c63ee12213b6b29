"""Pointing links at the new names of the files that sync has renamed because of a clash."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from urllib.parse import quote, unquote

from vaultkeeper.errors import CannotWrite, NoteChanged
from vaultkeeper.index.link_resolver import choose_path
from vaultkeeper.store.context import Context
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.hidden_files import is_hidden
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.references import mentions_in
from vaultkeeper.vault.text import caseless

# Where the path stands in each kind of link. The last is the bare path of an HTML tag or a canvas.
_PATHS = (
    r"(?s)\[\[\s*(?P<path>[^|#]*?)\s*(?:\\?\||#|\]\]$)",
    r"(?s)\[.*\](?:\(|: +)<(?P<path>[^#>]*)",
    r"""(?s)\[.*\]\((?P<path>[^#]*?)(?:#.*| +["'].*|\))$""",
    r"(?s)\[.*\]: +(?P<path>[^#]*)",
    r"(?P<path>[^\[#][^#]*)",
)


def has_links(path: str) -> bool:
    """Tell whether a file is of a kind that links to others."""
    return is_note(path) or path.endswith(".canvas")


class Relinker:
    """Rewrites links after some `renames`, which give new paths by old ones."""

    def __init__(self, clone: Clone, renames: Mapping[str, str]) -> None:
        self._clone, self._renames = clone, renames
        self._names = {caseless(posixpath.basename(path)) for path in renames}

    def relinked(
        self, path: str, data: bytes, seen: Collection[str], older: bytes = b"", seen_then: Collection[str] = ()
    ) -> bytes:
        """Return a file whose links lead to what their writer meant, among the paths that the writer had `seen`.

        The links that an `older` version has too were written among the paths `seen_then`.
        """
        text, older_text = data.decode(errors="surrogateescape"), older.decode(errors="surrogateescape")
        for mention in reversed(mentions_in(text)):
            link = text[mention.start : mention.end]
            found = next(filter(None, (re.match(pattern, link) for pattern in _PATHS)), None)
            if found is None:
                continue
            among = seen
            if link in older_text:
                among = seen_then
            typed = self._retyped(path, found["path"], among, is_url=not link.startswith("[["))
            if typed != found["path"] and not self._is_example(path, data, text.count("\n", 0, mention.start) + 1):
                text = text[: mention.start + found.start("path")] + typed + text[mention.start + found.end("path") :]
        return text.encode(errors="surrogateescape")

    def _retyped(self, source: str, typed: str, among: Collection[str], *, is_url: bool) -> str:
        """Change the parts of a typed path that a rename has changed."""
        target = typed
        if is_url:
            target = unquote(typed)
        for ending in ("", ".md"):
            if caseless(posixpath.basename(target + ending)) not in self._names:
                continue
            meant = self._meant(source, target + ending, among)
            if meant is None:
                continue
            if meant not in self._renames:
                return typed
            old_parts = meant.removesuffix(ending).split("/")
            new_parts = self._renames[meant].removesuffix(ending).split("/")
            parts = typed.split("/")
            for at in range(-min(len(parts), len(old_parts)), 0):
                if old_parts[at] != new_parts[at] and parts[at] not in ("", ".", ".."):
                    parts[at] = _as_typed(new_parts[at], is_url=is_url and not source.endswith(".canvas"))
            return "/".join(parts)
        return typed

    def _meant(self, source: str, target: str, among: Collection[str]) -> str | None:
        """Follow a link as any reader does, but of twins take the one that is spelled as it was typed."""
        own = self._clone.vault.own or ""
        chosen = choose_path([own + path for path in among], own + source, target)
        if chosen is None:
            return None
        twins = [path for path in among if caseless(own + path) == caseless(chosen)]
        typed_parts = target.split("/")[::-1]

        def likeness(path: str) -> tuple[list[bool], bool]:
            same = [part == typed for part, typed in zip(path.split("/")[::-1], typed_parts, strict=False)]
            return same, posixpath.dirname(path) == posixpath.dirname(source)

        return max(sorted(twins), key=likeness)

    def _is_example(self, path: str, data: bytes, line: int) -> bool:
        """Tell whether a line of a note has links only in code."""
        if not is_note(path):
            return False
        parsed = parse_note(self._clone.vault, path, data)
        return line > parsed.header.lines and all(link.line != line for link in parsed.links)


def relink_unshared(
    context: Context,
    clone: Clone,
    renames: Mapping[str, str],
    shared: str | None,
    seen: Collection[str],
    *,
    leaving: Collection[str] = (),
) -> None:
    """Rewrite the folder's links that the commit `shared` lacks, and all of a hidden note's. Needs the write lock.

    The files at the paths `leaving` stay as they are.
    """
    relinker = Relinker(clone, renames)
    for path, (before, data) in clone.live_changes(shared, clone.git.commit_at("HEAD"))[0].items():
        if data is None or not has_links(path) or path in leaving:
            continue
        if before is None or is_hidden(clone.vault, path, data):
            before = b""
        _save(context, clone, path, data, relinker.relinked(path, data, seen, before))


def relink_files(context: Context, clone: Clone, renames: Mapping[str, str], paths: Iterable[str]) -> None:
    """Rewrite every link in some of the folder's files, which were written with those files in sight."""
    relinker, seen = Relinker(clone, renames), {*paths, *renames}
    for path in filter(has_links, seen | set(renames.values())):
        with suppress(OSError):
            if data := clone.live(path):
                _save(context, clone, path, data, relinker.relinked(path, data, seen))


def _save(context: Context, clone: Clone, path: str, old: bytes, new: bytes) -> None:
    if new == old:
        return
    try:
        context.writer.receive(clone.vault, f"{clone.vault.own}{path}", old, new)
    except (CannotWrite, NoteChanged):
        context.reporter.warn("A note that links to a renamed file could not be written, and still has the old name.")


def _as_typed(name: str, *, is_url: bool) -> str:
    if is_url:
        return quote(name)
    return name
