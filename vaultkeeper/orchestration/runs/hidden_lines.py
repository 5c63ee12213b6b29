"""What a run said is a copy of any note that it repeats or that its agent was shown, and follows that out of sight."""

from collections.abc import Collection, Sequence

from vaultkeeper.memory.purged_words import PurgedWords
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.repeats import repeating_hidden
from vaultkeeper.store.retellings import withheld_among
from vaultkeeper.vault.answers import HIDDEN


def without_hidden_lines(context: Context, texts: Sequence[str]) -> list[str]:
    """Return the texts with a mark in place of each line that repeats a hidden or a purged note."""
    lines = list({line for text in texts for line in text.split("\n") if line.strip()})
    hidden = context.read(lambda store: repeating_hidden(context.settings, store, lines), Extent.OWN)
    purged = PurgedWords(context.settings)

    def shown(line: str) -> str:
        return HIDDEN if line in hidden else purged.erased_from(line)

    return ["\n".join(map(shown, text.split("\n"))) for text in texts]


def withheld_runs(context: Context, run_ids: Collection[str]) -> Collection[str]:
    """Return those of some runs whose output the caller may not see, since it may retell a hidden note."""
    if not context.settings.sees_as_agent or not run_ids:
        return ()
    return context.read(lambda store: withheld_among(context.settings, store, run_ids), Extent.OWN)
