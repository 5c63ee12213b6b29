"""Renaming shared files that this machine's disk cannot hold side by side. The new names go to the whole team."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from vaultkeeper.store.context import Context
from vaultkeeper.sync.changes import Changes
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.disk import Disk, Spellings, all_folders_of, folders_of
from vaultkeeper.sync.hidden_files import keep_excluded
from vaultkeeper.sync.relinking import relink_files, relinked, relinking_among
from vaultkeeper.sync.respelled_folders import left_in_respelled_folders
from vaultkeeper.sync.shareable import is_safe
from vaultkeeper.vault.names import free_name
from vaultkeeper.vault.text import caseless
from vaultkeeper.vault.written_links import has_links

_STEM_BYTES = 220
_NUMBER = re.compile(r"-\d+(?=(?:\.[^./]*)?$)")


def without_clashes(
    context: Context, clone: Clone, parent: str | None, files: Mapping[str, bytes | None], *, base: str | None
) -> dict[str, bytes | None]:
    """Return `files`, which are changes to `parent`, with the renames that let this disk hold the result.

    On any disk, a new file follows its folder to a new spelling.
    Of two files with one name, the one that `base` has keeps it, or else the one that `parent` has.
    Links follow the file that they meant.
    """
    paths = set(filter(is_safe, clone.tree(parent))) | files.keys()
    paths -= {path for path, data in files.items() if data is None}
    stragglers = left_in_respelled_folders(clone.tree(base).keys(), paths)
    followed = paths - stragglers.keys() | set(stragglers.values())
    renames = _renames(clone.disk, followed, [clone.tree(base), clone.tree(parent)])
    renames |= {path: renames.pop(target, target) for path, target in stragglers.items()}
    contents = {**clone.contents(parent, renames), **files}
    moved = {path: target for path, target in renames.items() if path in contents}
    mended = _mended(clone, parent, files, paths, moved)
    result = dict(files) | mended | dict.fromkeys(moved)
    for path, target in moved.items():
        result[target] = mended.get(path, contents[path])
        if path not in stragglers or caseless(path) != caseless(target):
            _announce(context, clone.disk, path, target)
    _announce_folders(context, moved, stragglers)
    return result


def renames_for_clashes(clone: Clone, incoming: Changes, new: str | None) -> dict[str, str]:
    """Return the files that this machine had, and that the commit `new` has elsewhere because of a clash.

    That is under a number, or in a folder that was joined with its twin.
    """
    gone = {caseless(path): path for path, change in incoming.items() if change.new is None}
    if not gone:
        return {}
    still_taken = set(map(caseless, [*clone.tree(new), *all_folders_of(clone.tree(new))]))
    renames = {}
    for target, change in incoming.items():
        unnumbered = caseless(_NUMBER.sub("", target))
        if change.old is None and _NUMBER.search(target) and unnumbered in gone and unnumbered in still_taken:
            renames[gone[unnumbered]] = target
        elif change.old is None and posixpath.basename(gone.get(caseless(target), "")) == posixpath.basename(target):
            renames[gone[caseless(target)]] = target
    return renames


def separate_checked_out_twins(context: Context, clone: Clone) -> None:
    """Give a file of its own to each twin that plain git has checked out into one file, or it would look deleted."""
    if clone.disk.tells_all_names_apart:
        return
    head = clone.git.commit_at("HEAD")
    twins_by_key = defaultdict(list)
    for path in filter(is_safe, clone.tree(head)):
        twins_by_key[clone.disk.key(path)].append(path)
    renames: dict[str, str] = {}
    with context.writer.locked():
        for twins in twins_by_key.values():
            if len(twins) > 1:
                renames |= _separate(context, clone, clone.contents(head, twins), twins_by_key.keys())
        if renames:
            relink_files(context, clone, renames, filter(is_safe, {*clone.tree(head), *clone.git.touched()}))


def with_suffix(path: str, suffix: str, taken: Collection[str], disk: Disk) -> str:
    """Return the path with a suffix after its stem, and a number too if the disk's key for it is among `taken`."""
    folder, name = posixpath.split(path)
    stem, extension = posixpath.splitext(name)
    stem = stem.encode()[:_STEM_BYTES].decode(errors="ignore")

    def named(candidate: str) -> str:
        return posixpath.join(folder, candidate + extension)

    return named(free_name(stem + suffix, lambda candidate: disk.key(named(candidate)) in taken))


