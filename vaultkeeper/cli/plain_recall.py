"""A recall that is only words and flags, answered without Click, which takes a seventh of its time to load."""

import os
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vaultkeeper.cli.console import Console
from vaultkeeper.cli.hits import print_hits
from vaultkeeper.search.options import Mode

if TYPE_CHECKING:
    from vaultkeeper.index.reconcile import Cache

_KEYWORD, _JSON, _QUIET = _FLAGS = ("--keyword", "--json", "--quiet")


def is_plain(arguments: Sequence[str]) -> bool:
    """Tell whether a command line is such a one. Anything else that starts with a dash is for Click."""
    if arguments[0] != "recall":
        return False
    words = _words(arguments)
    return bool(words) and not any(word.startswith("-") for word in words)


def main(arguments: Sequence[str], cache: "Cache | None" = None) -> int:
    """Run one on this process's own streams, and return its exit status."""
    return run(arguments, Console(sys.stdout, sys.stderr, os.environ, cache=cache))


def run(arguments: Sequence[str], console: Console) -> int:
    """Run one on a console, and return its exit status."""
    console.json = _JSON in arguments
    console.quiet = _QUIET in arguments
    mode = Mode.KEYWORD if _KEYWORD in arguments else Mode.HYBRID

    def recall() -> int:
        hits = console.open().recall(query_of(_words(arguments)), mode=mode)
        print_hits(console, hits, budget=None)
        return 0

    return console.attempt(recall)


def query_of(words: Sequence[str]) -> str:
    """Join the words of a query as the shell has split them."""
    if len(words) == 1:
        return words[0]
    return " ".join(map(_requoted, words))


def _words(arguments: Sequence[str]) -> list[str]:
    return [argument for argument in arguments[1:] if argument not in _FLAGS]


def _requoted(argument: str) -> str:
    """Put back the quotation marks that the shell took from path:"Daily notes" or -"red kiln"."""
    if " " not in argument:
        return argument
    return re.sub(r'^(-?(?:path|file):|-(?=\w\w))([^\s"(:]+ [^":]+)$', r'\1"\2"', argument)
