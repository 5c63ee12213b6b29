"""Telling which changed files are renames or copies of hidden ones, with or without edits."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system import git
from vaultkeeper.vault.audience import Audience, legible
from vaultkeeper.vault.telling_lines import lines_in, telling_lines, words_in
from vaultkeeper.vault.text import decode

COMPARED_BYTES = 200_000


class Original(NamedTuple):
    """One version of a hidden file, as checksums of its telling lines and their words."""

    path: str
    audience: int
    lines: list[int]
    words: list[int]

    @classmethod
    def of(cls, path: str, audience: Audience, data: bytes) -> "Original":
        """Take a file's checksums."""
        lines = telling_lines(text_of(data))
        return cls(path, audience, sorted(_checksums(lines)), sorted(_checksums(words_in(lines))))


def text_of(data: bytes) -> str:
    """Return as much of any file as is compared."""
    return decode(legible(data[:COMPARED_BYTES]))


def copied_in(
    text: str, originals: Collection[Original], gone: Collection[str], in_sight: Callable[[set[str]], set[str]]
) -> Iterator[Original]:
    """Yield the originals of which a text holds most lines, or that gave it most of its own.

    Of one that is `gone`, a single line or mostly the same words will do. `in_sight` picks the lines that a visible
    file held already, as those of a template or a licence, which do not count.
    """
    lines, own = lines_in(text), telling_lines(text)
    hidden = {checksum for original in originals for checksum in original.lines}
    known = in_sight({line for line in lines if _checksum(line) in hidden})
    held, common, own = _checksums(lines - known), _checksums(known), own - known
    words = _checksums(words_in(own))
    for original in originals:
        shared = len(held.intersection(original.lines))
        if shared and 2 * shared > min(len(set(original.lines) - common), len(own)):
            yield original
        elif original.path in gone:
            same_words = len(words.intersection(original.words))
            if shared or 2 * same_words > max(len(words), len(original.words)):
                yield original


def copies_by_git(checkout: Path, *commits: str) -> list[tuple[str, str]]:
    """Return the old and new path of what git takes for a rename or a copy, between two commits or since one."""
    options = ("--name-status", "--find-copies-harder", "--diff-filter=RC", "--relative", "-z")
    fields = _answer(checkout, "diff", *options, *commits, "--").split("\0")
    return list(zip(fields[1::3], fields[2::3], strict=False))


def deleted_between(checkout: Path, since: str, commit: str) -> Iterator[tuple[str, bytes]]:
    """Yield each file that some commits deleted or renamed, with what it last held."""
    options = ("--no-show-signature", "--format=%x01%P", "--name-only", "--no-renames", "--diff-filter=D", "--relative")
    for entry in _answer(checkout, "log", *options, "-z", f"{since}..{commit}", "--").split("\x01")[1:]:
        parent, _, paths = entry.partition("\0")
        yield from git.contents_at(checkout, parent, paths.removeprefix("\n").split("\0")).items()


def files_at(checkout: Path, commit: str) -> list[str]:
    """Return the files of a commit."""
    return _answer(checkout, "ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]


def files_with(checkout: Path, commit: str, lines: Collection[str]) -> list[str]:
    """Return the files of a commit that hold any of some lines."""
    patterns = "\n".join(line for line in lines if line.isprintable())
    if not patterns:
        return []
    found = _answer(checkout, "grep", "--no-color", "-lzF", "-f", "-", commit, "--", given=patterns)
    return [name.removeprefix(f"{commit}:") for name in found.split("\0")[:-1]]


def _answer(checkout: Path, *arguments: str, given: str = "") -> str:
    with suppress(git.GitFailed):
        return git.output_of(checkout, *arguments, given=given)
    return ""


def _checksums(texts: Iterable[str]) -> set[int]:
    return set(map(_checksum, texts))


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
