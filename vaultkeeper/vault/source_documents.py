"""Listing the documents of a source that may be hidden, whether or not a search would take them."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from vaultkeeper.vault.audience import can_state_audience
from vaultkeeper.vault.exclusions import Exclusions
from vaultkeeper.vault.file_kinds import DOCUMENT_ENDINGS, NOTE_ENDINGS, folder_in_vault, tracked_in
from vaultkeeper.vault.listing import files_under, list_folder
from vaultkeeper.vault.location import Vault, has_dot_name

_MOST_UNTRACKED_FILES = 1000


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
            if tracked is None or tracked.has(path):
                folders.append(f"{path}/")
            elif note_endings and exclusions.cover(f"{path}/") and not is_from_tools(source, f"{path}/"):
                yield from _untracked_notes(source, path)


def all_documents_of(project: Vault) -> Iterator[str]:
    """Yield the paths of all that could be private in a checkout, tracked or not. It is slower. Raises InvalidInput."""
    from vaultkeeper.system import git, work_tree

    listed = work_tree.project_files(project.root, None)
    yield from filter(can_state_audience, listed)
    repositories = [f"{path.rstrip('/')}/" for path in listed if os.path.isdir(f"{project.root}/{path}")]
    for path in (*repositories, *git.ignored_paths(project.root)):
        if has_dot_name(path) or is_from_tools(project, path):
            continue
        if path.endswith("/"):
            yield from _untracked_notes(project, path)
        elif path.endswith(NOTE_ENDINGS):
            yield path


def is_from_tools(vault: Vault, path: str) -> bool:
    """Tell whether a path lies among dependencies or a build, which are nobody's notes. A folder's ends with a slash.

    People too call a folder `vendor` or `coverage`, so most names count only for what a checkout does not track.
    """
    if "/node_modules/" in f"/{path}":
        return True
    if not vault.source or not vault.source.checkout:
        return False
    from vaultkeeper.system.work_tree import is_made_again

    if path.startswith("vendor/"):
        return True
    if not is_made_again(path) and "/vendor/" not in path:
        return False
    tracked = tracked_in(vault)
    return tracked is not None and not tracked.has(path)


def _undotted(prefix: str, names: Iterable[str]) -> list[str]:
    """Return the paths of those names in a folder that do not start with a dot."""
    return [prefix + name for name in names if not name.startswith(".")]


def _untracked_notes(source: Vault, folder: str) -> list[str]:
    """A folder with very many files holds a build or its dependencies, and nobody's notes."""
    files = list(islice(files_under(source.root / folder, source.skip), _MOST_UNTRACKED_FILES + 1))
    if len(files) > _MOST_UNTRACKED_FILES:
        return []
    paths = (Path(file).relative_to(source.root).as_posix() for file in files if file.endswith(NOTE_ENDINGS))
    return [path for path in paths if not has_dot_name(path)]
