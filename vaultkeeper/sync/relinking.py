"""Pointing links at the new names of the files that sync has renamed because of a clash.

A link means what its writer could see, and that differs from one link to the next. Paths are from the synced folder.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from vaultkeeper.errors import CannotWrite, NoteChanged
from vaultkeeper.notes.linking_files import LinkingFiles
from vaultkeeper.notes.relinking import Relinking
from vaultkeeper.store.context import Context
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.hidden_files import is_hidden
from vaultkeeper.system.availability import WAITING_FOR_NOTES, read_bytes
from vaultkeeper.vault.listing import PERSONAL_PREFIX
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.markup import Link
from vaultkeeper.vault.written_links import WrittenLink, has_links, retyped, written_links


def relinking_among(vault: Vault, renames: Mapping[str, str], seen: Iterable[str]) -> Relinking:
    """Return the relinking for links that were written with some of the folder's files in sight."""
    return Relinking(_from_root(vault, seen), _moves(vault, renames))


def relinked(path: str, data: bytes, relinking: Relinking, older: bytes = b"", then: Relinking | None = None) -> bytes:
    """Return a file, given by its `path` from the vault's root, with its links mended.

    The links that an `older` version has too go by the relinking `then`, and without one stay as they are.
    """
    targets = relinking.possible_targets(path, data)
    older_targets = then.possible_targets(path, data) if then else {}
    if not targets and not older_targets:
        return data
    older_links = {_wherever(each) for each in written_links(path, older)}
    targets = {each: target for each, target in targets.items() if _wherever(each) not in older_links}
    targets |= {each: target for each, target in older_targets.items() if _wherever(each) in older_links}
    return retyped(data, targets)


def relink_unshared(
    context: Context,
    clone: Clone,
    renames: Mapping[str, str],
    shared: str | None,
    seen: Collection[str],
    *,
    leaving: Collection[str] = (),
) -> None:
    """Rewrite the links that only this machine has. Needs the write lock.

    Those are the folder's links that the commit `shared` lacks, all of a hidden note's, and those outside the folder.
    The files at the paths `leaving` stay as they are.
    """
    vault = clone.vault
    relinking = relinking_among(vault, renames, seen)
    for path, (before, data) in clone.live_changes(shared, clone.git.commit_at("HEAD"))[0].items():
        if data is None or not has_links(path) or path in leaving:
            continue
        if before is None or is_hidden(vault, path, data):
            before = b""
        from_root = f"{vault.own}{path}"
        _save(context, vault, from_root, data, relinked(from_root, data, relinking, before))
    _relink_outside(context, vault, renames, seen)


def relink_files(context: Context, clone: Clone, renames: Mapping[str, str], paths: Iterable[str]) -> None:
    """Rewrite every link in some of the folder's files, and around it, which were written with those files in sight."""
    vault, seen = clone.vault, {*paths, *renames}
    relinking = relinking_among(vault, renames, seen)
    for path in filter(has_links, seen | set(renames.values())):
        from_root = f"{vault.own}{path}"
        with suppress(OSError):
            if data := clone.live(path):
                _save(context, vault, from_root, data, relinked(from_root, data, relinking))
    _relink_outside(context, vault, renames, seen)


def _relink_outside(context: Context, vault: Vault, renames: Mapping[str, str], seen: Collection[str]) -> None:
    """Rewrite the links in the files outside the folder, which were written with the folder's `seen` in sight."""
    files = LinkingFiles(context.settings, vault)
    outside = [path for path in files.paths if path.startswith(PERSONAL_PREFIX) or vault.within_own(path) is None]
    relinking = Relinking([*outside, *_from_root(vault, seen)], _moves(vault, renames), files.apart)
    unread = False
    for path in filter(has_links, outside):
        try:
            data = read_bytes(files.file(path), WAITING_FOR_NOTES)
        except OSError:
            unread = True
            continue
        _save(context, *files.locate(path), data, relinked(path, data, relinking))
    if unread and renames:
        context.reporter.warn("A note could not be read, so any link in it to a renamed file still has the old name.")


def _from_root(vault: Vault, paths: Iterable[str]) -> list[str]:
    return [f"{vault.own}{path}" for path in paths]


def _moves(vault: Vault, renames: Mapping[str, str]) -> dict[str, str]:
    return {f"{vault.own}{old}": f"{vault.own}{new}" for old, new in renames.items()}


def _wherever(written: WrittenLink) -> Link:
    return written.link._replace(line=0)


def _save(context: Context, vault: Vault, path: str, old: bytes, new: bytes) -> None:
    """`path` is from the vault's root."""
    if new == old:
        return
    try:
        context.writer.receive(vault, path, old, new, keeps_date=True)
    except (CannotWrite, NoteChanged):
        name = path
        if context.settings.sees_as_agent:  # it may be hidden
            name = "A note"
        context.reporter.warn(f"{name} could not be written, so its link to a renamed file still has the old name.")
