"""A base for a folder that shares no commit with its remote, as when it was copied or restored without `.git`.

With none, all of its files would count as new, and bring back whatever the remote has dropped since. So each file is
traced to the version in the remote's history that it descends from. The base has no file that the folder simply
lacks, so nothing is sent as deleted.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from vaultkeeper.store.context import Context
from vaultkeeper.sync.attachments import used_only_in_hiding
from vaultkeeper.sync.audiences import Verdict, judge
from vaultkeeper.sync.changes import Change, as_doubtful, has_no_id
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.conflict_notes import lost_version, note_at, stated_id
from vaultkeeper.sync.masked_links import masks_between
from vaultkeeper.sync.past_versions import PastVersions, Version
from vaultkeeper.sync.purges import is_tombstone
from vaultkeeper.sync.renamed_purges import rewords
from vaultkeeper.sync.shareable import FILE_BYTES, is_note
from vaultkeeper.system.repository import blob_id
from vaultkeeper.vault.references import mentions_in
from vaultkeeper.vault.template import is_template

_NEVER = -1


class RebuiltBase(NamedTuple):
    """`commit` is on no branch, and None if all files are new.

    `to_keep` are the copies of purged notes whose new words, if they have any, cannot be told from the purged ones.
    `to_hide` are the notes that may be such copies, though nothing is left to know them by.
    """

    commit: str | None
    to_keep: dict[str, bytes]
    to_hide: list[str]


def rebuilt_base(context: Context, clone: Clone, head: str | None, tip: str) -> RebuiltBase:
    """Find the versions that the folder's files descend from."""
    changes = clone.live_changes(None, head)[0]
    files = {path: new for path, (_, new) in changes.items() if new is not None}
    if not files:
        return RebuiltBase(None, {}, [])
    tracing = _Tracing(clone, tip, files, judge(context, clone, (), changes))
    return RebuiltBase(clone.commit(None, tracing.base(), scratch=True), tracing.to_keep(), tracing.to_hide())


