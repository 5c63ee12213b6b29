"""Telling a person what is excluded only by a name that it had. No ignore file shows that, so they could wonder."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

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
    place = context.place()
    vaults = replace(context, reporter=Silent()).vaults_and_sources(place)
    causes = [(vault.root, _causes_in(vault)) for vault in vaults]
    causes.append((place.checkout, _causes_of_agents_copies(context, place.checkout)))  # it may be no source
    lines: dict[Path, str] = {}
    for root, by_path in causes:
        for path, cause in sorted(by_path.items()):
            lines.setdefault(root / path, _with_remedy(root, path, cause))
    return [*lines.values(), *(line for vault in vaults for line in why_renamed_are_not_sent(context, vault))]


def tell_of_agents_copies(context: Context, checkout: Path, paths: Collection[str]) -> None:
    """Tell a person that some files are excluded, since an agent made them of hidden ones."""
    if context.settings.sees_as_agent or not paths:
        return
    for path, cause in sorted(_causes_of_agents_copies(context, checkout).items()):
        if path in paths:
            context.reporter.warn(_with_remedy(checkout, path, cause))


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


def _with_remedy(root: Path, path: str, cause: str) -> str:
    return f"{path} {cause}. In {root / IGNORE_FILE}, `/{path}` says so for every machine, and `!/{path}` shows it."


def _causes_of_agents_copies(context: Context, checkout: Path) -> dict[str, str]:
    places = excluded_by_move(Vault(checkout, None, "", state=context.settings.state))
    return {path: _cause_of(path, place) for path, place in places.items() if place.is_agents_copy}


def _cause_of(path: str, place: Place) -> str:
    if place.is_agents_copy and place.former == [path]:
        return "is excluded on this machine: it lost the mark that hid it in an agent's work"
    if place.is_agents_copy:
        return f"is excluded on this machine: an agent moved or copied it from {place.former[0]}, which was hidden"
    if place.is_in_doubt:
        return f"is excluded on this machine: {_doubt_about(place)}"
    return _AS_BEFORE


def _causes_in(vault: Vault) -> dict[str, str]:
    causes = {path: _cause_of(path, place) for path, place in excluded_by_move(vault).items()}
    for file in excluded_by_rename(vault):
        causes.setdefault(file.relative_to(vault.root).as_posix(), _AS_BEFORE)
    return causes
