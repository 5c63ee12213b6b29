"""What a run said is a copy of any note that it repeats or that its agent was shown, and follows that out of sight."""

import re
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from vaultkeeper.memory.purged_words import PurgedWords
from vaultkeeper.orchestration.runs.checkouts import documents_around
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.store.repeats import recorded_words, repeating_hidden, repeating_outputs
from vaultkeeper.store.retellings import withheld_among
from vaultkeeper.store.store import Store
from vaultkeeper.vault.answers import HIDDEN
from vaultkeeper.vault.masks import HIDDEN_FILE


def without_hidden_lines(context: Context, requests: Sequence[str]) -> list[str]:
    """Return what a user asked of some runs, with a mark for the caller in place of each line that is a copy."""
    lines = list({line for text in requests for line in text.split("\n") if line.strip()})
    if not context.settings.sees_as_agent or not lines:
        return list(requests)
    hidden = context.read(lambda store: repeating_hidden(context.settings, store, lines), Extent.OWN)
    masked = ["\n".join(HIDDEN if line in hidden else line for line in text.split("\n")) for text in requests]
    return without_purged_lines(context, masked)


def without_purged_lines(context: Context, texts: Sequence[str]) -> list[str]:
    """Return the texts with a mark for an agent in place of each line that repeats a purged note."""
    if not context.settings.sees_as_agent:
        return list(texts)
    return list(map(PurgedWords(context.settings).erased_from, texts))


def without_hidden_names(context: Context, texts: Sequence[str]) -> list[str]:
    """Return what runs said with a mask for an agent in place of each hidden file's or folder's name.

    It goes by what `withheld_runs` has found hidden.
    """
    if not context.settings.sees_as_agent or not any(texts):
        return list(texts)
    from vaultkeeper.store.hidden_names import pattern_of_hidden_names

    pattern = pattern_of_hidden_names(context, "\n".join(texts), documents_around(context, ()))
    if pattern is None:
        return [text and HIDDEN for text in texts]
    if not pattern:
        return list(texts)
    return [re.sub(pattern, HIDDEN_FILE, text) for text in texts]


def withheld_runs(context: Context, run_ids: Collection[str], output_of: Callable[[str], str]) -> Collection[str]:
    """Return those of some runs whose output the caller may not see, since it repeats or may retell a hidden note."""
    settings = context.settings
    if not settings.sees_as_agent or not run_ids:
        return ()

    def read(store: Store) -> set[str]:
        retelling = set(withheld_among(settings, store, run_ids))
        others = [run_id for run_id in run_ids if run_id not in retelling]
        return retelling | repeating_outputs(settings, store, others, output_of, documents_around(context, others))

    return context.read(read, Extent.OWN)


def excluded_file_in(context: Context, run_id: str, output: str) -> Path | None:
    """Return an excluded file that is no note, and that a run's output repeats. Only a person may be told."""
    with suppress(sqlite3.Error, OSError), recorded_words(context.settings, context.place()) as record:
        if record:
            return record.excluded.repeated_in(output, documents_around(context, [run_id]))
    return None