def _mended(
    clone: Clone, parent: str | None, files: Mapping[str, bytes | None], paths: set[str], moved: dict[str, str]
) -> dict[str, bytes]:
    """Return the files whose links change. Those that `parent` has were written there, and the others here."""
    if not moved:
        return {}
    theirs = clone.contents(parent, filter(has_links, paths))
    here = relinking_among(clone.vault, moved, paths & clone.tree(clone.git.commit_at("HEAD")).keys())
    there = relinking_among(clone.vault, moved, clone.tree(parent))
    mended = {}
    for path in filter(has_links, paths):
        if data := files.get(path, theirs.get(path)):
            new = relinked(f"{clone.vault.own}{path}", data, here, theirs.get(path, b""), there)
            if new != data:
                mended[path] = new
    return mended


def _renames(disk: Disk, paths: set[str], elders: list[Mapping[str, str]]) -> dict[str, str]:
    """Return the new path of each file that has the name of a folder or of another file."""
    names = [*paths, *all_folders_of(paths)]
    if len(set(map(disk.key, names))) == len(names):
        return {}

    def seniority(path: str) -> tuple[list[bool], str]:
        return [path not in tree for tree in elders], path

    ordered = sorted(paths, key=seniority)
    folders = _folder_spellings(disk, ordered)
    taken = set(folders) | set(map(disk.key, paths))
    held = set(folders)
    renames = {}
    for path in ordered:
        parts = [folders[disk.key(folder)] for folder in folders_of(path)]
        target = "/".join([*parts, posixpath.basename(path)])
        if disk.key(target) in held:
            target = with_suffix(target, "", taken, disk)
            taken.add(disk.key(target))
        held.add(disk.key(target))
        if target != path:
            renames[path] = target
    return renames


def _folder_spellings(disk: Disk, paths: list[str]) -> dict[str, str]:
    """Return one name for each folder, by its key: the spelling that most of its files have, or else the first."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for path in paths:
        for folder in folders_of(path):
            votes[disk.key(folder)][posixpath.basename(folder)] += 1
    return {key: spellings.most_common(1)[0][0] for key, spellings in votes.items()}


def _separate(context: Context, clone: Clone, twins: dict[str, bytes], taken: Collection[str]) -> dict[str, str]:
    """Returns the new path of each twin that has got one."""
    if not twins:
        return {}
    own = clone.vault.own
    on_disk = Spellings(clone.disk).of(min(twins))
    live = clone.live(on_disk)
    if live is None:
        return {}
    staying = min(twins, key=lambda path: posixpath.basename(path) != posixpath.basename(on_disk))
    taken, renames = set(taken), {}
    for path in sorted(twins.keys() - {staying}):
        while True:
            target = Spellings(clone.disk).of(with_suffix(path, "", taken, clone.disk))
            taken.add(clone.disk.key(target))
            keep_excluded(clone.vault, [(path, target)])
            if clone.live(target) == twins[path] or context.writer.place(clone.vault, f"{own}{target}", twins[path]):
                break
        renames[path] = target
        _announce(context, clone.disk, path, target)
    if live in twins.values():  # git may have written one twin's text under the other's name
        context.writer.receive(clone.vault, f"{own}{on_disk}", live, twins[staying])
    return renames


def _announce_folders(context: Context, moved: Mapping[str, str], stragglers: Collection[str]) -> None:
    """Say once of each folder that its files have gone to another spelling."""
    said = set()
    for path, target in sorted(moved.items()):
        old, new = posixpath.dirname(path), posixpath.dirname(target)
        if old == new or old in said:
            continue
        said.add(old)
        if path in stragglers:
            context.reporter.warn(f"{old}/ has been renamed to {new}/, so what was added to it meanwhile is now there.")
        else:
            context.reporter.warn(f"This disk cannot hold {old}/ beside {new}/, so its files are now in {new}/.")


def _announce(context: Context, disk: Disk, path: str, target: str) -> None:
    if disk.key(path) != disk.key(target):
        context.reporter.warn(
            f"This disk cannot hold {path} beside another file or folder of that name, so it is now {target}."
        )
