"""Asking `vault.audience` which of a synced folder's files, and which links in them, may go to its remote."""

from collections.abc import Collection, Set
from typing import NamedTuple

from vaultkeeper.index.audiences import Survey, decide_for, paths_at, paths_that_mention, sight, standings_of
from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.memory.renamed_exclusions import why_renamed_are_not_sent
from vaultkeeper.store.context import Context
from vaultkeeper.store.store import Store
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.excluded_arrivals import excluded_arrivals
from vaultkeeper.sync.merge_folders import Change, Changes
from vaultkeeper.sync.shareable import is_attachment, is_note, is_safe
from vaultkeeper.system.files import writing_to
from vaultkeeper.vault.audience import (
    Audience,
    audience_of_bytes,
    is_unread,
    out_of_reach,
    standing_of,
    widest_audience,
)
from vaultkeeper.vault.audience_decision import Audiences
from vaultkeeper.vault.elsewhere import Sighting, content_of
from vaultkeeper.vault.exclusions import Exclusions, ignored_by_move, record_ignored, stop_ignoring
from vaultkeeper.vault.ledger import SYNC_SECTION, Ledger, hidden_in_other_vaults
from vaultkeeper.vault.location import MARKER
from vaultkeeper.vault.parsing import parse_note
from vaultkeeper.vault.references import mentions_in
from vaultkeeper.vault.telling_lines import telling_lines
from vaultkeeper.vault.text import content_hash, decode


class Verdict(NamedTuple):
    """Paths are from the synced folder.

    `hidden` files must not be on the remote. `unchecked` notes were not as they had been read when the index looked.
    `keys` are those that a link must not show, and `mentioning` the notes that have such a link. `replaced` are
    the shared files whose names an excluded or ignored one has taken.
    """

    hidden: set[str]
    unchecked: set[str]
    keys: frozenset[str]
    mentioning: set[str]
    replaced: set[str]


def judge(context: Context, clone: Clone, shared: Collection[str], changes: Changes) -> Verdict:
    """Judge the changed files, and those that are `shared` already."""
    own, reader = clone.vault.own or "", widest_audience(clone.vault)
    saved = {path: change.new for path, change in changes.items() if change.new is not None}
    there = saved.keys() | {path for path in shared if path not in changes and is_safe(path)}
    marked = {path for path, data in saved.items() if not is_note(path) and _says_hidden(data, reader)}
    linked = {key for path, data in saved.items() if not is_attachment(path) for key in _linked_keys(data)}

    def ask(store: Store) -> Verdict:
        snapshot = store.snapshot_of(clone.vault)
        covered = _covered(context, clone, there, changes)  # only now: the index may have followed a rename
        others = covered.intersection(excluded_arrivals(clone), shared) - changes.keys()
        excluded = covered - others
        ignored = [own + path for path in excluded]
        surely, in_doubt = _audiences(context, snapshot, ignored, linked, _as_shared(clone, others), shared)
        keys = in_doubt.keys_hidden_from(reader)
        # Doubt keeps a note from being shared, and is no reason to take it from those who have it.
        restricted = _own_paths(snapshot, surely) | _own_paths(snapshot, in_doubt).difference(shared)
        hidden = (excluded | marked | (restricted & there)) - {MARKER}
        notes = {path: data for path, data in saved.items() if is_note(path) and path not in hidden}
        hashes = snapshot.hashes_of([own + path for path in notes])
        unchecked = {path for path, data in notes.items() if hashes.get(own + path) != content_hash(data)}
        mentioning = {path.removeprefix(own) for path in paths_that_mention(snapshot, keys) if path.startswith(own)}
        replaced = _only_by_former_names(clone, excluded.intersection(shared))
        return Verdict(hidden, unchecked - {MARKER}, keys, mentioning, replaced)

    return context.read(ask, vault=clone.vault, before_write=True)


