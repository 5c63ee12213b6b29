"""From a file's bytes to everything that Continuum knows about the note."""

from datetime import datetime
from typing import NamedTuple

from vaultkeeper.vault import ids, limits, names, statements
from vaultkeeper.vault.claim_names import is_never_a_claim
from vaultkeeper.vault.dates import AmbiguousDate, parse_date
from vaultkeeper.vault.file_kinds import NOTE_ENDINGS
from vaultkeeper.vault.header import Header, marked_in_any_reading, read_header
from vaultkeeper.vault.location import MARKER, Vault
from vaultkeeper.vault.markup import Link, Markup, placed_links_in_line, scan_markup
from vaultkeeper.vault.note import RECORD_KINDS, Category, Note, NoteType, Problem, ProblemKind, Scope
from vaultkeeper.vault.path_dates import date_in_path
from vaultkeeper.vault.plugin_data import has_placeholder, with_placeholders_filled
from vaultkeeper.vault.properties import Properties, key_form, link_name, texts_in, value_form
from vaultkeeper.vault.secrets import masked, redacted
from vaultkeeper.vault.seen_titles import seen_mark
from vaultkeeper.vault.template import is_template
from vaultkeeper.vault.text import caseless, content_hash, decode, words_at_nuls

_TITLED_BY_THEIR_TEXT = (NoteType.KNOWLEDGE, NoteType.ENTRY, NoteType.MESSAGE)
_TYPE_IN_FOLDER = {kind.folder.lower(): type_ for type_, kind in reversed(RECORD_KINDS.items())}


class ParsedNote(NamedTuple):
    """A note with its content. `names` are its title, its file name less any id, and its aliases.

    `scaffold` marks the marker, and template files that nobody has edited. `outdated_names` were made from a text that
    it no longer has: they still lead to it, and say nothing of it.
    """

    note: Note
    names: list[str]
    text: str
    header: Header
    markup: Markup
    links: list[Link]
    date: datetime | None
    problem: Problem | None
    scaffold: bool
    words_at_nuls: tuple[str, ...]
    outdated_names: list[str]

    @property
    def all_names(self) -> list[str]:
        """Every name by which it can be looked up."""
        return [*self.names, *self.outdated_names]

    @property
    def body(self) -> str:
        """The text after the header, or all of it where the header does not parse."""
        return self.text[self.header.size :]


def parse_note(vault: Vault, path: str, data: bytes) -> ParsedNote:
    """Parse a note. Never raises: what is wrong with it is in `problem`."""
    text = decode(data)
    header = marked_in_any_reading(read_header(text), data)
    properties = header.properties
    markup = scan_markup(text[header.size :], header.lines + 1)
    own_path = vault.within_own(path)
    is_copy = names.conflict_original(path) is not None
    type_ = NoteType.NOTE
    if path.endswith(NOTE_ENDINGS) and not is_copy:
        type_ = _record_type(own_path, properties)
    file_title, id_in_name = ids.split_name(names.stem(path))
    given_id = None if is_copy else _stated_id(properties, type_) or id_in_name
    date, date_problem = _date(properties, path, file_title)
    project = _project(properties)
    title = _title(properties, file_title, names.stem(path))
    if vault.source and title == file_title:
        title = _opening_heading(markup) or title
    current_names, outdated_names = [title, file_title], []
    if (
        type_ in _TITLED_BY_THEIR_TEXT
        and id_in_name
        and (newer := _newer_title(vault, id_in_name, title, path, text, header))
    ):
        title, current_names, outdated_names = newer, [newer], list(dict.fromkeys(current_names))
    note = Note(
        id=given_id or _derived_id(vault, type_, path),
        title=title,
        type=type_,
        path=path,
        file=vault.root / path,
        hash=content_hash(data),
        tags=_distinct([*properties.tags(), *markup.tags]),
        category=_category(properties, type_),
        scope=_scope(vault, type_, header, project),
        project=project,
        status=_form(properties, "status"),
        created=date.isoformat() if date else None,
        conflict=is_copy or markup.merge_marker_line is not None,
        source=vault.name,
    )
    return ParsedNote(
        note=note,
        names=list(dict.fromkeys([*current_names, *properties.aliases()])),
        text=text,
        header=header,
        markup=markup,
        links=[*_header_links(header), *markup.links],
        date=date,
        problem=_merge_problem(markup)
        or _header_problem(header, text)
        or _personal_problem(header)
        or _encoding_problem(text, data)
        or _claim_problem(own_path, properties)
        or date_problem,
        scaffold=_is_scaffold(own_path, data),
        words_at_nuls=words_at_nuls(data),
        outdated_names=outdated_names,
    )


def _record_type(own_path: str | None, properties: Properties) -> NoteType:
    """Return the type that a note in the environment folder states, or else its folder's. Others are plain notes."""
    if own_path is None:
        return NoteType.NOTE
    folder = own_path.partition("/")[0].lower()
    if folder == "templates":
        return NoteType.NOTE
    stated = _form(properties, "type")
    if stated and stated in RECORD_KINDS and not _claim_problem(own_path, properties):
        return NoteType(stated)
    return _TYPE_IN_FOLDER.get(folder, NoteType.NOTE)


def _claim_problem(own_path: str | None, properties: Properties) -> Problem | None:
    if own_path is None or not is_never_a_claim(own_path) or _form(properties, "type") != NoteType.CLAIM:
        return None
    message = "it says `type: claim`, but holds nothing while it has another kind of id in its name; move it to Claims/"
    return Problem(ProblemKind.MISPLACED_CLAIM, message)


