"""`memory.embeddings`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vaultkeeper.store.context import Context

if TYPE_CHECKING:
    from vaultkeeper.memory.embeddings import EmbeddingStatus


class Embeddings:
    """The model is chosen for the whole machine; `status` and `refresh` cover the notes in reach."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def enable(
        self,
        provider: str = "local",
        *,
        model: str | None = None,
        url: str | None = None,
        key_variable: str | None = None,
        refresh: bool = True,
    ) -> EmbeddingStatus:
        """Check that a model works, use it from now on and, with `refresh`, embed the notes."""
        from vaultkeeper.memory.embeddings import enable

        enable(self._context, provider, model, url, key_variable)
        return self.refresh() if refresh else self.status()

    def status(self) -> EmbeddingStatus:
        """Return the model, whether it answers, and how many notes have vectors."""
        from vaultkeeper.memory.embeddings import embedding_status

        return embedding_status(self._context)

    def refresh(self) -> EmbeddingStatus:
        """Embed the notes that are waiting. If interrupted, it carries on from there next time."""
        from vaultkeeper.memory.embeddings import fetch_and_refresh

        fetch_and_refresh(self._context)
        return self.status()

    def keep_current(self) -> None:
        """Embed the notes in reach at low priority, whenever a model on this machine is enabled. Never returns.

        It is for a daemon thread of a process that is running anyway.
        """
        from vaultkeeper.memory.background_embedding import keep_embedding

        keep_embedding(self._context)

    def disable(self) -> EmbeddingStatus:
        """Go back to keywords alone. `init` and `connect` leave it so."""
        from vaultkeeper.memory.embeddings import disable

        disable(self._context)
        return self.status()
