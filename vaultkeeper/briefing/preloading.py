"""Loading a briefing's code and memories while a large store is still being scanned on another core."""

from vaultkeeper.memory.preloading import preload
from vaultkeeper.memory.read_ahead import read_memories_ahead
from vaultkeeper.store.context import Context

_FOR_ANY_BRIEFING = (
    "briefing.summary",
    "memory.similarity",
    "memory.earlier_wordings",
    "memory.code_refs",
    "memory.code_history",
)
_WITH_A_MODEL = (
    "memory.memory_vectors",
    "providers.local",
    "briefing.topic_fits",
    "search.meaning",
    "index.segment_reader",
)


def load_while_scanning(context: Context) -> None:
    """Load for as long as the first read would only wait. On a small store that is no time at all."""
    modules = list(_FOR_ANY_BRIEFING)
    if context.settings.embeddings:
        modules += _WITH_A_MODEL
    preload(context.cache, modules)
    read_memories_ahead(context)