def _stated_id(properties: Properties, type_: NoteType) -> str | None:
    """Return the `id` property if it has the form of Continuum's ids, or if it is one word and the note is a record."""
    stated = properties.first("id") or ""
    if own_id := ids.as_id(stated):
        return own_id
    is_one_word = len(stated) <= 64 and stated.replace("-", "").replace("_", "").isalnum()
    if type_ is not NoteType.NOTE and is_one_word:
        return stated
    return None


def _derived_id(vault: Vault, type_: NoteType, path: str) -> str:
    if vault.source:
        return ids.derived_id("N", f"{vault.name}:{path}")
    letter = RECORD_KINDS[type_].letter if type_ in RECORD_KINDS else "N"
    return ids.derived_id(letter, vault.within_own(path) or f"/{path}")


def _title(properties: Properties, file_title: str, file_name: str) -> str:
    stated = properties.first("title")
    if not stated or stated == file_name or has_placeholder(stated):  # a plugin may copy the name there, id and all
        return file_title[: limits.TITLE_CHARACTERS]
    return masked(stated)[: limits.TITLE_CHARACTERS]


def _opening_heading(markup: Markup) -> str | None:
    """Return a document's first heading, if that is of the top level. Its file may be called just `0001` or `index`."""
    if not markup.headings or markup.headings[0].level != 1 or markup.headings[0].text == "Page 1":
        return None
    return redacted(names.title_for(markup.headings[0].text))


def _header_problem(header: Header, text: str) -> Problem | None:
    """A template's header need not parse until it is filled in."""
    if header.problem and has_placeholder(text):
        return read_header(with_placeholders_filled(text)).problem and header.problem
    return header.problem


def _personal_problem(header: Header) -> Problem | None:
    if header.stray_personal is None:
        return None
    message = "this line reads as the mark `scope: personal`, so the note is not shared; move it to the header"
    return Problem(ProblemKind.STRAY_MARK, message, header.stray_personal)


def _newer_title(vault: Vault, note_id: str, title: str, path: str, text: str, header: Header) -> str | None:
    """Return the title that a record's text would get now, if it has an automatic one that no longer fits."""
    statement = statements.statement_in(text[header.size :], path)
    statement = statement[read_header(statement).size :] or statement  # a header that was pasted with the text
    if not statement or statements.has_same_words(title, names.title_for(statement)):
        return None
    mark = header.properties.first(statements.AUTO_TITLE) or seen_mark(vault, note_id)
    if not statements.is_automatic(title, statement, mark):
        return None
    newer = redacted(names.title_for(redacted(statement)))
    if statements.has_same_words(title, newer):
        return None
    return newer


def _project(properties: Properties) -> str | None:
    stated = properties.first("project") or ""
    return link_name(stated) or None


def _category(properties: Properties, type_: NoteType) -> str | None:
    if stated := _form(properties, "category"):
        return stated
    if type_ is NoteType.KNOWLEDGE:
        return Category.FACT.value
    return None


def _header_links(header: Header) -> list[Link]:
    """Return the links in the properties. A header that does not parse is scanned as part of the body instead."""
    if not header.lines:
        return []
    links = []
    for item in header.properties.items:
        for value in texts_in(item.value):
            if "[[" in value or "](" in value:
                links += [placed.link._replace(line=item.first + 1) for placed in placed_links_in_line(value)]
    return links


def _is_scaffold(own_path: str | None, data: bytes) -> bool:
    if own_path is None:
        return False
    return own_path == MARKER or is_template(own_path, data)


def _scope(vault: Vault, type_: NoteType, header: Header, project: str | None) -> Scope | None:
    if vault.personal or header.personal:
        return Scope.PERSONAL
    if type_ is NoteType.NOTE:
        return None
    if project and _form(header.properties, "scope") != Scope.ENVIRONMENT:
        return Scope.PROJECT
    return Scope.ENVIRONMENT


def _date(properties: Properties, path: str, title: str) -> tuple[datetime | None, Problem | None]:
    """Return the date in a property or in the path. An ambiguous one is a problem only in a property."""
    for key in ("created", "date", "date_created"):
        text = properties.first(key)
        try:
            if text and (date := parse_date(text)):
                return date, None
        except AmbiguousDate:
            line = next((item.first + 1 for item in properties.items if key_form(item.key) == key), None)
            message = f"in the date {text!r}, day and month could be either way round; write it like 2026-03-09"
            return None, Problem(ProblemKind.DATE, message, line)
    return date_in_path(path.rpartition("/")[0], title), None


def _merge_problem(markup: Markup) -> Problem | None:
    line = markup.merge_marker_line
    return Problem(ProblemKind.CONFLICT_MARKERS, "it holds git conflict markers", line) if line else None


def _encoding_problem(text: str, data: bytes) -> Problem | None:
    if b"\0" in data:
        line = len(data[: data.index(b"\0") + 1].splitlines())
        return Problem(ProblemKind.ENCODING, "it holds NUL bytes, which are passed over; text may be lost there", line)
    if "\ufffd" not in text or text.count("\ufffd") == data.count("\ufffd".encode()):
        return None
    line = text.count("\n", 0, text.index("\ufffd")) + 1
    return Problem(
        ProblemKind.ENCODING, "some letters are not UTF-8 and cannot be searched; save the note as UTF-8", line
    )


def _form(properties: Properties, key: str) -> str | None:
    text = properties.first(key)
    return value_form(key, text) if text else None


def _distinct(tags: list[str]) -> tuple[str, ...]:
    first_spellings: dict[str, str] = {}
    for tag in tags:
        first_spellings.setdefault(caseless(tag), tag)
    return tuple(first_spellings.values())
