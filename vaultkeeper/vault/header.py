"""Reading a note's frontmatter, with every scalar kept as typed and every property's lines known."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import limits
from vaultkeeper.vault.hiding_marks import find_mark, is_misspelt_private
from vaultkeeper.vault.note import Problem, ProblemKind, Scope, Value
from vaultkeeper.vault.properties import Properties, Property, key_form, value_form
from vaultkeeper.vault.text import decode_with_nuls, is_text

_MOST_RULES_TRIED = 8
_OPENING = lazy_pattern(r"(?:[ \t]*\n)*---[ \t]*\n")
_CLOSING = lazy_pattern(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_KEY_LINE = lazy_pattern(r"^([^\W\d][\w .-]{0,60}):(?:[ \t]|$)", re.MULTILINE)
_TIGHT_KEY_LINE = lazy_pattern(r"[ \t]*([^\W\d][\w-]{0,60})[ \t]*[:=](?!//)")
# YAML counts these as line breaks and editors do not, which would shift every line number after them.
_OTHER_BREAKS = lazy_pattern("[\x85\u2028\u2029]")
_HANDLER = YAMLHandler()


class Header(NamedTuple):
    """A note's header. It takes up the first `lines` lines and `size` characters; both are 0 if there is none.

    With a `problem`, `properties` holds what could be read line by line, and must not be edited.
    `private` and `personal` are what the note says of itself, however badly; `vault.audience` decides what follows.
    """

    properties: Properties
    lines: int = 0
    size: int = 0
    problem: Problem | None = None
    private: bool = False
    personal: bool = False


class _Unfit(yaml.YAMLError):
    """Valid YAML that is not a usable header."""

    def __init__(self, problem: str, line: int) -> None:
        self.problem, self.line = problem, line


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
        return header._replace(personal=True)
    problem = header.problem or Problem(
        ProblemKind.HEADER, "`private` is not among the properties of a sound header", mark.line
    )
    properties = _displaced_properties(text) or header.properties
    return header._replace(properties=properties, private=True, problem=problem)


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
    try:
        properties = Properties(_parse(source, first))
    except yaml.YAMLError as error:
        return _broken(source, first, _problem_of(error, source, first))
    if not properties.items and source.strip() and not re.search(r"^\s*#\s*[\w-]+:", source, re.MULTILINE):
        return Header(Properties())  # a Markdown heading between two rules reads as a YAML comment
    return Header(properties, first + source.count("\n") + 1, closing.end(), private=properties.flag("private"))


def _parse(source: str, first_line: int) -> list[Property]:
    found: list[Property] = _HANDLER.load(source, Loader=lambda text: _Loader(text, first_line))
    return found


def _problem_of(error: yaml.YAMLError, source: str, first: int) -> Problem:
    if isinstance(error, _Unfit):
        return Problem(ProblemKind.HEADER, error.problem, first + error.line + 1)
    mark = getattr(error, "problem_mark", None)
    context = getattr(error, "context_mark", None)
    if context and re.search("flow|quoted|simple key", getattr(error, "context", None) or ""):
        mark = context  # where the bracket or quote was opened, not where the parser gave up
    line = min(mark.line, source.count("\n") - 1) if mark else 0
    reason = getattr(error, "problem", None) or getattr(error, "reason", "")
    return Problem(ProblemKind.HEADER, f"the header is not valid YAML ({reason})", first + line + 1)


def _broken(source: str, first: int, problem: Problem) -> Header:
    """Keep what can be read of a header that does not parse, so that one slip does not change a note's id."""
    starts = [match.start() for match in _KEY_LINE.finditer(source, 0, limits.HEADER_CHARACTERS)]
    private = "private" in source.lower()
    if not starts and not _TIGHT_KEY_LINE.match(source):
        return Header(Properties())
    found: list[Property] = []
    for start, end in zip(starts[:200], [*starts[1:], limits.HEADER_CHARACTERS], strict=False):
        line = first + source.count("\n", 0, start)
        try:
            found += _parse(source[start:end].expandtabs(2), line)
        except yaml.YAMLError:
            key, _, rest = source[start:end].partition("\n")[0].partition(":")
            found.append(Property(key, rest.strip(), line, line + 1))
    return Header(Properties(found), problem=problem, private=private)


