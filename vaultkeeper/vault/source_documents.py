"""Listing the documents of a source that may be hidden, whether or not a search would take them."""

import os
from collections.abc import Iterable, Iterator

from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.file_kinds import DOCUMENT_ENDINGS, NOTE_ENDINGS, folder_in_vault, tracked_in
from vaultkeeper.vault.listing import list_folder
from vaultkeeper.vault.location import Vault

_FILLING_VENDOR = ("go.mod", "composer.json", "Gemfile", "Cargo.toml")


def documents_of(source: Vault, exclusions: Exclusions) -> Iterator[str]:
    """Yield their paths. Dot-folders hold tools' files, and are passed over.

    What people hide they often keep out of git too. So of a checkout this also yields the untracked notes that lie
    beside its documents, or in an excluded folder there.
    """
    tracked = tracked_in(source)
    note_endings = NOTE_ENDINGS if folder_in_vault(source) is None else ()  # else they are the vault's own
    folders = [""]
    while folders:
        prefix = folders.pop()
        listing = list_folder(str(source.root / prefix))
        for path in _undotted(prefix, listing.files):
            is_document = path.endswith(DOCUMENT_ENDINGS) and (tracked is None or tracked.has(path))
            if is_document or path.endswith(note_endings):
                yield path
        for path in _undotted(prefix, listing.folders):
            if source.skip and source.root / path in source.skip:
                continue
            folder = f"{path}/"
            is_searched = tracked is None or tracked.has(path)
            if is_searched or (note_endings and exclusions.cover(folder) and not is_from_tools(source, folder)):
                folders.append(folder)


def is_from_tools(vault: Vault, path: str) -> bool:
    """Tell whether a path lies among dependencies or a build, which are nobody's notes. A folder's ends with a slash.

    People too call a folder `vendor` or `coverage`. So the first counts only beside a package manager's file, and
    most other names only for what a checkout does not track.
    """
    if "/node_modules/" in f"/{path}":
        return True
    if not vault.source or not vault.source.checkout:
        return False
    from vaultkeeper.system.work_tree import is_made_again

    above, vendor, _ = f"/{path}".partition("/vendor/")
    if vendor and any(os.path.exists(f"{vault.root}{above}/{name}") for name in _FILLING_VENDOR):
        return True
    if not is_made_again(path):
        return False
    tracked = tracked_in(vault)
    return tracked is not None and not tracked.has(path)


def _undotted(prefix: str, names: Iterable[str]) -> list[str]:
    """Return the paths of those names in a folder that do not start with a dot."""
    return [prefix + name for name in names if not name.startswith(".")]
