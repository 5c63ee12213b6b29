"""Splitting other tools' memory files into pieces that are each worth a note."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.system.local_time import in_local_zone
from vaultkeeper.vault.blocks import scan_blocks
from vaultkeeper.vault.body import Body, State
from vaultkeeper.vault.dates import AmbiguousDate, parse_date
from vaultkeeper.vault.header import Header, read_header
from vaultkeeper.vault.note import Category, Scope
from vaultkeeper.vault.properties import texts_in

_CATEGORY_OF = {
    "user": Category.PROFILE,
    "feedback": Category.FEEDBACK,
    "project": Category.FACT,
    "reference": Category.REFERENCE,
}
_INDEX_LINE = re.compile(r"(?m)^\s*[-*] \[[^\]\n]*\]\([^)/\n]*\.md\)(?: *[—–-] .*)?$")
_SPEAKER = re.compile(r"(?i)\W*(user|human|agent|assistant|claude|tool)\b(?:\W*:\W*|\W*$|\s*[(\[-])")
_ROLE_OF = {"user": "user", "human": "user", "tool": "tool"}
# In doubt it is personal, since that is never shared. But these nouns name a part of a product.
_PERSONAL_HEADING = re.compile(
    r"(?i)\b(?:user|personal|preferences|about me|my)\b(?! (?:auth\w*|accounts?|sessions?|interface|data|table|model"
    r"|service|api|dialog|page|management|roles|permissions|stories|flows?|input|registration|login|project)\b)"
)
_NAMED_SPEAKER = re.compile(r"(?i)\b(user|human|agent|assistant|claude|tool)\b")
_TOPIC = re.compile(
    r"(?im)^\W*(?:current )?topic\W*:\W*(.+)|^#+ (?:current )?topic\s+(?![-*+] \[|#|\s)(.+)"
    r"|^# (?!.*memory|topic\s*$)(.+)"
)
_JOURNAL_NAME = re.compile(r"(?i)now(?![a-z])")
_KNOWLEDGE_NAME = re.compile(r"(?i)memory(?![a-z])")
_RETIRED_HEADING = re.compile(
    r"(?i)\W*(?:archived?|obsolete|outdated|superseded|retracted|retired|no longer (?:true|valid))"
    r"(?: (?:memories|notes|facts|decisions))?\W*"
)
_STRUCK_OUT = re.compile(r"(?s)~~((?:(?!~~).)+)~~\W*(?:\(.*\))?")
_BULLET = re.compile(r"(?m)^(?:[-*+]|\d+[.)]) +")


class Form(StrEnum):
    """What a piece becomes."""

    KNOWLEDGE = "knowledge"
    ENTRY = "entry"
    ITEM = "item"
    TOPIC = "topic"


class Piece(NamedTuple):
    """Some text, with what its file says about it."""

    form: Form
    text: str
    title: str | None = None
    when: datetime | None = None
    category: Category | None = None
    scope: Scope | None = None
    role: str = "agent"
    state: State = State.OPEN
    tags: tuple[str, ...] = ()
    is_retired: bool = False
    """It is struck out, or stands under a heading such as "Obsolete". Its text is then without its headings."""


def is_memory_file(file: Path, text: str) -> bool:
    """Tell whether a file in a folder is one of the known kinds, and not just any Markdown."""
    if _JOURNAL_NAME.match(file.name) or _KNOWLEDGE_NAME.match(file.name):
        return True
    return _auto_memory_category(read_header(text)) is not None


def pieces_of(file: Path, text: str) -> list[Piece]:
    """Split a decoded file. One of no known kind is a single piece."""
    header = read_header(text)
    body = text[header.size :].strip("\n")
    when = _date_of_file(file, header)
    title = header.properties.first("title") or file.stem
    whole = Piece(Form.KNOWLEDGE, body, title, when, tags=tuple(header.properties.tags()))
    if header.personal:  # so no part of it may be shared
        return [whole._replace(scope=Scope.PERSONAL)]
    if category := _auto_memory_category(header):
        return [_auto_memory(header, body, category, when)]
    lines = Body(text.encode(), header.lines)
    if _is_checklist(file, lines, body):
        return _checklist(text, lines, when)
    if _JOURNAL_NAME.match(file.name):
        return list(_entries(body, when))
    if _KNOWLEDGE_NAME.match(file.name):
        return list(_knowledge(_INDEX_LINE.sub("", body), when))
    return [whole]


def _auto_memory_category(header: Header) -> Category | None:
    """Return the category of one of Claude Code's auto-memory files, which have a name and a known type."""
    if not header.properties.first("name"):
        return None
    stated = header.properties.first("type")
    metadata = header.properties.as_typed().get("metadata")
    if isinstance(metadata, dict):
        stated = next(texts_in(metadata.get("type")), None)
    return _CATEGORY_OF.get((stated or "").lower())


def _auto_memory(header: Header, body: str, category: Category, when: datetime | None) -> Piece:
    title = re.sub(r"[-_]", " ", header.properties.first("name") or "")
    description = header.properties.first("description")
    if description and description not in body:
        body = f"{description}\n\n{body}"
    # That memory is one person's, on one machine: what it says about them is not for a shared folder.
    scope = Scope.PERSONAL if category in (Category.PROFILE, Category.FEEDBACK) else Scope.PROJECT
    return Piece(Form.KNOWLEDGE, body, title, when, category, scope)


