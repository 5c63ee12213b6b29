"""Three-way merging of headers, property by property, each keeping the lines that its author typed."""

import json
import math
from collections import Counter
from typing import NamedTuple

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import names
from vaultkeeper.vault.dates import stated_time
from vaultkeeper.vault.header import Header
from vaultkeeper.vault.note import Value
from vaultkeeper.vault.properties import Properties, Property, key_form, split_cues, texts_in, value_form
from vaultkeeper.vault.task_header import read_task_header
from vaultkeeper.vault.text import caseless

_PLAIN = lazy_pattern(r"-?\w(?:[\w ./+-]|:(?=\d))*")
_LISTS = (
    "tags",
    "aliases",
    "cues",
    "inherited_cues",
    "cssclasses",
    "blocked_by",
    "paths",
    "except",
    "files",
    "anchors",
    "sources",
    "supersedes",
    "corrects",
    "holds_with",
)


class MergedHeader(NamedTuple):
    """The lines between the rules where the first side wins, where the second does, and the contested keys."""

    kept: list[str]
    other: list[str]
    contested: list[str]


class _Part(NamedTuple):
    lines: list[str]
    property: Property | None = None

    def value(self) -> Value:
        found = self.property.value if self.property else None
        return value_form("status", found) if isinstance(found, str) and self.key() == "status" else found

    def key(self) -> str:
        return key_form(self.property.key) if self.property else ""


_ABSENT = _Part([])


def merge_headers(*versions: tuple[list[str], Header]) -> MergedHeader:
    """Merge the base, first and second version, each given as the note's lines and its header."""
    base, first, second = (_parts(*version) for version in versions)
    order = list(first)
    for before, name in zip([None, *second], second, strict=False):
        if name not in first:
            order.insert(order.index(before) + 1 if before else 0, name)
    merged = MergedHeader([], [], [])
    for name in order:
        old, ours, theirs = (parts.get(name, _ABSENT) for parts in (base, first, second))
        agreed = _merge_part(old, ours, theirs)
        if agreed is None:
            merged.kept.extend(ours.lines)
            merged.other.extend(theirs.lines)
            merged.contested.append(name[0])
        else:
            merged.kept.extend(agreed)
            merged.other.extend(agreed)
    return merged


def _parts(lines: list[str], header: Header) -> dict[tuple[str, int], _Part]:
    """Split a header into its properties and its comment lines, numbering those of the same name."""
    starts = {item.first: item for item in header.properties.items}
    parts, seen = {}, Counter[str]()
    at = next((number + 1 for number, line in enumerate(lines[: header.lines]) if line.strip()), 0)
    while at < header.lines - 1:
        part = _Part(lines[at : starts[at].end], starts[at]) if at in starts else _Part([lines[at]])
        name = part.key() or f"#{lines[at]}"
        seen[name] += 1
        parts[name, seen[name]] = part
        at += len(part.lines)
    return parts


def _merge_part(old: _Part, ours: _Part, theirs: _Part) -> list[str] | None:
    """Return the lines that both sides' changes come to, or None if they contest the part."""
    if ours.lines == old.lines:
        return theirs.lines
    if theirs.lines == old.lines or theirs.value() in (old.value(), ours.value()):
        return ours.lines
    if ours.value() == old.value():
        return theirs.lines
    if not old.property and ours.key() == theirs.key() == "created":  # each first edit wrote down its own file's time
        return min(ours, theirs, key=_time_of).lines
    model = ours if ours.property else theirs
    if not model.property or not _is_flat_list(model.key(), [old.value(), ours.value(), theirs.value()]):
        return None
    typed = "\n".join([*ours.lines, *theirs.lines])
    items = [_spelled(member, typed) for member in _merge_members(old, ours, theirs)]
    is_inline = len(model.lines) == 1 and "[[" not in typed
    return _list_lines(model.lines[0], model.property.comment, items, is_inline=is_inline)


def _time_of(part: _Part) -> float:
    return stated_time({part.key(): list(texts_in(part.value()))}, part.key()) or math.inf


def _is_flat_list(key: str, values: list[Value]) -> bool:
    """Tell whether a property's versions are lists of scalars, where a lone scalar counts as a list of one."""
    if key not in _LISTS and not any(isinstance(value, list) for value in values):
        return False
    items: list[Value] = []
    for value in values:
        if isinstance(value, list):
            items += value
        else:
            items.append(value)
    return not any(isinstance(item, list | dict) for item in items)


def _merge_members(old: _Part, ours: _Part, theirs: _Part) -> list[str]:
    """Return the members that either side added or both kept, the first side's before the others."""
    before, first, second = _members(old), _members(ours), _members(theirs)
    in_both = first.keys() & second.keys()
    first |= {form: second[form] for form in in_both if first[form] == before.get(form)}  # as the second respelled it
    members = [text for form, text in (second | first).items() if form not in before or form in in_both]
    return sorted(members, key=lambda text: text not in first.values())


def _spelled(member: str, typed: str) -> str:
    """Return a member as YAML, in quotes if it needs them or was `typed` with them."""
    if _PLAIN.fullmatch(member) and not _is_quoted(member, typed):
        return member
    return json.dumps(member, ensure_ascii=False)


def _list_lines(first_line: str, comment: str, items: list[str], *, is_inline: bool) -> list[str]:
    """Write a list under the key and indentation of `first_line`. An empty one is left out."""
    if not items:
        return []
    start = first_line.partition(":")[0]
    if is_inline:
        return [f"{start}: [{', '.join(items)}]{comment}"]
    indent = start.removesuffix(start.lstrip())
    return [f"{start}:{comment}", *(f"{indent}  - {item}" for item in items)]


def _is_quoted(text: str, typed: str) -> bool:
    """Quotes decide whether Obsidian reads `12` or `true` as text."""
    return f'"{text}"' in typed or f"'{text}'" in typed


def _members(part: _Part) -> dict[str, str]:
    """Return a list's members by what makes two the same: a link is the note that it leads to."""
    properties, key = Properties([part.property] if part.property else []), part.key()
    if key == "tags":
        return {caseless(tag): tag for tag in properties.tags()}
    if key == "cues":
        return {caseless(cue): cue for text in properties.all(key) for cue in split_cues(text)}
    texts = properties.aliases() if key == "aliases" else properties.all(key)
    texts = read_task_header(properties).links.splitlines() if key == "blocked_by" else texts
    return {names.link_key(text[2:-2]) if text[:2] == "[[" else text: text for text in texts}
