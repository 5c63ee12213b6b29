"""Telling a person what is excluded only by a name that it had. No ignore file shows that, so they could wonder."""

from dataclasses import replace

from vaultkeeper.reporting import Silent
from vaultkeeper.store.context import Context
from vaultkeeper.vault.exclusions import excluded_by_move, ignored_by_move
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.place_record import Place
from vaultkeeper.vault.renamed_files import excluded_by_rename
from vaultkeeper.vault.written_rules import GIT_IGNORE_FILE, IGNORE_FILE

_AS_BEFORE = "stays excluded on this machine, as it was before it was renamed"


def why_renamed_are_hidden(context: Context) -> list[str]:
    """Return a line for each such file or folder among all that the project searches, or for an agent none."""
    if context.settings.sees_as_agent:
        return []
    lines = []
    for vault in replace(context, reporter=Silent()).vaults_and_sources(context.place()):
        for path, cause in sorted(_causes_in(vault).items()):
            remedy = f"In {vault.root / IGNORE_FILE}, `/{path}` says so for every machine, and `!/{path}` shows it."
            lines.append(f"{path} {cause}. {remedy}")
        lines += why_renamed_are_not_sent(context, vault)
    return lines


def why_renamed_are_not_sent(context: Context, vault: Vault) -> list[str]:
    """Do the same for what a `.gitignore` kept from sync in a vault."""
    if context.settings.sees_as_agent:
        return []
    lines = []
    for path, place in sorted(ignored_by_move(vault).items()):
        cause = "stays kept from sync, as it was before it was renamed"
        if place.is_in_doubt:
            cause = f"is kept from sync: {_doubt_about(place)}"
        remedy = f"In {vault.folder / GIT_IGNORE_FILE}, `/{path}` says so for good, and `!/{path}` shares it."
        lines.append(f"{path} {cause}. {remedy}")
    return lines


def _doubt_about(place: Place) -> str:
    kind = "folder" if place.former[0].endswith("/") else "file"
    return f"{place.former[0]} has gone or been replaced, and this may be that {kind}"


def _causes_in(vault: Vault) -> dict[str, str]:
    causes = {}
    for path, place in excluded_by_move(vault).items():
        causes[path] = _AS_BEFORE
        if place.is_in_doubt:
            causes[path] = f"is excluded on this machine: {_doubt_about(place)}"
    for file in excluded_by_rename(vault):
        causes[file.relative_to(vault.root).as_posix()] = _AS_BEFORE
    return causes