def _is_checklist(file: Path, lines: Body, body: str) -> bool:
    """Tell whether a file is a `memory.md` with tick boxes: in `.continuum`, or on most of its lines."""
    if file.name.lower() != "memory.md" or not (items := lines.items()):
        return False
    return file.parent.name == ".continuum" or 2 * len(items) > body.count("\n")


def _checklist(text: str, lines: Body, when: datetime | None) -> list[Piece]:
    """Return the topic, then as knowledge whatever else is no item, then the items."""
    items = lines.items()
    in_items = {at for item in items for at in lines.block(item)}
    rest = "\n".join(lines.lines[at] for at in lines.text_lines if at not in in_items)
    pieces = []
    if topic := _TOPIC.search(text):
        pieces.append(Piece(Form.TOPIC, topic[topic.lastindex or 1].strip()))
        rest = rest.replace(topic[0], "")
    pieces += _knowledge(rest, when)
    for item in items:
        pieces.append(Piece(Form.ITEM, " ".join([item.text, *item.details.splitlines()]), state=item.state))
    return pieces


def _knowledge(body: str, of_file: datetime | None) -> Iterator[Piece]:
    """Each piece keeps its headings, without which "Force-push to main" would lose its "Never"."""
    for headings, text in sections(body):
        subject = ", ".join(filter(_names_a_subject, headings))
        title, prefix, category, scope = None, "", None, None
        if subject:
            prefix = f"{subject.rstrip(':')}: "
        if subject and not _BULLET.match(text):
            title = subject
        if _PERSONAL_HEADING.search(subject):
            scope = Scope.PERSONAL
        if "preferences" in subject.lower() and scope:
            category = Category.PREFERENCE
        when = _date_in(headings) or of_file
        for part in _parts(text, by_speaker=False):
            if struck_out := _STRUCK_OUT.fullmatch(part):
                yield Piece(Form.KNOWLEDGE, struck_out[1], is_retired=True)
            elif any(map(_RETIRED_HEADING.fullmatch, headings)):
                yield Piece(Form.KNOWLEDGE, part, is_retired=True)
            else:
                yield Piece(Form.KNOWLEDGE, prefix + part, title, when, category, scope)


def _names_a_subject(heading: str) -> bool:
    return not _date(heading) and not re.search(r"(?i)\bmemor(?:y|ies)\b", heading)


def _entries(body: str, of_file: datetime | None) -> Iterator[Piece]:
    for headings, text in sections(body):
        nearest = "".join(headings[-1:])
        for part in _parts(text, by_speaker=True):
            yield _entry(nearest, part, _date_in(headings) or of_file)


def _entry(heading: str, text: str, when: datetime | None) -> Piece:
    """The speaker is named at the start of the text, or else in its heading."""
    speaker = "agent"
    if label := _SPEAKER.match(text.partition("\n")[0]):
        speaker = label[1]
        if ":" in label[0]:
            text = text[label.end() :].strip() or text
    elif named := _NAMED_SPEAKER.search(heading):
        speaker = named[1]
    return Piece(Form.ENTRY, text, when=when, role=_ROLE_OF.get(speaker.lower(), "agent"))


def sections(body: str) -> Iterator[tuple[list[str], str]]:
    """Yield each text with the headings that it stands under. A heading such as `User: text` is text itself."""
    lines = body.split("\n")
    starts = [(-1, 0, "")]  # for the text before the first heading
    starts += [(line, level, text) for level, text, line in scan_blocks(body, 0).headings if lines[line][:1] == "#"]
    ends = [start for start, _, _ in starts[1:]] + [len(lines)]
    above: dict[int, str] = {}
    for (start, level, heading), end in zip(starts, ends, strict=True):
        above = {depth: text for depth, text in above.items() if depth < level}
        if heading:
            above[level] = heading
        text = re.sub(r"(?m)^(?:---+|<!--.*-->)\s*$", "", "\n".join(lines[start + 1 : end])).strip()
        if _is_speech(heading):
            text = f"{heading}\n{text}".strip()
        if text:
            yield list(above.values()), text


def _is_speech(heading: str) -> bool:
    label = _SPEAKER.match(heading)
    return label is not None and ":" in label[0] and label.end() < len(heading)


def _parts(text: str, *, by_speaker: bool) -> list[str]:
    """Split a list into its items, and a dialogue into its turns."""
    if "```" not in text and all(_BULLET.match(line) or not line[:1].strip() for line in text.split("\n")):
        return [part.strip() for part in _BULLET.split(text) if part.strip()]
    turns = re.split(r"(?im)^(?=\W{0,4}(?:user|human|agent|assistant|tool)\W{0,3}:)", text) if by_speaker else [text]
    return [turn.strip() for turn in turns if turn.strip()]


def _date_of_file(file: Path, header: Header) -> datetime | None:
    stated = header.properties.first("created") or header.properties.first("date") or ""
    return _date(stated) or _date(file.stem)


def _date_in(headings: list[str]) -> datetime | None:
    """Return the date of the nearest heading that is one."""
    for heading in reversed(headings):
        if when := _date(heading):
            return when
    return None


def _date(text: str) -> datetime | None:
    with suppress(AmbiguousDate):
        found = parse_date(re.sub(r"(?<=\d{4}-\d\d-\d\d)[-_T](\d\d)[-_]?(\d\d)(?:[-_]?\d\d)?$", r" \1:\2", text))
        return found and in_local_zone(found)
    return None
