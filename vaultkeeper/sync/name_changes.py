"""Carrying a name that parts the user from a namesake through each vault of this machine. It can be cut short."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from vaultkeeper.config import Settings, read_values
from vaultkeeper.environments import places
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.environments.sharing import surrounding_repository
from vaultkeeper.errors import Busy, CannotSync, CannotWrite, VaultOffline
from vaultkeeper.quick_dataclasses import replace
from vaultkeeper.reporting import counted
from vaultkeeper.store.context import Context
from vaultkeeper.sync.authorship import Authorship, shared_tip
from vaultkeeper.sync.clone import Clone
from vaultkeeper.sync.namesake_looks import last_look, save_look
from vaultkeeper.sync.renamed_user import Renaming, count_unproven, rename_in_folder, rename_in_records
from vaultkeeper.system.files import write_atomically, writing_to
from vaultkeeper.system.settings_file import save_values
from vaultkeeper.vault.location import Vault
from vaultkeeper.work.read_marks import carry_marks_over


@dataclass
class _Progress:
    """The latest `renaming`, and the identities of the vaults in which it is `done`."""

    renaming: Renaming | None = None
    done: list[str] = field(default_factory=list)


def take_name(context: Context, name: str) -> None:
    """Make a name the user's, for `follow_name` to carry out. The caller holds the write lock. Raises CannotWrite."""
    # First, or a kill could leave records behind under the old name.
    _save(context.settings, _Progress(Renaming(context.settings.user, name, was_shared=True)))
    try:
        with writing_to(context.settings.home):
            save_values(context.settings, {"user": name})
    except CannotWrite:
        _save(context.settings, _Progress())
        raise
    context.settings = replace(context.settings, user=name)


def has_unproven_records(settings: Settings) -> bool:
    """Tell whether a new name would leave records behind that may be the user's."""
    return any(count_unproven(_authorship_in(settings, vault)) for vault in _vaults(settings))


def follow_chosen_name(context: Context) -> None:
    """Put the chosen name in the user's records, if it parts them from a namesake.

    It goes through every vault again, since another branch may be checked out by now.
    """
    context = replace(context, folder_only=False)
    with context.writer.locked(), writing_to(context.settings.state):
        _follow_in_other_vaults(context, _Progress(_progress_by_now(context).renaming))


def follow_name(
    context: Context, clone: Clone, tip: str | None, unsent: Collection[str], arrived: Collection[str]
) -> bool:
    """Go once through each vault, and tell whether a note has changed in the one that is being synced up to `tip`.

    After that, only a process that was already running still uses the old name, in notes that are `unsent`.
    """
    progress = _progress_by_now(context)
    renaming = progress.renaming
    if not renaming:
        return False
    as_before = Clone(replace(context.settings, user=renaming.old), clone.vault)
    authorship = Authorship(as_before, None if clone.vault.personal else tip)
    changed = False
    if clone.vault.identity not in progress.done:
        changed = _follow_in(context, progress, renaming, authorship, arrived)
    _follow_in_other_vaults(context, progress)
    return rename_in_records(context, clone, renaming, authorship, unsent) or changed


def _progress_by_now(context: Context) -> _Progress:
    """Take up a name that the user has chosen since the last time."""
    progress = _load(context.settings)
    if chosen := read_values(context.settings.home).get("user"):
        context.settings = replace(context.settings, user=chosen)
    settings, last = context.settings, progress.renaming
    if last and last.new != settings.user:
        # Records follow the user from a name that no one else has. One that they have kept may be a teammate's too.
        progress = _Progress(Renaming(last.new, settings.user, was_shared=False) if last.was_shared else None)
        _save(settings, progress)
    for environment_id in load_registry(settings).environments:
        look = last_look(settings, environment_id)
        if not chosen or not look.asked:
            continue
        if chosen != look.asked:
            progress = _Progress(Renaming(look.asked, chosen, was_shared=True))
            _save(settings, progress)
        save_look(settings, environment_id, look._replace(asked=None))
    return progress


def _follow_in_other_vaults(context: Context, progress: _Progress) -> None:
    renaming = progress.renaming
    if not renaming:
        return
    as_before = replace(context.settings, user=renaming.old)
    for vault in _vaults(context.settings):
        if vault.identity not in progress.done:
            with suppress(Busy, CannotSync):  # its turn comes again
                _follow_in(context, progress, renaming, _authorship_in(as_before, vault), ())


def _follow_in(
    context: Context, progress: _Progress, renaming: Renaming, authorship: Authorship, arrived: Collection[str]
) -> bool:
    vault = authorship.clone.vault
    changed = rename_in_folder(context, authorship.clone, renaming, authorship, arrived)
    if renaming.was_shared and (count := count_unproven(authorship)):
        context.reporter.warn(
            f"The name {renaming.old} stays in {counted(count, 'note')} in {vault.folder}: nothing proves who wrote "
            f"them. In those that are yours, change `user`, or else `author`, to {renaming.new}."
        )
    carry_marks_over(context.settings, vault, renaming.old)
    progress.done.append(vault.identity)
    _save(context.settings, progress)
    return changed


def _vaults(settings: Settings) -> Iterator[Vault]:
    """The name holds for the whole machine, so each vault that is online has to follow."""
    if settings.personal.is_dir():
        yield places.personal_vault(settings)
    for environment in load_registry(settings).environments.values():
        with suppress(VaultOffline):
            yield places.online_vault(settings, environment)


def _authorship_in(settings: Settings, vault: Vault) -> Authorship:
    clone = Clone(settings, vault)
    if vault.personal:
        return Authorship(clone, None)
    if surrounding_repository(vault.folder):
        return Authorship(clone, shared_tip(clone))
    return Authorship(clone, None, may_be_copied_in=not vault.folder.is_relative_to(settings.home))


def _file(settings: Settings) -> Path:
    return settings.state / "renaming.json"


def _load(settings: Settings) -> _Progress:
    with suppress(FileNotFoundError, ValueError, TypeError):
        renaming, done = json.loads(_file(settings).read_bytes())
        return _Progress(Renaming(*renaming) if renaming else None, list(done))
    return _Progress()


def _save(settings: Settings, progress: _Progress) -> None:
    write_atomically(_file(settings), json.dumps([progress.renaming, progress.done]).encode())
