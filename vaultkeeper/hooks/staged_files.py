"""The files of the next commit, and the workspaces that commit them."""

from pathlib import Path

from vaultkeeper.environments.places import find_binding
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.store.context import Context
from vaultkeeper.system import git


def staged_by_workspace(context: Context) -> dict[Path, list[str]]:
    """Return the staged files, under a folder of the workspace that commits them.

    Git runs a hook at the top of the repository. Where only folders of it are bound, each answers for its own files.
    """
    staged = git.staged_files(context.start)
    if context.place().environment:
        return {context.start: [str(file) for file in staged]}
    registry = load_registry(context.settings)
    found: dict[Path, list[str]] = {}
    for file in staged:
        _, checkout, binding = find_binding(registry, file.parent)
        if binding:
            found.setdefault(checkout, []).append(str(file))
    return found
