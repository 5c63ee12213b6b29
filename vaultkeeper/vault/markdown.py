"""What mistune needs in order to read Obsidian's Markdown."""

import re
from typing import Any

import mistune

LONGEST_RENDERED = 300_000


def _wikilinks(md: mistune.Markdown) -> None:
    """Take wikilinks before links and emphasis can split them."""

    def take(_: object, match: re.Match[str], state: Any) -> int:
        state.append_token({"type": "wikilink", "raw": match[0]})
        return match.end()

    md.inline.register("wikilink", r"!?\[\[(?:[^\[\]\n]|\[[^\[\]\n]*\])+\]\]", take, before="link")


PLUGINS: list[Any] = ["strikethrough", "mark", "table", "task_lists", _wikilinks]