class _Tracing:
    def __init__(self, clone: Clone, tip: str, files: Mapping[str, bytes], verdict: Verdict) -> None:
        self._clone, self._files, self._verdict = clone, files, verdict
        self._past = PastVersions(clone, tip)
        self._at_tip = clone.tree(tip)
        self._matches = {path: self._matching(path) for path in files}
        self._moment = self._last_synced()
        self._had = self._commits_had()
        self._purged = {path: found for path in files if (found := self._before_purge(path)) is not None}

    def base(self) -> dict[str, bytes]:
        """Return the content of the base, by path."""
        own = self._withdrawn_from_here()
        traced = {path: self._origin(path) for path in self._files if path not in self._purged and path not in own}
        origins = {path: version for path, version in traced.items() if version}
        doubtful = {path: version for path, version in origins.items() if not self._is_sure(path, version)}
        sure = [version for path, version in origins.items() if path not in doubtful]
        base = self._contents({version.path: version for version in sure})
        base |= {path: as_doubtful(data) for path, data in self._contents(doubtful).items()}
        return base | self._purged

    def to_keep(self) -> dict[str, bytes]:
        """Return the purged notes that go whole, though the remote's history lacks that very text."""
        whole = {path: data for path, data in self._purged.items() if data == self._files[path] and data.strip()}
        return {path: data for path, data in whole.items() if not self._is_in_history(path)}

    def to_hide(self) -> list[str]:
        """Return the new notes with no id, if the history has lost the text of a purged note: any may be that one."""
        histories = (self._past.by_id[note_id] for note_id in self._past.tombstones)
        if not any(all(is_tombstone(self._past.text(each)) for each in versions) for versions in histories):
            return []
        unknown = self._files.keys() - self._purged.keys() - self._at_tip.keys() - set(self._verdict.hidden)
        return [path for path in sorted(unknown) if has_no_id(path, self._files[path]) and not self._origin(path)]

    def _is_in_history(self, path: str) -> bool:
        return bool(self._matches[path] or self._past.by_blob[blob_id(self._files[path])])

    def _contents(self, versions: Mapping[str, Version]) -> dict[str, bytes]:
        contents = self._clone.git.read((version.blob for version in versions.values()), FILE_BYTES)
        return {path: contents[version.blob] for path, version in versions.items() if version.blob in contents}

    def _is_sure(self, path: str, origin: Version) -> bool:
        """A file may be a draft of a version that the folder never had, unless it has the same text or purges it."""
        data = self._files[path]
        is_same = bool(self._matches[path]) or origin.blob == blob_id(data)
        return origin.start in self._had or is_same or is_tombstone(data)

    def _matching(self, path: str) -> list[Version]:
        """Return the versions that a file is the same as, but for masks.

        A mask for a note that is not hidden here may be a teammate's later change, so it counts only as a last resort.
        """
        data = self._files[path]
        blob = blob_id(data)
        same, alike = [], []
        for version in self._past.by_path[path]:
            if version.blob == blob:
                same.append(version)
            elif is_note(path) and (masks := masks_between(self._past.text(version), data)):
                if all(self._is_to_hidden(link.typed) for link in masks.links.values()):
                    same.append(version)
                else:
                    alike.append(version)
        return same or alike

    def _is_to_hidden(self, link: str) -> bool:
        return any(key in self._verdict.keys for mention in mentions_in(link) for key in mention.keys)

    def _last_synced(self) -> int:
        """Return the first of the commits that have the most of the folder's files. Any folder has the templates."""
        steps: Counter[int] = Counter()
        for path, versions in self._matches.items():
            if not is_template(path, self._files[path]):
                steps.update(version.start for version in versions)
                steps.subtract(version.end for version in versions)
        moments = sorted(steps)
        totals = dict(zip(moments, accumulate(steps[moment] for moment in moments), strict=True))
        return max(moments, key=totals.__getitem__, default=_NEVER)

    def _commits_had(self) -> set[int]:
        """Return the commits that the folder is shown to have had.

        The last to bring one of its notes shows nothing: a backup may hold that note from before it was sent, beside
        drafts of the others. Nor does a hidden note or an attachment, which may have been sent at any later time.
        """
        starts = set()
        for path, versions in self._matches.items():
            is_sent_at_once = is_note(path) and path not in self._verdict.hidden
            if versions and is_sent_at_once and not is_template(path, self._files[path]):
                starts.add(versions[0].start)
        earlier = sorted(start for start in starts if start <= self._moment)[:-1]
        if not earlier:
            return set()
        return self._past.leading_to(earlier[-1])

    def _withdrawn_from_here(self) -> set[str]:
        """Return the hidden files, and their attachments, that the remote lacks. They are this machine's own."""
        hidden = {path: self._files[path] for path in self._verdict.hidden}
        unshared = {path: Change(None, data) for path, data in self._files.items() if path not in self._at_tip}
        not_notes = {path: change for path, change in unshared.items() if not is_note(path)}
        return (unshared.keys() & hidden.keys()) | used_only_in_hiding(self._clone, not_notes, hidden)

    def _before_purge(self, path: str) -> bytes | None:
        """Return the base of a note that the remote has purged, under whatever name it is here.

        It is its own base, and so goes whole: the history may have been cleaned, and cannot tell which words are new.
        """
        data = self._files[path]
        if not is_note(path) or not self._past.tombstones or is_tombstone(data):
            return None
        note_id = self._purged_id(path)
        if note_id is None:
            return None
        if path not in self._verdict.hidden:
            return data
        texts = [version for version in self._past.by_id[note_id] if not is_tombstone(self._past.text(version))]
        if texts and self._past.tombstones[note_id].path in self._at_tip:
            return self._past.text(self._nearest(data, texts))
        return None

    def _purged_id(self, path: str) -> str | None:
        """A note typed by hand has its id from its name. Once that has changed, only likeness can tell."""
        data = self._files[path]
        names = [path, *(version.path for version in self._past.by_blob[blob_id(data)] if data.strip())]
        for name in names:
            if (note_id := note_at(name, data).id) in self._past.tombstones:
                return note_id
        if self._matches[path] or not has_no_id(path, data):
            return None
        for note_id in self._past.tombstones:
            for version in self._past.by_id[note_id]:
                text = self._past.text(version)
                may_have_left = version.end > self._moment and version.path not in self._files
                if may_have_left and has_no_id(version.path, text) and rewords(text, path, data):
                    return note_id
        return None

    def _origin(self, path: str) -> Version | None:
        """Return a file's likeliest ancestor. With none, it is new, or a conflict if the remote has one."""
        if matches := self._matches[path]:
            return self._unless_in_doubt(matches[-1])
        data = self._files[path]
        versions = self._versions_of(path)
        saved = (self._clone.vault.folder / path).stat().st_mtime
        earlier = [version for version in versions if version.time <= saved and self._may_descend(path, version)]
        if earlier:
            return self._nearest(data, earlier)
        deleted = [version for version in versions if self._was_deleted_since(version)]
        if deleted:
            return self._nearest(data, deleted)
        return None

    def _unless_in_doubt(self, match: Version) -> Version | None:
        """A file that is older than the rest of its folder is either stale, or an edit that went back."""
        is_outdated = match.end <= self._moment and self._at_tip.get(match.path) not in (None, match.blob)
        if is_outdated and not is_template(match.path, self._files[match.path]):
            return None
        return match

    def _versions_of(self, path: str) -> list[Version]:
        """Return a file's versions under its name, or else under one that it had before it was renamed here."""
        data = self._files[path]
        named = self._past.by_path[path]
        former = [version for version in self._past.by_blob[blob_id(data)] if version.is_current_at(self._moment)]
        if is_note(path):
            of_note = self._past.by_id[note_at(path, data).id]
            named = [version for version in of_note if version.path == path]
            former = of_note or former
        return named or [version for version in former if version.path not in self._files]

    def _may_descend(self, path: str, version: Version) -> bool:
        """Two people can give one name to different files, so the name alone proves nothing."""
        if version.is_current_at(self._moment):
            return True
        data = self._files[path]
        if not is_note(path):
            return False
        if stated_id(path, data):
            return True
        lines = _own_lines(self._past.text(version))
        return 2 * len(lines & _own_lines(data)) > len(lines)

    def _was_deleted_since(self, version: Version) -> bool:
        was_renamed = any(other.path != version.path for other in self._past.by_blob[version.blob])
        return version.end > self._moment and version.path not in self._at_tip and not was_renamed

    def _nearest(self, data: bytes, versions: list[Version]) -> Version:
        """Of equals, take one that it had, the last synced, or the oldest: too late a base makes a loss."""
        from rapidfuzz.distance import Levenshtein

        def distance(version: Version) -> tuple[int, bool, bool]:
            lines = Levenshtein.distance(self._past.text(version).splitlines(), data.splitlines())
            return lines, version.start not in self._had, not version.is_current_at(self._moment)

        return min(versions, key=distance)


def _own_lines(note: bytes) -> set[bytes]:
    """Leave out what a template gives every note: the header and the headings."""
    return {line for line in map(bytes.strip, lost_version(note).splitlines()) if line and not line.startswith(b"#")}
