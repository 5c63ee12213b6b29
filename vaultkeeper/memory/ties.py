"""Memories that are tied to code, and whether that code is still as it was.

A tie's anchor holds checksums of the lines and none of their text, so it can be shared and checked on any machine.
"""

import hashlib
import os
import posixpath
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import InvalidInput, NotFound
from vaultkeeper.memory.reach import Reach
from vaultkeeper.memory.records import Record
from vaultkeeper.system import git
from vaultkeeper.vault.properties import link_name
from vaultkeeper.vault.text import caseless

_FILE_BYTES = 5_000_000
_MOST_TIES = 50
_MOST_SEARCHED = 300
_RANGE = re.compile(r"(.+?)(?:(?::|#L)(\d{1,7})(?:[-–]L?(\d{1,7}))?)?")
_ANCHOR = re.compile(r"(.+) (\d{1,7})\.([0-9a-f]{8})\.([0-9a-f]{12})x(\d{1,7})(?:@([0-9a-f]{7,64}))?")


class Tie(NamedTuple):
    """A path from the project's root, and lines counted from 1, or None for the whole file."""

    path: str
    lines: tuple[int, int] | None = None

    @classmethod
    def read(cls, text: str) -> "Tie":
        """Read `PATH[:FROM[-TO]]`."""
        match = _RANGE.fullmatch(text := text.strip().replace("\\", "/"))
        if not match or not match[2]:
            return cls(posixpath.normpath(text))
        return cls(posixpath.normpath(match[1]), (int(match[2]), int(match[3] or match[2])))

    def __str__(self) -> str:
        return f"{self.path}:{self.lines[0]}-{self.lines[1]}" if self.lines else self.path


class _Anchor(NamedTuple):
    """`size` lines that are not blank, the first's checksum, the hash of all, and how often the file had them."""

    size: int
    first: int
    hash: str
    copies: int
    commit: str | None

    def places_in(self, lines: list[bytes]) -> list[int]:
        starts = (at for at, line in enumerate(lines) if zlib.crc32(line.lstrip()) == self.first)
        return [at for at in starts if _hash(lines[at : at + self.size]) == self.hash]


class Standing(NamedTuple):
    """Where a tie's code is now, if anywhere, and why the memory is stale, if it is."""

    tie: Tie | None
    reason: str | None = None


def project_path(place: Place, start: Path, typed: str) -> str:
    """Return a typed path from the project's root. Raises InvalidInput if it leads outside."""
    expanded = os.path.expanduser(typed.replace("\0", ""))
    near = start / expanded
    file = Path(
        os.path.realpath(
            near if near.exists() or not (place.checkout / expanded).exists() else place.checkout / expanded
        )
    )
    if not file.is_relative_to(place.checkout):
        raise InvalidInput(f"{typed} is outside the project, {place.checkout}.")
    return file.relative_to(place.checkout).as_posix()


def typed_ties(place: Place, start: Path, typed: Sequence[str]) -> list[Tie]:
    """Read `--file` arguments. Raises InvalidInput."""
    if len(typed) > _MOST_TIES:
        raise InvalidInput(f"A memory can be tied to at most {_MOST_TIES} files.")
    return [tie._replace(path=project_path(place, start, tie.path)) for tie in map(Tie.read, typed)]


def tie_properties(root: Path, ties: Sequence[Tie]) -> dict[str, list[str]]:
    """Return `files` and `anchors` for the code as it is now. Raises NotFound and InvalidInput."""
    commit, anchors = git.head(root) if ties else None, []
    for tie in dict.fromkeys(ties):
        if (every := _read(root, tie.path)) is None:
            raise NotFound(f"{tie.path} is not a file of at most {_FILE_BYTES // 1_000_000} MB in {root}.")
        first, last = tie.lines or (1, len(every))
        chosen = _solid(every[first - 1 : last])
        if tie.lines and not (chosen and 1 <= first <= last <= len(every)):
            raise InvalidInput(f"{tie} names no code: the file has {len(every):,} lines.")
        anchor = _Anchor(len(chosen), zlib.crc32(b"".join(chosen[:1]).lstrip()), _hash(chosen), 1, commit)
        copies = len(anchor.places_in(_solid(every))) if tie.lines else 1
        anchors.append(
            f"{tie} {anchor.size}.{anchor.first:08x}.{anchor.hash}x{copies}{f'@{commit[:12]}' if commit else ''}"
        )
    return {"files": list(map(str, dict.fromkeys(ties))), "anchors": anchors}


def renewed_ties(reach: Reach, record: Record) -> dict[str, list[str]]:
    """Return `files` and `anchors` that tie a memory to its code wherever and however that is now."""
    code = Code(reach.settings, reach.place())
    if not record.facts.get("files") or not (root := code.root_of(record.note.project)):
        return {}
    ties = []
    for tie, reason in code.standings(record.note.project, record.facts):
        if not tie or _read(root, tie.path) is None:
            reach.reporter.warn(f"The memory is no longer tied to that path: {reason or f'{tie} is not a file'}.")
            continue
        ties.append(Tie(tie.path) if reason else tie)
        if reason and tie.lines:
            reach.reporter.warn(
                f"The memory is now tied to all of {tie.path}. To narrow that, add --file PATH:FROM-TO."
            )
    return tie_properties(root, ties)


