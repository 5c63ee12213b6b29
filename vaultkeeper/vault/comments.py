"""Obsidian's `%% comments %%`, which a person writes for themselves and a reader of the note does not see."""

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault.blocks import scan_blocks

_MARK = "%%"
_CODE_OR_MARK = lazy_pattern(
    r"""(?x)
    \\[\\`%]                                                # an escaped character
    | (?<!`) (`{1,8}+) (?!`)                                # code, which ends with its paragraph at the latest
      (?: [^`\n]++ | \n(?![ \t]*\n) | (?!\1(?!`))`++ ){1,60}+ \1 (?!`)
    | %%
    """
)


def without_comments(text: str) -> str:
    """Return a text less its comments, and less the lines that held nothing else.

    `%%` in code starts no comment. A comment that is never closed runs to the end, as in Obsidian.
    """
    if _MARK not in text:
        return text
    outside_code = _with_code_blocks_blank(text)
    kept = ""
    position = 0
    while found := _CODE_OR_MARK.search(outside_code, position):
        if found[0] != _MARK:
            kept += text[position : found.end()]
            position = found.end()
            continue
        kept += text[position : found.start()]
        closing = text.find(_MARK, found.end())
        if closing < 0:
            return kept.rstrip()
        kept, position = _close_gap(kept, text, closing + len(_MARK))
    return (kept + text[position:]).rstrip()


def _with_code_blocks_blank(text: str) -> str:
    """Return a text of the same length, with spaces for the lines of its code blocks."""
    prose = scan_blocks(text).prose.split("\n")
    return "\n".join(kept.ljust(len(line)) for kept, line in zip(prose, text.split("\n"), strict=True))


def _close_gap(before: str, text: str, after: int) -> tuple[str, int]:
    """Return the text before a comment and the position after it, less the spaces or empty line that it leaves."""
    next_word = after
    while text[next_word : next_word + 1] in (" ", "\t"):
        next_word += 1
    trimmed = before.rstrip(" \t")
    starts_line = not trimmed or trimmed.endswith("\n")
    ends_line = text[next_word : next_word + 1] in ("", "\n")
    if starts_line and ends_line:
        return trimmed, next_word + 1
    if ends_line:
        return trimmed, next_word
    if starts_line or trimmed != before:
        return before, next_word
    return before, after
