"""Checking what version 0.2.0 has merged. It can retire a text that nobody judged, and give two notes one key."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from vaultkeeper.sync.changes import Change, Changes
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.commit_log import Commit, commits_in, has_older_commit
from vaultkeeper.sync.conflict_notes import Clash, conflict_files, lost_version
from vaultkeeper.sync.merge_versions import is_retired_version, without_retirement
from vaultkeeper.sync.purges import is_tombstone
from vaultkeeper.sync.rival_keys import newly_keyed, settle_rival_keys
from vaultkeeper.sync.shareable import is_note
from vaultkeeper.system.local_time import timestamp_of
from vaultkeeper.vault.conflicts import FOLDER, About
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.text import decode

_MOST_VERSIONS = 20


class _Edit(NamedTuple):
    commit: Commit
    old: bytes
    new: bytes

    @property
    def rewrites(self) -> bool:
        return lost_version(self.old).split() != lost_version(self.new).split()

    @property
    def retires(self) -> bool:
        return is_retired_version(self.new) and not is_retired_version(self.old)


@dataclass
class Repairs:
    """The files to put on the remote's tip, and the notes whose retirement may have been meant for an earlier text."""

    files: dict[str, bytes | None] = field(default_factory=dict)
    doubtful: list[str] = field(default_factory=list)


def check_older_merges(clone: Clone, base: str, tip: str, untouched: Changes) -> Repairs:
    """Check the incoming changes that are `untouched` by this machine's own."""
    notes = {path: change for path, change in untouched.items() if is_note(path) and not path.startswith(FOLDER)}
    retired = [path for path, change in notes.items() if _arrives_retired(change)]
    keyed = newly_keyed(notes, {path: change.new for path, change in notes.items()})
    repairs = Repairs()
    if not (retired or keyed) or not has_older_commit(clone, base, tip):
        return repairs
    for path in retired:
        _check_retirement(clone, base, tip, path, repairs)
    for (_, key), (path, _) in keyed.items():
        if has_older_commit(clone, base, tip, path):
            _check_key(clone, base, tip, key, {path: notes[path]}, repairs)
    return repairs


def _arrives_retired(change: Change) -> bool:
    """Tell whether a note that was here before is retired now, and not purged."""
    if not change.old or not change.new:
        return False
    return is_retired_version(change.new) and not is_tombstone(change.new)


def _check_retirement(clone: Clone, base: str, tip: str, path: str, repairs: Repairs) -> None:
    """Take back a retirement that crossed a rewrite, as a merge on this machine would have."""
    edits = _last_edits(clone, tip, path)
    if len(edits) < 2:
        return
    later, earlier = edits
    if not _may_have_crossed(clone, earlier, later):
        return
    if later.commit not in commits_in(clone, f"{base}..{tip}", path):
        return  # it was checked when it arrived
    if later.retires and not _retired_by(later.new, earlier.commit.time):
        repairs.doubtful.append(path)
        return
    now = clone.contents(tip, [path])[path]
    kept = without_retirement(now, earlier.old)
    if kept is not None:
        judged = now.removesuffix(lost_version(now)) + lost_version(earlier.old)
        repairs.files |= {path: kept, **conflict_files(Clash(path, kept, judged, [About.TEXT, "status"]))}


def _may_have_crossed(clone: Clone, earlier: _Edit, later: _Edit) -> bool:
    """Tell whether one edit rewrote a note and the other retired it, the later on 0.2.0 and unaware of the earlier."""
    if not (later.retires and earlier.rewrites) and not (later.rewrites and earlier.retires):
        return False
    if not later.commit.is_older or earlier.commit.is_older:
        return False
    if later.rewrites and later.retires:
        return False  # the verdict is on the teammate's own text
    between = commits_in(clone, f"{earlier.commit.id}..{later.commit.id}^")
    had_synced = any(commit.is_older and commit.author == later.commit.author for commit in between)
    return not had_synced


def _last_edits(clone: Clone, tip: str, path: str) -> list[_Edit]:
    """Return the last two edits that rewrote or retired a note, newest first."""
    edits: list[_Edit] = []
    for commit in commits_in(clone, tip, path)[:_MOST_VERSIONS]:
        old = clone.contents(clone.git.commit_at(f"{commit.id}^"), [path]).get(path)
        new = clone.contents(commit.id, [path]).get(path)
        if old is None or new is None or len(edits) == 2:
            break
        edit = _Edit(commit, old, new)
        if edit.rewrites or edit.retires:
            edits.append(edit)
    return edits


def _retired_by(data: bytes, time: int) -> bool:
    stated = read_header(decode(data)).properties.first("retired") or ""
    try:
        return int(timestamp_of(datetime.fromisoformat(stated))) <= time
    except ValueError:
        return False


def _check_key(clone: Clone, base: str, tip: str, key: str, rival: Changes, repairs: Repairs) -> None:
    """Supersede a newly keyed note if one that the remote had before still holds its key."""
    word = max(re.findall(r"[^\W_]+", key), key=len, default="")
    named = clone.git.text("grep", "-l", "-z", "-i", "-F", "-e", word, tip).split("\0")
    paths = {name.partition(":")[2] for name in named} & clone.tree(base).keys() - rival.keys()
    holders = {path: Change(None, data) for path, data in clone.contents(tip, filter(is_note, paths)).items()}
    before = {path: change.new for path, change in {**holders, **rival}.items()}
    result = {path: repairs.files.get(path, data) for path, data in before.items()}
    for clash in settle_rival_keys(holders, rival, result):
        repairs.files |= conflict_files(clash)
    repairs.files |= {path: data for path, data in result.items() if data != before[path]}
