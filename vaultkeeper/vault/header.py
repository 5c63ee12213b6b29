"""Reading a note's frontmatter, with every scalar kept as typed and every property's lines known."""

import re
from itertools import islice
from typing import NamedTuple

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import limits
from vaultkeeper.vault.hiding_marks import find_mark, is_misspelt_private
from vaultkeeper.vault.note import Problem, ProblemKind, Scope
from vaultkeeper.vault.properties import Properties, Property, value_form
from vaultkeeper.vault.text import decode_with_nuls, is_text

_MOST_RULES_TRIED = 8
_OPENING = lazy_pattern(r"(?:[ \t]*\n)*---[ \t]*\n")
_CLOSING = lazy_pattern(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_KEY_LINE = lazy_pattern(r"^([^\W\d][\w .-]{0,60}):(?:[ \t]|$)", re.MULTILINE)
_TIGHT_KEY_LINE = lazy_pattern(r"[ \t]*([^\W\d][\w-]{0,60})[ \t]*[:=](?!//)")
# YAML counts these as line breaks and editors do not, which would shift every line number after them.
_OTHER_BREAKS = lazy_pattern("[\x85\u2028\u2029]")


class Header(NamedTuple):
    """A note's header. It takes up the first `lines` lines and `size` characters; both are 0 if there is none.

    With a `problem`, `properties` holds what could be read line by line, and must not be edited.
    `private` and `personal` are what the note says of itself, however badly; `vault.audience` decides what follows.
    `stray_personal` is the line of a mark that makes it personal from outside the properties.
    """

    properties: Properties
    lines: int = 0
    size: int = 0
    problem: Problem | None = None
    private: bool = False
    personal: bool = False
    stray_personal: int | None = None


def read_header(text: str) -> Header:
    """Read the header of a decoded note. Never raises: text between rules that is only prose is no header."""
    header = _read(text)
    scopes = [value_form("scope", scope) for scope in header.properties.all("scope")]
    misspelt = any(header.properties.flag(key) for key in header.properties.texts if is_misspelt_private(key))
    private = header.private or misspelt or "private" in scopes
    header = header._replace(private=private, personal=Scope.PERSONAL in scopes)
    mark = None if header.private else find_mark(text, header.size)
    if not mark:
        return header
    if not mark.private:
        if not mark.is_field and not header.personal:
            header = header._replace(stray_personal=mark.line)
        return header._replace(personal=True)
    if mark.is_field:
        return header._replace(private=True)
    problem = header.problem or Problem(
        ProblemKind.HEADER, "`private` is not among the properties of a sound header", mark.line
    )
    properties = _displaced_properties(text) or header.properties
    return header._replace(properties=properties, private=True, problem=problem)


def below_header(text: str) -> str:
    """Return a record's text without its header, sound or not. It spares loading the YAML parser."""
    opening = _OPENING.match(text)
    if opening and _KEY_LINE.match(text, opening.end()) and (closing := _CLOSING.search(text, opening.end())):
        return text[closing.end() :]
    return text[read_header(text).size :]


def marked_in_any_reading(header: Header, data: bytes) -> Header:
    """Return a file's header with the marks that its NULs may disguise. A secret that cannot be masked is one too."""
    if b"\0" not in data:
        return header
    from vaultkeeper.vault.stray_nuls import disguises_secret, readings

    text = decode_with_nuls(data)
    headers = [header, *map(read_header, readings(text))]
    private = any(each.private for each in headers) or (is_text(data) and disguises_secret(text))
    return header._replace(private=private, personal=any(each.personal for each in headers))


def _displaced_properties(text: str) -> Properties | None:
    """Read a private header that has been pushed down. Its id, key and aliases say what else must be hidden."""
    for rule in islice(re.finditer(r"(?m)^\ufeff*(?=---)", text), _MOST_RULES_TRIED):
        header = _read(text[rule.end() :])
        if header.private:
            return header.properties
    return None


def _read(text: str) -> Header:
    opening = _OPENING.match(text)
    if not opening:
        return Header(Properties())
    first = text.count("\n", 0, opening.end())
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        source = text[opening.end() :].lstrip("\n").partition("\n\n")[0]
        return _broken(source, first, Problem(ProblemKind.HEADER, "the header has no closing ---", first))
    source = _OTHER_BREAKS.sub(" ", text[opening.end() : closing.start()])
    if len(source) > limits.HEADER_CHARACTERS:
        return _broken(
            source, first, Problem(ProblemKind.HEADER, f"the header is over {limits.HEADER_CHARACTERS:,} characters", 1)
        )
    parsed = _parse(source, first)
    if isinstance(parsed, Problem):
        return _broken(source, first, parsed)
    properties = Properties(parsed)
    if not properties.items and source.strip() and not re.search(r"^\s*#\s*[\w-]+:", source, re.MULTILINE):
        return Header(Properties())  # a Markdown heading between two rules reads as a YAML comment
    return Header(properties, first + source.count("\n") + 1, closing.end(), private=properties.flag("private"))


def _parse(source: str, first_line: int) -> list[Property] | Problem:
    from vaultkeeper.vault.header_yaml import parse_properties

    return parse_properties(source, first_line)


def _broken(source: str, first: int, problem: Problem) -> Header:
    """Keep what can be read of a header that does not parse, so that one slip does not change a note's id."""
    starts = [match.start() for match in _KEY_LINE.finditer(source, 0, limits.HEADER_CHARACTERS)]
    private = "private" in source.lower()
    if not starts and not _TIGHT_KEY_LINE.match(source):
        return Header(Properties())
    found: list[Property] = []
    for start, end in zip(starts[:200], [*starts[1:], limits.HEADER_CHARACTERS], strict=False):
        line = first + source.count("\n", 0, start)
        parsed = _parse(source[start:end].expandtabs(2), line)
        if isinstance(parsed, Problem):
            key, _, rest = source[start:end].partition("\n")[0].partition(":")
            parsed = [Property(key, rest.strip(), line, line + 1)]
        found += parsed
    return Header(Properties(found), problem=problem, private=private)
