"""Telling memories so that one which has perhaps replaced another comes before it, and the older is marked."""

from collections.abc import Iterable, Iterator

from vaultkeeper.briefing.memory_lines import LINE_BYTES, MemoryLines
from vaultkeeper.memory.neighbours import Neighbours
from vaultkeeper.store.live_memories import LiveMemory


def with_newer(neighbours: Neighbours, memories: Iterable[LiveMemory]) -> Iterator[LiveMemory]:
    """Yield each memory once, after those that have perhaps replaced it, whether or not they were given."""
    told = set()
    for memory in memories:
        for each in neighbours.newest_first(memory):
            if each not in told:
                told.add(each)
                yield each


def marked_lines(
    lines: MemoryLines, neighbours: Neighbours, memories: Iterable[LiveMemory], size: int = LINE_BYTES
) -> Iterator[str]:
    """Yield a line for each memory, looking for a newer one only when the line is wanted."""
    for memory in memories:
        yield from lines.of([(memory.snapshot, memory.doc)], size, neighbours.marks(memory))
