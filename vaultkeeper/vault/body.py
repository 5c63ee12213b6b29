"""A note's body as named sections and checkboxes, edited line by line while every other byte stays."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from itertools import takewhile

from vaultkeeper.vault.blocks import scan_blocks
from vaultkeeper.vault.text import LINE_END, decode, split_lines

_CHECKBOX = re.compile(r"(\s*(?:> ?)*)(?:(?:[-*+]|\d+[.)]) *\[(.?)\]|\[([ xX/-])\])(?![(\[:])\s*(\S.*)")
_HEADING = re.compile(r"\\*(#{1,6}) +(.*)")
_BLOCK_ID = re.compile(rb" \^[A-Za-z0-9-]+ *$")
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).){0,5000}?-->|%%.{0,5000}?%%")
HINT = re.compile(r"(?m)^%%[^\n]*%%[ \t]*$")
"""A template's line of advice, which is in every task and is no part of it."""


class State(StrEnum):
    """The state of a checkbox."""

    OPEN = "open"
    STARTED = "started"
    DONE = "done"
    DROPPED = "dropped"

    @property
    def mark(self) -> str:
        """The character between the brackets."""
        return " /x-"[list(State).index(self)]

    @property
    def finished(self) -> bool:
        """Whether nothing is left to do."""
        return self in (State.DONE, State.DROPPED)


_STATES = {state.mark: state for state in State}


@dataclass(frozen=True)
class Item:
    """A checkbox. Items are numbered from 1 in the order of the note, and so are lines."""

    number: int
    text: str
    state: State
    line: int
    indent: int
    details: str
    """The plain lines indented right under it."""