def _end_of(event: Any) -> tuple[int, int]:
    return event.end_mark.line, event.end_mark.column


class _Loader:
    """Builds properties from libyaml's events, which carry positions and can be counted before they cost."""

    def __init__(self, source: str, first_line: int) -> None:
        self._lines = source.split("\n")
        self._first_line = first_line
        self._events: Iterator[Any] = yaml.parse(source, Loader=yaml.CBaseLoader)
        self._anchors: dict[str, tuple[Value, int]] = {}
        self._values = 0
        self._end = (0, 0)

    def dispose(self) -> None:
        """Nothing is held; PyYAML calls this on every loader."""

    def get_single_data(self) -> list[Property]:
        """Return the top-level properties. Raises YAMLError."""
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return []
        root = next(self._events)
        if not isinstance(root, yaml.MappingStartEvent):
            raise _Unfit("the header is not a list of `key: value` lines", root.start_mark.line)
        found: dict[str, Property] = {}
        while not isinstance(key := next(self._events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise _Unfit("a property's name must be plain text", _end_of(key)[0])
            if key.value in found:
                raise _Unfit(f"the property {key.value[:60]!r} is given twice", _end_of(key)[0])
            found[key.value] = self._property(key)
        if len(list(self._events)) > 2:
            raise _Unfit("the header holds a second YAML document", self._end[0] + 1)
        return list(found.values())

    def _property(self, key: Any) -> Property:
        value = self._value(next(self._events), 1)
        line, column = self._end
        if column == 0:  # a block scalar ends at the start of the line after it
            line, column = line - 1, len(self._lines[line - 1])
        rest = self._lines[line][column:]
        if value is None and key_form(key.value) == "tags" and re.match(r"\s*#\w", rest):
            value, rest = rest.strip(), ""  # `tags: #a #b` is a comment to YAML and tags to its author
        return Property(key.value, value, self._first_line + key.start_mark.line, self._first_line + line + 1, rest)

    def _value(self, event: Any, depth: int) -> Value:
        before = self._values
        self._values += 1
        value: Value
        line, end = event.start_mark.line, _end_of(event)
        if isinstance(event, yaml.ScalarEvent):
            self._end = end
            value = event.value if event.style or event.value not in ("", "~", "null") else None
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _Unfit("a value that starts with * needs quotes", line)
            self._end = end
            value, size = self._anchors[event.anchor]
            self._values += size
        else:
            value = self._collection(event, depth)
        if self._values > limits.HEADER_VALUES:
            raise _Unfit(f"the header holds over {limits.HEADER_VALUES:,} values", line)
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            # Longer text counts as more values, and so does each level, or aliases could multiply either.
            self._anchors[event.anchor] = (value, 2 * (self._values - before) + len(str(value)) // 50)
        return value

    def _collection(self, start: Any, depth: int) -> Value:
        if depth > limits.HEADER_DEPTH:
            raise _Unfit(f"the header is nested over {limits.HEADER_DEPTH} deep", start.start_mark.line)
        items: list[Value] = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            items.append(self._value(event, depth + 1))
        if start.flow_style:
            self._end = _end_of(event)
            typed: str = self._lines[start.start_mark.line][start.start_mark.column : self._end[1]]
            if re.fullmatch(r"\[\[[^\[\]]*\]\]|\{\{[^{}]*\}\}", typed):
                return typed  # an unquoted wikilink or template field, not a collection in a collection
        if isinstance(start, yaml.SequenceStartEvent):
            return items
        return {str(key): value for key, value in zip(items[::2], items[1::2], strict=True)}
