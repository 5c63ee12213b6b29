"""What a teammate's changes mean for this machine's exclusions.

An excluded file that is renamed stays excluded. A new file that arrives under an exclusion is recorded: its user has
never seen it, and so has not chosen to hide it from the others. It is not to be withdrawn.
"""

import json
from contextlib import suppress

from vaultkeeper.errors import CannotSync
from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Changes, Side
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.hidden_files import keep_excluded
from vaultkeeper.system.availability import read_bytes
from vaultkeeper.system.files import write_atomically
from vaultkeeper.system.git import GitFailed
from vaultkeeper.system.git_history import History, Turnover
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.git_renames import SEEN
from vaultkeeper.vault.renamed_files import RenamedFiles
from vaultkeeper.vault.rewritten_files import rewritten

_FILE = "excluded-arrivals.json"


def excluded_arrivals(clone: Clone) -> set[str]:
    """Return their paths."""
    with suppress(FileNotFoundError, ValueError):
        return set(json.loads(read_bytes(clone.state / _FILE)))
    return set()


def follow_exclusions(context: Context, clone: Clone, incoming: Changes, old: str | None, new: str | None) -> None:
    """Keep excluded what is renamed between two commits, and record what is new.

    Needs the write lock, and can be repeated.
    """
    exclusions = Exclusions(clone.vault, gitignore=True)
    side = Side(incoming)
    renames = []
    for path, change in incoming.items():
        if change.old is None or not exclusions.cover(f"{clone.vault.own}{path}"):
            continue
        place = side.successor(path)
        if place and place != path:
            renames.append((path, place))
    if old and new:
        deleted = [path for path, change in incoming.items() if change.new is None]
        added = [path for path, change in incoming.items() if change.old is None]
        turnover = Turnover(old, new, deleted, added)
        renames += _rewritten(clone, turnover, exclusions)
    _keep_excluded(context, clone, renames)
    _record_arrivals(clone, incoming, renames)


def follow_plain_git(context: Context, clone: Clone) -> None:
    """Do the same for the commits that git has checked out since sync last looked, as in a pull."""
    with context.writer.locked():
        seen, head = clone.git.commit_at(SEEN), clone.git.commit_at("HEAD")
        if not head or seen == head:
            return
        if seen:
            renamed = RenamedFiles(clone.vault.folder, clone.vault.state, clone.vault.folder)
            _keep_excluded(context, clone, [(renamed.origins[path].path, path) for path in renamed.in_no_rule()])
            changes = clone.changes(seen, head)
            own = _added_by_hand(clone)
            theirs = {path: change for path, change in changes.items() if path not in own}
            follow_exclusions(context, clone, theirs, seen, head)
        clone.git.run("update-ref", SEEN, head)


def _rewritten(clone: Clone, turnover: Turnover, exclusions: Exclusions) -> list[tuple[str, str]]:
    vault = clone.vault
    try:
        return rewritten(History(vault.folder), turnover, lambda path: exclusions.cover(f"{vault.own}{path}"))
    except GitFailed as error:
        message = f"Cannot tell whether an excluded note has been renamed, because git fails: {error}."
        raise CannotSync(message, "Run `continuum sync` again.") from error


def _keep_excluded(context: Context, clone: Clone, renames: list[tuple[str, str]]) -> None:
    if changed_files := keep_excluded(clone.vault, renames):
        context.reporter.warn(
            "A file that you exclude has been renamed, and stays excluded: its new name is now in "
            f"{' and '.join(str(clone.vault.folder / name) for name in changed_files)}."
        )


def _added_by_hand(clone: Clone) -> set[str]:
    """Return the new files of the commits that were made here with git. Those are no teammate's."""
    options = ("--grep-reflog=^commit: ", "--diff-filter=A", "--find-renames", "--name-only", "--format=", "-z")
    return set(clone.git.text("log", "--walk-reflogs", *options, "HEAD", "--").split("\0"))


def _record_arrivals(clone: Clone, incoming: Changes, renames: list[tuple[str, str]]) -> None:
    """Add the new files that are excluded here, and drop those that no longer are."""
    exclusions, before = Exclusions(clone.vault, gitignore=True), excluded_arrivals(clone)
    added = {path for path, change in incoming.items() if change.old is None}
    hidden_by_choice = {place for path, place in renames if path not in before}
    deleted = {path for path, change in incoming.items() if change.new is None}
    candidates = (before | (added - hidden_by_choice)) - deleted
    now = {path for path in candidates if exclusions.cover(f"{clone.vault.own}{path}")}
    if now != before:
        write_atomically(clone.state / _FILE, json.dumps(sorted(now)).encode())
