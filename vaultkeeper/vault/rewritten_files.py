"""Finding the excluded files that were renamed with so large an edit that git sees a deletion and a new file."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from vaultkeeper.system.git import GitFailed
from vaultkeeper.system.git_history import History, Turnover
from vaultkeeper.vault.file_kinds import TEXT_ENDINGS
from vaultkeeper.vault.telling_lines import lines_in, telling_lines, words_in
from vaultkeeper.vault.text import decode


def rewritten(history: History, turnover: Turnover, is_excluded: Callable[[str], object]) -> list[tuple[str, str]]:
    """Pair each excluded file that has gone with each new one that holds a telling line of it, or most of its words.

    A line that was in sight anyway, as one from a template is, does not count. Raises GitFailed.
    """
    deleted = [path for path in _texts_among(turnover.deleted) if is_excluded(path)]
    if not deleted:
        return []
    old = _lines(history.contents(turnover.before, deleted), telling_lines)
    added = history.contents(turnover.after, _texts_among(turnover.added))
    new = _lines(added, lines_in)
    reworded = _reworded(old, _lines(added, telling_lines))
    shared = _all_of(old) & _all_of(new)
    if shared:
        with suppress(GitFailed):  # in doubt, no line was
            in_sight = [path for path in history.files_with(turnover.before, shared) if not is_excluded(path)]
            shared -= _all_of(_lines(history.contents(turnover.before, in_sight), lines_in))
    holders = {path: lines & shared for path, lines in new.items() if lines & shared}
    holding = [(gone, path) for gone in old for path, lines in holders.items() if not lines.isdisjoint(old[gone])]
    return list(dict.fromkeys(holding + reworded))


def _reworded(old: Mapping[str, set[str]], new: Mapping[str, set[str]]) -> list[tuple[str, str]]:
    """Pair the files whose changed lines have mostly the same words, as when each has been touched."""
    unchanged = _all_of(old) & _all_of(new)
    new_words = {path: words_in(lines - unchanged) for path, lines in new.items()}
    pairs = []
    for gone, lines in old.items():
        before = words_in(lines - unchanged)
        for path, after in new_words.items():
            if 2 * len(before & after) > max(len(before), len(after)):
                pairs.append((gone, path))
    return pairs


def _texts_among(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if path.endswith(TEXT_ENDINGS)]


def _lines(contents: Mapping[str, bytes], lines_of: Callable[[str], set[str]]) -> dict[str, set[str]]:
    return {path: lines_of(decode(data)) for path, data in contents.items()}


def _all_of(lines: Mapping[str, set[str]]) -> set[str]:
    return {line for each in lines.values() for line in each}
