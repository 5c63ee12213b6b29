"""How far each shared folder has been looked through for a teammate of this user's name. Every read loads this."""

import os
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.config import Settings, read_values
from vaultkeeper.environments.registry import Environment
from vaultkeeper.errors import NeedsConfirmation
from vaultkeeper.store.context import Context
from vaultkeeper.system import git_layout
from vaultkeeper.system.cache_files import load_cached, save_cached
from vaultkeeper.vault.location import state_folder


class Look(NamedTuple):
    """`seen` is the last commit with no namesake, and `checkout` the state of a repository that has had no pull since.

    `asked` is the name about which the user has been asked, until they choose one.
    """

    seen: str | None = None
    checkout: str | None = None
    asked: str | None = None


def last_look(settings: Settings, environment_id: str) -> Look:
    """Return what is known of an environment. If that is lost, its whole history is looked through again."""
    return Look(*load_cached(_file(settings, environment_id)) or ())


def save_look(settings: Settings, environment_id: str, look: Look) -> None:
    """Keep what is known of an environment, if the disk allows."""
    save_cached(_file(settings, environment_id), tuple(look))


def check_user(context: Context, environment: Environment) -> None:
    """Raise NeedsConfirmation while it is not known whether the notes under the user's name are theirs."""
    top = git_layout.checkout_around(str(environment.folder))
    if not top:
        return
    look = last_look(context.settings, environment.id)
    if state_folder(environment.folder).is_dir() and not look.asked:  # each sync has looked
        return
    checkout = _state_of(top)
    if look.checkout == checkout:
        return
    chosen = read_values(context.settings.home).get("user")
    if not chosen:
        from vaultkeeper.sync.namesakes import ask_about_namesakes

        ask_about_namesakes(context, environment, checkout)
    elif look.asked not in (None, chosen):  # it was typed into the file, and reading changes no note
        import shlex

        raise NeedsConfirmation(
            f"Your name is now {chosen}, and your notes are still signed {look.asked}, as a teammate's are.",
            f"Run `continuum config set user {shlex.quote(chosen)}` to sign them anew.",
        )


def _state_of(top: str) -> str:
    """Return a text that changes with each pull."""
    own = git_layout.git_folder(top)
    if commit := git_layout.head_commit(own):
        return commit
    try:
        return str(os.stat(os.path.join(own, "index")).st_mtime_ns)
    except OSError:
        return ""


def _file(settings: Settings, environment_id: str) -> Path:
    return settings.state / "namesakes" / environment_id.encode().hex()