class Code:
    """The projects' files, each read at most once for one answer."""

    def __init__(self, settings: Settings, place: Place) -> None:
        self._settings, self._place = settings, place
        self._read, self._moves = cache(_read), cache(git.changed_since)

    def why_stale(self, project: str | None, facts: Mapping[str, list[str]]) -> str | None:
        """Say how a memory's code has changed. A project that is not on this machine is not judged."""
        return "; ".join(each.reason for each in self.standings(project, facts) if each.reason) or None

    def standings(self, project: str | None, facts: Mapping[str, list[str]]) -> list[Standing]:
        """Return how each of a memory's ties stands. One typed by hand has no anchor, and is stale only once gone."""
        if not facts.get("files") or not (root := self.root_of(project)):
            return []
        anchors = {
            Tie.read(match[1]): _Anchor(int(match[2]), int(match[3], 16), match[4], int(match[5]), match[6])
            for match in map(_ANCHOR.fullmatch, facts.get("anchors", ()))
            if match
        }
        ties = list(_stated(root, facts["files"][:_MOST_TIES]))
        # Where a range has been edited by hand, the lines that were anchored are still all there is to go by.
        spare = {tie.path: tie for tie in anchors if tie not in ties}
        ties = [tie if tie in anchors else spare.get(tie.path, tie) for tie in ties]
        return [self._standing(root, tie, anchors.get(tie)) for tie in ties]

    def root_of(self, project: str | None) -> Path | None:
        """Return where a project's code is on this machine."""
        if not project or caseless(project) == caseless(self._place.project or ""):
            return self._place.checkout if self._place.project else None
        return self._roots.get(caseless(project))

    @cached_property
    def _roots(self) -> dict[str, Path]:
        bindings = load_registry(self._settings).projects_of(self._place.environment) if self._place.environment else []
        return {caseless(binding.project): binding.root for binding in bindings if binding.root.is_dir()}

    def _standing(self, root: Path, tie: Tie, anchor: _Anchor | None) -> Standing:
        there = (root / tie.path).exists()
        if there and not anchor:
            return Standing(tie)
        if anchor and (found := self._find(root, tie.path, tie, anchor, anchor.copies)):
            return Standing(found)
        moves = self._moves(root, anchor.commit if anchor else None)
        renamed = None if there else next((path for path, was in moves.items() if was == tie.path), None)
        if anchor and anchor.size and (not there or (tie.lines and anchor.size > 1)):
            for path in dict.fromkeys([*filter(None, [renamed]), *list(moves)[:_MOST_SEARCHED]]):
                found = self._find(root, path, tie, anchor, anchor.copies if path == renamed else 1)
                if found and path != tie.path and (path == renamed or not self._had_it(root, path, anchor)):
                    return Standing(found)
        if not there and not renamed:
            return Standing(None, f"{tie.path} is gone")
        now = tie._replace(path=renamed or tie.path)
        return Standing(
            now, f"{tie} has changed{f' (the file is now {renamed})' if renamed else ''}" if anchor else None
        )

    def _find(self, root: Path, path: str, tie: Tie, anchor: _Anchor, copies: int) -> Tie | None:
        if (every := self._read(root, path)) is None:
            return None
        if not tie.lines:
            return Tie(path) if _hash(_solid(every)) == anchor.hash else None
        numbers = [number for number, line in enumerate(every, 1) if line]
        places = anchor.places_in(_solid(every))
        if len(places) < max(copies, 1):
            return None
        first = tie.lines[0]
        at = min(places, key=lambda at: abs(numbers[at] - first))
        return Tie(path, (numbers[at], numbers[at + anchor.size - 1]))

    def _had_it(self, root: Path, path: str, anchor: _Anchor) -> bool:
        """Lines that another file had all along have not moved there."""
        before = git.content_at(root, anchor.commit, path) if anchor.commit else ""
        return bool(anchor.places_in(_solid(_lines(before.encode()))))


def _stated(root: Path, values: list[str]) -> Iterator[Tie]:
    for value in values:
        whole = Tie.read(link_name(value) if value[:2] == "[[" else value)
        for tie in map(Tie.read, value.split(", ")) if ", " in value and not (root / whole.path).exists() else [whole]:
            # A note can come from anyone, and must not make us look outside the project.
            if "\0" not in tie.path and Path(os.path.realpath(root / tie.path)).is_relative_to(root):
                yield tie


def _read(root: Path, path: str) -> list[bytes] | None:
    with suppress(OSError):
        if (file := root / path).is_file() and file.stat().st_size <= _FILE_BYTES:
            return _lines(file.read_bytes())
    return None


def _lines(data: bytes) -> list[bytes]:
    return [line.rstrip().expandtabs(4) for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()]


def _solid(lines: list[bytes]) -> list[bytes]:
    return list(filter(None, lines))


def _hash(lines: list[bytes]) -> str:
    """Of indentation, only which lines are deeper than which counts: its width is a formatter's business."""
    indents = [len(line) - len(line.lstrip()) for line in lines]
    levels = sorted(set(indents))
    shape = (b"%d %b" % (levels.index(indent), line.lstrip()) for indent, line in zip(indents, lines, strict=True))
    return hashlib.sha256(b"\n".join(shape)).hexdigest()[:12]