def _covered(context: Context, clone: Clone, paths: Set[str], changes: Changes) -> set[str]:
    """Return the files that are excluded or ignored, also under a former name."""
    vault = clone.vault
    record_ignored(vault, paths)
    stop_ignoring(vault, [path for path in ignored_by_move(vault) if path in changes and _is_an_edit(changes[path])])
    for line in why_renamed_are_not_sent(context, vault):
        context.reporter.warn(line)
    exclusions = Exclusions(vault, gitignore=True)
    return {path for path in paths if exclusions.cover(f"{vault.own}{path}")}


def _is_an_edit(change: Change) -> bool:
    """A program may save a shared note by renaming an ignored draft over it. They share most of their lines."""
    old, new = (telling_lines(decode(data or b"")) for data in change)
    in_both = len(old & new)
    return 2 * in_both > len(old) and 2 * in_both >= len(new)


def _only_by_former_names(clone: Clone, covered: Set[str]) -> set[str]:
    """Return those of some excluded or ignored files that no rule names as they are."""
    by_name = Exclusions(clone.vault, gitignore=True, follows_moves=False)
    return {path for path in covered if not by_name.cover(f"{clone.vault.own}{path}")}


def _audiences(
    context: Context,
    snapshot: Snapshot,
    ignored: list[str],
    linked: Set[str],
    others: list[Sighting],
    shared: Collection[str],
) -> tuple[Audiences, Audiences]:
    """Decide as the index does, but with a new look for what is `linked` to.

    The `ignored` notes are hidden too, and the `others`, which are excluded here and shared all the same, are not.
    The second decision counts as hidden a source that has gone, and a note that cannot be read and is not `shared`.
    The first does so only if they were seen to be.
    """
    vault, ledger = snapshot.vault, Ledger(context.settings)
    found, gone = sight(snapshot, ledger, set(), from_own=linked)
    sightings = [each for each in found if not is_unread(each.standing)] + others
    unread = [each for each in found if is_unread(each.standing)]
    if unread:
        shared_files = {vault.folder / path for path in shared}
        unread = [each for each in unread if each.file not in shared_files]
    for path, standing in standings_of(snapshot, ignored).items():
        sightings.append(Sighting(vault.root / path, out_of_reach(standing, Audience.NOBODY)))
    sections, section = ledger.read(), vault.identity + SYNC_SECTION
    earlier = sections.get(section, frozenset())
    remembered = sections.get(vault.identity, frozenset()) | hidden_in_other_vaults(sections, vault.identity)
    audiences = decide_for(snapshot, Survey(sightings, set()), remembered | earlier)
    kept_from_git = audiences.to_remember - remembered
    with writing_to(context.settings.state):
        ledger.change(section, add=kept_from_git - earlier, drop=earlier - kept_from_git)
    if not gone and not unread:
        return audiences, audiences
    return audiences, decide_for(snapshot, Survey([*unread, *sightings], gone), remembered | earlier)


def _own_paths(snapshot: Snapshot, audiences: Audiences) -> set[str]:
    """Return the restricted notes of the environment folder, by their paths in it."""
    return set(filter(None, map(snapshot.vault.within_own, paths_at(snapshot, audiences.notes))))


def _as_shared(clone: Clone, paths: Collection[str]) -> list[Sighting]:
    """Return some excluded notes as they are to those who do not exclude them."""
    vault, found = clone.vault, []
    for path in filter(is_note, paths):
        if (data := content_of(vault.folder / path)) is not None:
            found.append(
                Sighting(vault.folder / path, standing_of(vault, parse_note(vault, f"{vault.own}{path}", data)))
            )
    return found


def _says_hidden(data: bytes, reader: Audience) -> bool:
    """A note can be saved under another ending, as an editor's backup is."""
    return b"---" in data[:20].replace(b"\0", b"") and audience_of_bytes(data) < reader


def _linked_keys(data: bytes) -> set[str]:
    return {key for mention in mentions_in(decode(data)) for key in mention.keys}
