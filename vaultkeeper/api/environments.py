"""`memory.env`."""

from __future__ import annotations

import builtins
import os
from typing import TYPE_CHECKING

from vaultkeeper.environments.places import existing_folder
from vaultkeeper.store.context import Context

if TYPE_CHECKING:
    from vaultkeeper.environments.bindings import Bound, ListedEnvironment
    from vaultkeeper.environments.places import Place
    from vaultkeeper.sync.setup import Cloned


class Environments:
    """This machine's environments, and this project's binding."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self) -> builtins.list[ListedEnvironment]:
        """Return every environment with its projects."""
        from vaultkeeper.environments.bindings import list_environments

        return list_environments(self._context.settings)

    def resolve(self) -> Place:
        """Return the project, workspace and environment that this folder belongs to."""
        return self._context.place()

    def clone(self, url: str, *, name: str | None = None, vault: str | os.PathLike[str] | None = None) -> Cloned:
        """Join an environment that is shared through git, keeping it in `vault` if given. Then `bind` to it."""
        from vaultkeeper.sync.setup import clone_environment

        return clone_environment(self._context, url, name, None if vault is None else existing_folder(vault))

    def bind(self, environment: str, *, project: str | None = None) -> Bound:
        """Bind this project to an existing environment, under its folder's name or `project`."""
        from vaultkeeper.environments.bindings import bind
        from vaultkeeper.work.renamed_projects import claims_following

        with claims_following(self._context):
            return bind(self._context.settings, self._context.writer, self._context.start, environment, project)

    def unbind(self) -> Place:
        """Unbind this project and return what it belonged to. No note is touched."""
        from vaultkeeper.environments.bindings import unbind

        return unbind(self._context.settings, self._context.writer, self._context.start)
