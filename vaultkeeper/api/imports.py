"""`memory.imports`."""

import os
from datetime import date

from vaultkeeper.importers.conversation_import import Selection, import_history
from vaultkeeper.importers.hidden_files import visible_imports
from vaultkeeper.importers.unrecorded import trust_conversations
from vaultkeeper.memory.inventory import Imported
from vaultkeeper.store.context import Context


class Imports:
    """Other tools' conversations and memory files. Each method returns one record for each source."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def history(
        self,
        host: str,
        *,
        source: str | os.PathLike[str] | None = None,
        session: str | None = None,
        after: str | date | None = None,
        limit: int | None = None,
        dry_run: bool = False,
    ) -> list[Imported]:
        """Make this project's conversations with a host searchable on this machine."""
        return import_history(self._context, host, Selection(source, session, after, limit), dry_run=dry_run)

    def markdown(
        self, path: str | os.PathLike[str], *, dry_run: bool = False, all_notes: bool = False
    ) -> list[Imported]:
        """Bring in a file, a folder's memory files, or `all_notes` under it. Warnings name what is passed over."""
        from vaultkeeper.importers.markdown import import_markdown

        return import_markdown(self._context, path, dry_run=dry_run, all_notes=all_notes)

    def status(self) -> list[Imported]:
        """Return all that has been imported, and is not hidden."""
        return visible_imports(self._context)

    def trust(self) -> list[Imported]:
        """Have the conversations searched of which no transcript says what the agent was shown. Only for a person."""
        return trust_conversations(self._context)
