"""Finding the code of a tie in a project as it is now."""

import os
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vaultkeeper.memory.anchors import SolidLines, lines_in, passage_hash, read_lines
from vaultkeeper.memory.ties import Anchor, CodeRef, Tie
from vaultkeeper.system import git
from vaultkeeper.vault.text import content_hash

if TYPE_CHECKING:
    from vaultkeeper.memory.code_history import CodeHistory
    from vaultkeeper.memory.code_lines import LineFinder


class Standing(NamedTuple):
    """Where a tie's code is now, if anywhere, and why the memory is stale, if it is."""

    code_ref: CodeRef | None
    reason: str | None = None


class CodeTree:
    """The files under a project's root, each read at most once. Git is asked only about code that is not in place."""

    def __init__(self, root: Path, cache_folder: Path) -> None:
        self.root = root
        self._kept = cache_folder / "code" / content_hash(bytes(root))[:16]
        self.holds = cache(self._holds)
        self.exists = cache(self._exists)
        self.lines_of = cache(self._lines_of)
        self._changed_since = cache(lambda commit: git.changed_since(root, commit))

    def standing(self, tie: Tie) -> Standing:
        """Look for the code in its file, under that file's new name, and in the files that have changed."""
        code_ref, anchor = tie
        if not anchor:
            return self._standing_of_path(code_ref)
        if found := self._find(code_ref.path, code_ref, anchor, anchor.copies):
            return Standing(found)
        exists = self.exists(code_ref.path)
        renamed = None
        if not exists:
            renamed = self._new_name(code_ref.path, anchor.commit)
        if anchor.can_move(code_ref, exists) and (found := self._find_elsewhere(code_ref, anchor, renamed)):
            return Standing(found)
        if renamed:
            return Standing(code_ref._replace(path=renamed), f"{code_ref} has changed (the file is now {renamed})")
        if exists:
            return Standing(code_ref, f"{code_ref} has changed")
        return Standing(None, f"{code_ref.path} is gone")

    def expect(self, tie: Tie) -> None:
        """Set git to work now if `standing` is going to ask it where the code has gone."""
        code_ref, anchor = tie
        is_sought = not self.exists(code_ref.path)
        if not is_sought and anchor and anchor.can_move(code_ref, True):
            is_sought = not self._find(code_ref.path, code_ref, anchor, anchor.copies)
        if is_sought:
            git.start_status(self.root)

    def name_now(self, path: str) -> str:
        """Return a file's path, or the one that recent history gives it if it has left."""
        if self.exists(path):
            return path
        return self.history.fate_of(path) or path

    @cached_property
    def history(self) -> "CodeHistory":
        """What git says has changed."""
        from vaultkeeper.memory.code_history import CodeHistory

        return CodeHistory(self.root, self._kept)

    @cached_property
    def _changed_lines(self) -> "LineFinder":
        from vaultkeeper.memory.code_lines import line_finder

        return line_finder(self.root, self.history.changed_files(), self._kept, self.history.version())

    def _holds(self, path: str) -> bool:
        """Tell whether a path stays inside the project, as one from a note must before it is read."""
        return Path(os.path.realpath(self.root / path)).is_relative_to(self.root)

    def _exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.root, path))

    def _lines_of(self, path: str) -> SolidLines | None:
        every = read_lines(os.path.join(self.root, path))
        if every is None:
            return None
        return SolidLines(every)

    def _standing_of_path(self, code_ref: CodeRef) -> Standing:
        """With no anchor, all that can be told is whether the file is there, by this name or a new one."""
        if self.exists(code_ref.path):
            return Standing(code_ref)
        if renamed := self._new_name(code_ref.path, None):
            return Standing(code_ref._replace(path=renamed))
        return Standing(None, f"{code_ref.path} is gone")

    def _new_name(self, path: str, since: str | None) -> str | None:
        fate = self.history.fate_of(path)
        if fate is None and since:  # it left long ago, or on a branch that was squashed
            fate = next((new for new, old in self._changed_since(since).items() if old == path), None)
        if fate and self.exists(fate):
            return fate
        return None

    def _find_elsewhere(self, code_ref: CodeRef, anchor: Anchor, renamed: str | None) -> CodeRef | None:
        if renamed and (found := self._find(renamed, code_ref, anchor, anchor.copies)):
            return found
        for path in self._changed_lines.files_with(anchor.first):
            if path in (code_ref.path, renamed):
                continue
            found = self._find(path, code_ref, anchor, 1)
            if found and self._is_new_in(path, anchor):
                return found
        return None

    def _find(self, path: str, code_ref: CodeRef, anchor: Anchor, copies: int) -> CodeRef | None:
        solid = self.lines_of(path)
        if solid is None:
            return None
        if not code_ref.lines:
            is_same = len(solid.lines) == anchor.size and passage_hash(solid.lines) == anchor.hash
            return CodeRef(path) if is_same else None
        places = anchor.places_in(solid)
        if len(places) < max(copies, 1):
            return None
        first = code_ref.lines[0]
        at = min(places, key=lambda at: abs(solid.numbers[at] - first))
        return CodeRef(path, (solid.numbers[at], solid.numbers[at + anchor.size - 1]))

    def _is_new_in(self, path: str, anchor: Anchor) -> bool:
        """Lines that another file had all along have not moved there."""
        if path not in self._changed_since(anchor.commit):
            return False
        if not anchor.commit:
            return True
        before = git.content_at(self.root, anchor.commit, path)
        return not anchor.places_in(SolidLines(lines_in(before.encode())))
