"""Merging two sets of changes to a folder."""

from collections.abc import Callable

from vaultkeeper.sync.changes import Change, Changes, Side, is_doubtful
from vaultkeeper.sync.conflict_notes import Clash, conflict_files, is_about, kept_open, lost_version
from vaultkeeper.sync.purges import apply_purges, is_tombstone, new_words_conflict
from vaultkeeper.sync.renamed_purges import conflict_for_copy, renamed_copies, tombstone_for_copy
from vaultkeeper.sync.rival_keys import settle_rival_keys
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.vault.conflicts import FOLDER, About
from vaultkeeper.vault.template import newer_view

__all__ = ["Change", "Changes", "Side", "merge_folders"]


def merge_folders(
    first: Changes,
    second: Changes,
    *,
    first_is_unshared: bool = False,
    is_hidden: Callable[[str], bool] = lambda _: False,
) -> dict[str, bytes | None]:
    """Return the content of every path that either side changed, with conflict notes. The first side wins.

    If the first side may hold what is not to be shared, all that it wrote stays in place, and a conflict note has
    only what the second side wrote. `is_hidden` tells whether its version of a path is hidden.
    """
    return _Merge(first, second, first_is_unshared, is_hidden).run()


class _Merge:
    def __init__(
        self, first: Changes, second: Changes, first_is_unshared: bool, is_hidden: Callable[[str], bool]
    ) -> None:
        self._first, self._second = Side(first), Side(second)
        self._first_is_unshared, self._is_hidden = first_is_unshared, is_hidden
        self._result = {path: change.new for changes in (second, first) for path, change in changes.items()}
        self._conflict_files: dict[str, bytes] = {}
        self._taken: set[str] = set()

    def run(self) -> dict[str, bytes | None]:
        first, second = self._first.changes, self._second.changes
        settled = self._purge_copies(self._first, self._second) | self._purge_copies(self._second, self._first)
        both = sorted((first.keys() & second.keys()) - settled)
        for path in both:
            if first[path].old is not None:
                first_place = self._place(path, self._first, self._second)
                second_place = self._place(path, self._second, self._first)
                self._taken.update(filter(None, (first_place, second_place)))
                self._merge_file(path, first_place, second_place)
        for path in both:
            if first[path].old is None and path not in self._taken:
                self._merge_file(path, path, path)
        if first and second:
            self._keep_conflicts_open(first, second)
            self._keep_conflicts_open(second, first)
        if first and second and not self._first_is_unshared:
            self._conflict_files |= apply_purges(self._first, second, self._result)
            self._conflict_files |= apply_purges(self._second, first, self._result)
            for clash in settle_rival_keys(first, second, self._result):
                self._conflict_files |= conflict_files(clash)
        return self._conflict_files | self._result

    def _purge_copies(self, purger: Side, editor: Side) -> set[str]:
        """Leave only the new words of purged notes that `editor` has renamed. Returns the paths that this settles."""
        settled = set()
        for copy, originals in renamed_copies(purger, editor).items():
            settled |= {copy, *originals}
            self._taken.add(copy)
            self._result |= dict.fromkeys(originals)
            if editor is self._first and self._is_hidden(copy):
                continue
            self._result[copy] = None
            if copy in purger.changes and purger.changes[copy] != editor.changes[copy]:  # another note of that name
                self._result[copy] = purger.changes[copy].new
            data = editor.changes[copy].new or b""
            self._conflict_files |= conflict_for_copy(purger, originals, copy, data)
            if editor is self._first and not self._first_is_unshared:  # others have it already
                self._result |= tombstone_for_copy(purger, originals[0], copy, data)
        return settled

    def _place(self, path: str, side: Side, other: Side) -> str | None:
        """Return where a side has the file now. A rename to another note's name is not followed."""
        place = side.successor(path)
        if place is None or place == path:
            return place
        if is_tombstone(side.changes[place].new or b""):  # it stands for every copy of its note
            return place
        if place not in self._taken and (place not in other.changes or place == other.successor(path)):
            return place
        if side.changes[path].new is None:
            return None
        return path

    def _merge_file(self, path: str, first_place: str | None, second_place: str | None) -> None:
        """Put the merged file in the result, given where each side has it."""
        old = self._first.changes[path].old
        ours, theirs = _content(self._first, first_place), _content(self._second, second_place)
        self._vacate(path, first_place, second_place)
        if first_place is None or ours is None:
            self._keep_despite_deletion(old, second_place, theirs, hidden=False)
        elif second_place is None or theirs is None:
            self._keep_despite_deletion(old, first_place, ours, hidden=self._is_hidden(first_place))
        elif is_note(path) and old is not None and is_tombstone(ours) and not is_tombstone(old):
            self._result[first_place] = ours
            self._conflict_files |= new_words_conflict(first_place, ours, old, theirs)
        elif is_note(path) and old is not None and is_tombstone(theirs) and not is_tombstone(old):
            self._result[second_place] = theirs
            if self._is_hidden(first_place):
                self._result[first_place] = ours
            else:
                self._conflict_files |= new_words_conflict(second_place, theirs, old, ours)
        else:
            self._merge_contents(path, (first_place, second_place), ours, theirs)

    def _vacate(self, path: str, first_place: str | None, second_place: str | None) -> None:
        """Empty the file's places, except for another file that a side has put under its old name."""
        self._result |= dict.fromkeys(filter(None, (path, first_place, second_place)))
        for side, place in ((self._second, second_place), (self._first, first_place)):
            if place != path and side.changes[path].new:
                self._result[path] = side.changes[path].new

    def _keep_despite_deletion(self, old: bytes | None, place: str | None, kept: bytes | None, *, hidden: bool) -> None:
        if place is None or kept is None:
            return
        if place.startswith(FOLDER) and old and lost_version(kept) == lost_version(old):
            return
        self._result[place] = kept
        if not hidden and not is_tombstone(kept):  # a hidden note is now this machine's own, and a purge agrees
            self._conflict_files |= conflict_files(Clash(place, kept, None, [About.DELETION]))

    def _merge_contents(self, path: str, places: tuple[str, str], ours: bytes, theirs: bytes) -> None:
        old = self._first.changes[path].old
        first_place, second_place = places
        kept, lost, about = self._merged(path, old, ours, theirs)
        target = first_place
        if first_place == path:
            target = second_place
        self._result[target] = kept
        other_path = None
        if len({path, first_place, second_place}) == 3:
            about, other_path = [*about, About.NAME], second_place
        elif path.startswith(FOLDER) and is_note(path) and lost_version(ours) == lost_version(theirs):
            return  # two machines wrote down the same conflict
        if not about:
            return
        if self._first_is_unshared:
            lost = theirs
        shared_path = None
        if self._is_hidden(first_place):
            shared_path = second_place
        self._conflict_files |= conflict_files(Clash(target, kept, lost, about, other_path, shared_path))

    def _merged(self, path: str, old: bytes | None, ours: bytes, theirs: bytes) -> tuple[bytes, bytes, list[str]]:
        if old and is_doubtful(old):
            old = None
        if theirs in (old, ours):
            return ours, ours, []
        if ours == old:
            return theirs, theirs, []
        if view := newer_view(path, ours, theirs):  # to renew a view is not to edit it
            return view, view, []
        if not is_note(path):
            return ours, theirs, [About.FILE.value]
        from vaultkeeper.sync.merge_versions import merge_versions

        return merge_versions(old, ours, theirs, first_is_unshared=self._first_is_unshared)

    def _keep_conflicts_open(self, one: Changes, other: Changes) -> None:
        """An edit that `other` made without knowing of a conflict that `one` recorded is not to settle it."""
        conflicts = [path for path in one if path.startswith(FOLDER) and is_note(path) and one[path].old is None]
        notes = [path for path in other if is_note(path) and not path.startswith(FOLDER)]
        for path in conflicts:
            for edited in notes:
                conflict, note = self._result[path], self._result[edited]
                if conflict and note and is_about(conflict, edited, note) and not self._is_hidden(edited):
                    self._result[path] = kept_open(path, conflict, note)


def _content(side: Side, place: str | None) -> bytes | None:
    if place is None:
        return None
    return side.changes[place].new