class Body:
    """The bytes of a note whose header takes `header_lines`. `known` names its sections, in their usual order."""

    def __init__(self, data: bytes, header_lines: int, known: Sequence[str] = ()) -> None:
        self._mark, self._raw, self._ending = split_lines(data)
        self._first = header_lines
        self._known = [name.lower() for name in known]
        self._read()

    def to_bytes(self) -> bytes:
        """Return the whole note."""
        return self._mark + b"".join(self._raw)

    def whole(self) -> str:
        """Return all the text after the header."""
        return "\n".join(self.lines[self._first :]).strip("\n")

    @property
    def text_lines(self) -> range:
        """The lines, from 0, after the header."""
        return range(self._first, len(self.lines))

    def set_whole(self, text: str) -> None:
        """Replace all the text after the header."""
        self._splice(self._first, len(self.lines), LINE_END.split(text))

    def span(self, name: str | None) -> range | None:
        """Return the lines, from 0, under a heading; with None, those between the title and the first section."""
        if name is None:
            titles = [at for at, level, text in self._headings[:1] if level == 1 and text not in self._known]
            start = (
                titles[0] + 1 if titles and not "".join(self.lines[self._first : titles[0]]).strip() else self._first
            )
            ends = (at for at, level, text in self._headings if at >= start and (level <= 2 or text in self._known))
            return range(start, next(ends, len(self.lines)))
        for at, level, text in self._headings:
            if text == name.lower():
                ends = (
                    end for end, depth, other in self._headings if end > at and (depth <= level or other in self._known)
                )
                return range(at + 1, next(ends, len(self.lines)))
        return None

    def text(self, name: str | None) -> str:
        """Return a section's text, less a template's `%% hints %%`."""
        lines = [self.lines[at] for at in self.span(name) or ()]
        plain = (line[1:] if line[:1] == "\\" and self._would_be_section(line) else line for line in lines)
        return HINT.sub("", "\n".join(plain)).strip("\n").rstrip()

    def text_outside(self, names: Sequence[str]) -> str:
        """Return all the text that is not in these sections, headings included."""
        spans = [span for name in names if (span := self.span(name)) is not None]
        taken = {at for span in spans for at in range(span.start - 1, span.stop)}
        lines = (line for at, line in enumerate(self.lines) if at >= self._first and at not in taken)
        return HINT.sub("", "\n".join(lines)).strip()

    def prose(self, at: int) -> str:
        """Return a line, from 0, with plain spaces; or "" if it has no text outside code blocks and comments."""
        return self.lines[at].replace("\xa0", " ") if self._prose[at - self._first].strip() else ""

    def set_text(self, name: str | None, text: str) -> None:
        """Replace a section's text, making the section if need be. Nothing in the text can start another.

        Checkboxes that were there stay, after the new text: they are the note's steps, not its prose.
        """
        lines = [
            f"\\{line}" if self._would_be_section(line) else line
            for line in LINE_END.split(text.strip("\r\n").rstrip())
        ]
        lines = _closed(lines) if text.strip() else []
        if (span := self.span(name)) is not None:
            given = {match[4].rstrip() for match in map(_CHECKBOX.match, lines) if match}
            kept = {
                at
                for item in self.items()
                if item.line - 1 in span and item.text not in given
                for at in self.block(item)
            }
            lines += [
                self._raw[at].rstrip(b"\r\n").decode(errors="surrogateescape") for at in sorted(kept) if at in span
            ]
            self._splice(span.start, span.stop, lines + [""] * (span.stop < len(self.lines) and bool(lines or name)))
        elif name and lines:
            self._add_section(name, lines)

    def append(self, name: str, lines: Sequence[str]) -> None:
        """Add lines at the end of a section, making it if need be."""
        if (span := self.span(name)) is None:
            self._add_section(name, lines)
        else:
            self.insert(max((at + 1 for at in span if self.lines[at].strip()), default=span.start), lines)

    def insert(self, at: int, lines: Sequence[str]) -> None:
        """Put lines before the line `at`, counted from 0."""
        self._splice(at, at, lines)

    def extend_line(self, at: int, text: str) -> None:
        """Add text at the end of a line, but before a block id, which must stay last."""
        content = _BLOCK_ID.sub(b"", self._raw[at].rstrip(b"\r\n"))
        self._raw[at] = content + text.encode() + self._raw[at][len(content) :]
        self._read()

    def items(self) -> list[Item]:
        """Return the checkboxes outside code, with or without a list marker. An unknown mark is open."""
        found: list[Item] = []
        for at, line in enumerate(self._prose, self._first):
            if "[" in line and (match := _CHECKBOX.match(line)):
                state = _STATES.get((match[2] or match[3] or " ").lower(), State.OPEN)
                indent = len(match[1].expandtabs(4))
                under = (self._prose[later] for later in range(at - self._first + 1, len(self._prose)))
                details = takewhile(partial(_is_detail, indent), under)
                found.append(
                    Item(
                        len(found) + 1,
                        match[4].rstrip(),
                        state,
                        at + 1,
                        indent,
                        "\n".join(line.strip() for line in details),
                    )
                )
        return found

    def block(self, item: Item) -> range:
        """Return the lines, from 0, of an item and of what is indented under it."""
        end = item.line
        for at in range(item.line, len(self.lines)):
            line = self.lines[at].expandtabs(4)
            if line.strip():
                if len(line) - len(line.lstrip()) <= item.indent:
                    break
                end = at + 1
        return range(item.line - 1, end)

    def change_item(self, item: Item, state: State | None, text: str | None = None) -> None:
        """Change an item's mark, its text, or both."""
        raw = self._raw[item.line - 1]
        opening = raw.index(b"[")
        closing = raw.index(b"]", opening)
        mark = state.mark.encode() if state and state is not item.state else raw[opening + 1 : closing]
        ending = raw[len(_BLOCK_ID.sub(b"", raw.rstrip(b"\r\n"))) :]
        rest = f" {text}".removesuffix(ending.decode().rstrip()).encode() + ending if text else raw[closing + 1 :]
        self._raw[item.line - 1] = raw[: opening + 1] + mark + b"]" + rest
        self._read()

    def take(self, lines: Collection[int]) -> bytes:
        """Remove some lines and return them, each ending in LF."""
        taken = b"".join(self._raw[at].rstrip(b"\r\n") + b"\n" for at in sorted(lines))
        self._raw = [line for at, line in enumerate(self._raw) if at not in lines]
        self._read()
        return taken

    def _add_section(self, name: str, lines: Sequence[str]) -> None:
        later = self._known[self._known.index(name.lower()) + 1 :]
        at = next((at for at, _, text in self._headings if text in later), len(self.lines))
        gap = [""] * (at > self._first and bool(self.lines[at - 1].strip()))
        self.insert(at, [*gap, f"## {name}", *lines, *[""] * (at < len(self.lines))])

    def _splice(self, start: int, stop: int, lines: Sequence[str]) -> None:
        if start and lines and not self._raw[start - 1].endswith((b"\r", b"\n")):
            self._raw[start - 1] += self._ending
        self._raw[start:stop] = [line.encode(errors="surrogateescape") + self._ending for line in lines]
        self._read()

    def _would_be_section(self, line: str) -> bool:
        match = _HEADING.match(line)
        return bool(match and (len(match[1]) <= 2 or _name(match[2]) in self._known))

    def _read(self) -> None:
        self.lines = [decode(line).rstrip("\n") for line in self._raw]
        # Pasting from a web page, or Option-Space, puts no-break spaces where a list or a heading needs plain ones.
        prose, headings = scan_blocks("\n".join(self.lines[self._first :]).replace("\xa0", " "), self._first)
        self._prose = _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), prose).split("\n")
        self._headings = [(line, level, _name(text)) for level, text, line in headings if self.lines[line][:1] == "#"]


def _is_detail(indent: int, line: str) -> bool:
    return line.expandtabs(4)[: indent + 1].isspace() and bool(line.strip()) and not _CHECKBOX.match(line)


def _name(heading: str) -> str:
    name = heading.strip(" #*:").lower().replace("-", " ")
    return {"next steps": "next step", "next": "next step"}.get(name, name)


def _closed(lines: list[str]) -> list[str]:
    """Close a code fence or comment that a text leaves open, or it would swallow the sections after it."""
    fences = sorted(set(re.findall(r"(?m)^ *(`{3,}|~{3,})", "\n".join(lines))), key=len)
    for closer in ([], *([text] for text in (*fences, "-->"))):
        headings = scan_blocks("\n".join([*lines, *closer, "", "# end"])).headings
        if headings and headings[-1].text == "end":
            return lines + closer
    return lines
