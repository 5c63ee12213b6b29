"""Judging the `files` that were typed by hand, and so have no anchor.

One is made for each from the code as it was then: the file itself while nothing has touched it, or else git's version.
Reading never writes to a note, and the code may be gone later, so these anchors are kept on this machine.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.config import Settings
from vaultkeeper.memory.anchors import MOST_FILE_BYTES, lines_in, read_lines
from vaultkeeper.memory.code_tree import CodeTree, Standing
from vaultkeeper.memory.ties import Anchor, CodeRef, Tie, anchor_in, value_naming
from vaultkeeper.system import git
from vaultkeeper.system.cache_files import load_cached, save_cached
from vaultkeeper.system.file_status import status_of
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import content_hash
from vaultkeeper.vault.tie_times import tie_time, written_by


class _Past(NamedTuple):
    """When a tie was typed, and its code at that time if that can be told.

    An anchor that `is_from_git` lacks any changes that were not committed then. `only_at` is the commit for which all
    this holds, if git may yet bring a better version.
    """

    moment: float
    anchor: Anchor | None
    is_from_git: bool = False
    only_at: str | None = None


def typed_standing(settings: Settings, tree: CodeTree, code_ref: CodeRef, note: Note, values: list[str]) -> Standing:
    """Return how some code stands that one of the `values` of a note's `files` names. The reason says what is known."""
    file = tree.root / code_ref.path
    past = None
    if not os.path.isdir(file):
        past = _past_of(settings, tree, code_ref, note, value_naming(tree.root, values, code_ref))
    if past and past.anchor:
        now, reason = tree.standing(Tie(code_ref, past.anchor))
        if now and reason and past.is_from_git:
            reason += " since the last commit before this memory"
        return Standing(now, reason)
    with suppress(OSError):
        if past and file.stat().st_mtime > past.moment:
            return Standing(code_ref, f"{code_ref.path} cannot be checked: no version from this memory's time is here")
    return tree.standing(Tie(code_ref, None))


def _past_of(settings: Settings, tree: CodeTree, code_ref: CodeRef, note: Note, value: str) -> _Past | None:
    try:
        saved = note.file.stat().st_mtime
    except OSError:
        return None  # the note has just gone
    seen = tie_time(settings, note.id, value)
    typed = seen or written_by(note.created, saved)
    name = content_hash(os.fsencode(f"{tree.root}\0{note.id}\0{code_ref}"))[:24]
    kept_in = settings.state / "typed-anchors" / name
    kept = load_cached(kept_in)
    if kept and kept[0] == typed:
        _, moment, anchor, is_from_git, only_at = kept
        if only_at is None or only_at == git.head_on_file(tree.root):
            return _Past(moment, anchor and Anchor(*anchor), is_from_git, only_at)
    try:
        past = _find_past(tree.root, code_ref, note, value, typed, is_seen=bool(seen))
    except git.GitFailed:
        return _Past(typed, None)
    save_cached(kept_in, (typed, past.moment, past.anchor and tuple(past.anchor), past.is_from_git, past.only_at))
    return past


def _find_past(root: Path, code_ref: CodeRef, note: Note, value: str, typed: float, *, is_seen: bool) -> _Past:
    from vaultkeeper.system.git_past import when_committed

    committed = when_committed(note.file, value)
    if not committed:
        return _past_at(root, code_ref, typed, is_own=True)
    moment = min(typed, committed.when + 1)  # a note that came by git was typed before it arrived
    if committed.is_an_edit and not is_seen:  # the note's date is not that of a later line
        moment = committed.when + 1
    if committed.is_cut_off and typed > committed.when:  # nothing says how long before
        past = _Past(0, None)
    else:
        past = _past_at(root, code_ref, moment, is_own=committed.is_own)
    if committed.is_own and past.anchor:
        return past
    return past._replace(only_at=git.head_on_file(root))


def _past_at(root: Path, code_ref: CodeRef, moment: float, *, is_own: bool) -> _Past:
    from vaultkeeper.system.git_past import version_at

    file = Path(os.path.realpath(root / code_ref.path))
    lines = read_lines(str(file))
    saved, touched = _times_of(file)
    if touched > moment:
        version = version_at(file, moment, as_checked_out=is_own)
        if version and len(version.data) <= MOST_FILE_BYTES:
            return _Past(moment, anchor_in(lines_in(version.data), code_ref, version.commit), is_from_git=True)
    if lines is None or saved > moment:
        return _Past(moment, None)
    return _Past(moment, anchor_in(lines, code_ref, git.head(root)))


def _times_of(file: Path) -> tuple[float, float]:
    """Return when a file was saved, and when it was saved or put in its place. For a missing one, both are ahead."""
    try:
        status = status_of(file)
    except OSError:
        return float("inf"), float("inf")
    return status.st_mtime, max(status.st_mtime, status.st_ctime)
