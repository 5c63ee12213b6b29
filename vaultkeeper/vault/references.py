"""What a note is called, and which notes it mentions or repeats.

All are given as keys. A key is a hash, so that a list of hidden notes gives nothing away, even of a purged one.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from vaultkeeper.system.patterns import lazy_pattern
from vaultkeeper.vault import ids, names
from vaultkeeper.vault.link_targets import split_wikilink
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.note import NoteType
from vaultkeeper.vault.properties import Properties
from vaultkeeper.vault.tags import spellings
from vaultkeeper.vault.text import caseless

if TYPE_CHECKING:
    from vaultkeeper.vault.parsing import ParsedNote

PURGED = "Purged"
"""The title of a purged note's tombstone."""

UNTITLED_WORK = "Latest work of"
"""How the title of an automatic handoff starts when the checklist has no topic."""

IMPORTED_FROM = "imported_from"
"""The property that links an imported memory to the note in the vault that it was taken from."""

INHERITED = ("key", "aliases", "tags")
"""The properties that a memory takes over from the one that it supersedes."""

# The property that names the notes whose words a record repeats, by the record's type.
_SOURCE_PROPERTY: dict[str, str] = {
    NoteType.DIGEST: "sources",
    NoteType.CONFLICT: "note",
    NoteType.CLAIM: "task",
    NoteType.HANDOFF: "claim",
    NoteType.KNOWLEDGE: "task",
    NoteType.WORKFLOW: "task",
}
_REMEMBERED_LINKS = 8192
_ABOUT_A_CLAIM = re.compile(r"\s*(C-\w{8}) \(")
_ABOUT_RIVAL_CLAIMS = re.compile(r"\s*The claim (C-\w{8}) \(.*\) overlapped (C-\w{8}) \(")
_CHECKLIST_ARCHIVE = re.compile(r"(Projects/[^/]+/)(?:Done|Backlog)\.md")
_GONE = "g"
_UNREAD = "u"
_ANSWERS = "a"
_REMAINS = "r"
_MOST_NAME_WORDS = 12
_WIKILINK = lazy_pattern(r"\[\[(?P<wiki>(?:[^\[\]\r\n]++|\[[^\[\]\r\n]*+\]|\r?\n[ \t]++(?=\w))++)\]\]")
_LABEL = r"\[(?P<label>(?:[^\[\]\r\n]++|\[[^\[\]\r\n]*+\]|\r?\n(?![ \t]*\r?\n)){0,20}+)\]"
_NO_WEB = r"(?!<?(?:https?|mailto):)"
_DESTINATION = r"<[^<>\r\n]++>|[^\r\n()\"']{1,300}?\.md(?=\))|(?:[^\s()]|\([^\s()]*+\)){1,1000}+"
_TOOLTIP = r"""(?: +(?:"[^"\r\n]*+"|'[^'\r\n]*+'))?"""
_BEFORE_A_FILE = r"""(?:(?<=href=["'])|(?<=src=["'])|(?<="file":")|(?<="file": "))"""
_QUOTES_IN_YAML = ('"', '\\"', "'", "''")


def _quoted_after(*openings: str) -> str:
    """Return the pattern of a name in a formula of Bases, after any of some openings."""
    names_in_quotes = [
        rf"(?<={re.escape(opening + quote)})[^{quote[-1]}\\\r\n]{{1,600}}+(?={re.escape(quote)})"
        for opening in openings
        for quote in _QUOTES_IN_YAML
    ]
    return rf"(?<=[\"'])(?P<url>{'|'.join(names_in_quotes)})(?P<label>)"


_FILE_COMPARISONS = [f"file.{field} {sign} " for field in ("name", "basename", "path") for sign in ("==", "!=")]
# Each pattern, after a quicker one without which a text need not be searched for it.
_URL_LINKS = (
    (lazy_pattern(rf"\]\({_NO_WEB}"), lazy_pattern(rf"{_LABEL}\({_NO_WEB}(?P<url>{_DESTINATION}){_TOOLTIP}\)")),
    (lazy_pattern("obsidian://"), lazy_pattern(r"(?P<url>obsidian://[^\s<>\"]++)(?P<label>)")),
    (
        lazy_pattern(rf"""["']{_BEFORE_A_FILE}{_NO_WEB}"""),
        lazy_pattern(rf"""{_BEFORE_A_FILE}{_NO_WEB}(?P<url>[^"'\r\n]{{1,600}}+)(?=["'])(?P<label>)"""),
    ),
    (lazy_pattern(r"ink\(\\?[\"']"), lazy_pattern(_quoted_after("hasLink(", "link("))),
    (lazy_pattern(r"file(?:\(|\.\w+ [=!]= )"), lazy_pattern(_quoted_after("file(", *_FILE_COMPARISONS))),
)
_DEFINITION = rf"(?m)^\[(?P<name>[^\[\]^\r\n]++)\]: ++{_NO_WEB}(?P<url>{_DESTINATION})"


class Mention(NamedTuple):
    """A link as it stands in a text, with the keys of the note that it leads to, and any id in it.

    `words` are those of its label, unless that only repeats the note's name.
    """

    start: int
    end: int
    keys: frozenset[str]
    note_id: str | None
    words: str = ""


def id_key(note_id: str) -> str:
    """Return the key of an id."""
    return _key("i", note_id.lower())


def is_id_key(key: str) -> bool:
    """Tell whether a key is an id's."""
    return key.startswith("i")


def gone_key(key: str) -> str:
    """Return the key that is hidden for as long as no note anywhere has `key`."""
    return _GONE + key


def is_gone_key(key: str) -> bool:
    """Tell whether `gone_key` made a key."""
    return key.startswith(_GONE)


def key_behind(gone: str) -> str:
    """Undo `gone_key`."""
    return gone.removeprefix(_GONE)


def unread_key(place: str) -> str:
    """Return the key that is hidden for as long as the note at a place is hidden only because it cannot be read."""
    return _UNREAD + place


def answers_key(note_id: str, first: int) -> str:
    """Return the key that is hidden while the answers in a conversation's note are, from the `first` on."""
    return _key(_ANSWERS, f"{note_id.lower()} {first}")


def remains_key(place: str) -> str:
    """Return the key that is hidden for as long as the note at a place is only the remains of a hidden one."""
    return _REMAINS + place


def places_of_remains(keys: Iterable[str]) -> list[str]:
    """Return the places whose `remains_key` is among some keys."""
    return [key.removeprefix(_REMAINS) for key in keys if key.startswith(_REMAINS)]


def damage_key(description: str) -> str:
    """Return the key of one way in which the note at some place may be damaged."""
    return _key("d", description)


def body_key(body: str) -> str:
    """Return the key of a note's text below its header."""
    return _key("b", body)


def is_body_key(key: str) -> bool:
    """Tell whether `body_key` made a key."""
    return key.startswith("b")


def names_a_file(key: str) -> bool:
    """Tell whether a note could be found on disk by a key."""
    return not is_label_key(key) and not key.startswith(_ANSWERS)


def is_label_key(key: str) -> bool:
    """Tell whether a key is that of a memory's `key` or alias."""
    return key.startswith("l")


def place_key(vault: Vault, path: str) -> str:
    """Return the key of a path. Within the environment folder, it stays the same when that folder moves."""
    own_path = vault.within_own(path)
    return _key("p", f"/{path}" if own_path is None else own_path)


def file_key(file: str) -> str:
    """Return the key of a place on this machine's disk."""
    return _key("f", caseless(file))


def line_key(line: str) -> str:
    """Return the key of a line of a note."""
    return _key("t", line)


def name_key(name: str) -> str:
    """Return the key of a title, or of a file's name less its ending."""
    return _key("n", caseless(name))


def name_keys(path: str) -> set[str]:
    """Return the keys by which a link can lead to a path: its name, with its folder or without, and any id in it."""
    name = names.stem(path)
    title, id_in_name = ids.split_name(name)
    keys = {name_key(name), *_folder_keys(path)}
    if id_in_name:
        keys |= {id_key(id_in_name), name_key(title)}
    return keys


def names_of(vault: Vault, parsed: "ParsedNote") -> set[str]:
    """Return all the keys by which another note can refer to a note."""
    note = parsed.note
    keys = {place_key(vault, note.path), *name_keys(note.path)}
    if not parsed.header.properties.first("supersedes"):  # or they may be inherited
        keys.update(map(name_key, parsed.header.properties.aliases()))
    if note.type is not NoteType.NOTE:
        keys |= {id_key(note.id), name_key(note.title)}
    elif note_id := stated_id(parsed):
        keys.add(id_key(note_id))
    return keys


def stated_id(parsed: "ParsedNote") -> str | None:
    """Return the id in a note's header or name. A conflict copy states that of its original."""
    in_header = ids.as_id(parsed.header.properties.first("id") or "")
    return in_header or ids.split_name(names.stem(parsed.note.path))[1]


def label_keys(properties: Properties) -> set[str]:
    """Return the keys of a memory's `key`, aliases and tags."""
    tags = [f"#{form}" for tag in properties.tags() for form in spellings(tag)]  # a successor has them respelt
    labels = [*properties.all("key"), *properties.aliases(), *tags]
    return {_key("l", caseless(label)) for label in labels}


def sources_of(vault: Vault, parsed: "ParsedNote") -> set[str]:
    """Return the keys of the notes that a note is a copy of, in whole or in part."""
    note = parsed.note
    kind = note.type.value
    stated = caseless(parsed.header.properties.first("type") or "")
    if note.type is NoteType.NOTE or stated == NoteType.CLAIM:  # a record that is out of place still says what it was
        kind = stated

    keys = {_key("p", path) for path in _source_paths(vault, parsed, kind)}
    for link in _source_links(parsed, kind):
        keys |= _source_keys(link, kind)
    if original := names.conflict_original(note.path):
        keys |= {place_key(vault, original), name_key(names.stem(original))}
    return keys


def _source_links(parsed: "ParsedNote", kind: str) -> list[str]:
    """Return the links by which a record of this kind names what it restates."""
    properties = parsed.header.properties
    links = [*properties.all(_SOURCE_PROPERTY.get(kind, "")), *properties.all(IMPORTED_FROM)]
    if kind == NoteType.TASK and properties.first("role"):  # a workflow's step restates its goal
        links += properties.all("parent")
    if kind == NoteType.MESSAGE and (about := _ABOUT_A_CLAIM.match(parsed.body)):
        links.append(about[1])
    if kind == NoteType.MESSAGE and (rivals := _ABOUT_RIVAL_CLAIMS.match(parsed.body)):
        links += rivals.groups()
    return links


def _source_paths(vault: Vault, parsed: "ParsedNote", kind: str) -> list[str]:
    """Return the paths, within the environment folder, of the files that a record of this kind restates."""
    note, properties = parsed.note, parsed.header.properties
    paths: list[str] = []
    if kind == NoteType.CONFLICT:
        paths += properties.all("path")
    if kind == NoteType.HANDOFF and properties.flag("automatic") and _quotes_a_checklist(parsed):
        paths.append(f"Projects/{note.project}/Checklist.md")
    if archive := _CHECKLIST_ARCHIVE.fullmatch(vault.within_own(note.path) or ""):
        paths.append(f"{archive[1]}Checklist.md")
    return paths


def _source_keys(link: str, kind: str) -> set[str]:
    """A digest and a claim only restate their source, which may have been hidden and deleted with no look between."""
    inside = link.removeprefix("[[").removesuffix("]]")
    keys = set(_wikilink(inside).keys)
    if kind not in (NoteType.DIGEST, NoteType.CLAIM):
        return {key for key in keys if not is_gone_key(key)}
    if kind == NoteType.DIGEST and link != inside:  # of an entry typed by hand, the link has only the name
        named = name_key(names.stem(inside.partition("|")[0]))
        keys |= {gone_key(key) for key in keys if key == named}
    return keys


def possible_sources(path: str) -> set[str]:
    """Return the keys of the notes that a file may be a duplicate of: those whose name is within its own.

    Tools add words of every kind and language to a duplicate's name, before it or after, or put it in another folder.
    """
    name = names.stem(path)
    if note_id := ids.split_name(name)[1]:
        return {id_key(note_id)}
    words = list(re.finditer(r"[^\W_]+\)?", name))
    parts = [
        name,
        *(name[: word.end()] for word in words[:_MOST_NAME_WORDS]),
        *(name[word.start() :] for word in words[1:3]),
    ]
    return set(map(name_key, parts))


def names_of_original(path: str) -> set[str]:
    """Return the keys by which to seek the record that a file is named after, such as `Pond (K-k3f9x2ab) 2`.

    The id will not find it, because the duplicate has that id too.
    """
    name = names.stem(path)
    up_to_id = re.match(rf"(?i).*\({ids.PATTERN}\)", name)
    if not up_to_id:
        return set()
    originals = {up_to_id[0]}
    if original := names.possible_original(path):
        originals.add(names.stem(original))
    return set(map(name_key, originals - {name}))


def _quotes_a_checklist(handoff: "ParsedNote") -> bool:
    """An automatic handoff lists the open items, and is titled after the checklist's topic if that has one."""
    return "\n- [" in handoff.body or not handoff.note.title.startswith(UNTITLED_WORK)


def mentioned_keys(text: str, properties: Properties) -> set[str]:
    """Return the keys that a note's text would give away if they were hidden."""
    keys: set[str] = set()
    for _, mention in _all_mentions(text):
        keys |= mention.keys
    if properties.first("supersedes"):
        keys |= label_keys(properties)
    return keys


def mentions_in(text: str) -> list[Mention]:
    """Return the links of any text, in order: in properties and code too, on a canvas and in a formula of Bases."""
    found: list[Mention] = []
    placed = [mention._replace(start=match.start(), end=match.end()) for match, mention in _all_mentions(text)]
    for mention in sorted(placed, key=lambda mention: (mention.start, -mention.end)):
        if not found or mention.start >= found[-1].end:
            found.append(mention)
    return found


def _all_mentions(text: str) -> Iterator[tuple[re.Match[str], Mention]]:
    """Yield where each link stands, and what it leads to."""
    if "[[" in text:
        for match in _WIKILINK.finditer(text):
            if (mention := _wikilink(match["wiki"])).keys:
                yield match, mention
    for sign, pattern in _URL_LINKS:
        if sign.search(text):
            for match in pattern.finditer(text):
                if (mention := _url_link(match["url"], match["label"])).keys:
                    yield match, mention
    if "]: " in text:
        yield from _reference_links(text)


def _reference_links(text: str) -> Iterator[tuple[re.Match[str], Mention]]:
    """Yield each definition such as `[1]: Note.md`, and each link such as `[label][1]` that goes by it."""
    defined = {}
    for match in re.finditer(_DEFINITION, text):
        defined[caseless(match["name"])] = path = _url_target(match["url"])
        yield match, _mention(path, "")
    for match in re.finditer(r"\[([^\[\]\r\n]++)\](?:\[([^\[\]\r\n]*+)\])?(?![:(\]])", text) if defined else ():
        if path := defined.get(caseless(match[2] or match[1]), ""):
            yield match, _mention(path, match[1])


@lru_cache(maxsize=_REMEMBERED_LINKS)
def _wikilink(inside: str) -> Mention:
    if "\n" in inside:
        inside = re.sub(r"\r?\n[ \t]+", " ", inside)
    return _mention(*split_wikilink(inside))


@lru_cache(maxsize=_REMEMBERED_LINKS)
def _url_link(url: str, label: str) -> Mention:
    return _mention(_url_target(url), label)


def _url_target(url: str) -> str:
    url = url.strip("<>")
    if url.startswith("obsidian://"):
        named = re.search(r"[?&](?:file|path|filepath|filename)=([^&]*)", url)
        url = named[1] if named else ""
    return unquote(url).partition("#")[0]


def _mention(target: str, label: str) -> Mention:
    """Return a link that has no place in a text yet. One to a tombstone gives nothing away, and has no keys."""
    target = target.replace("\0", "")
    name = names.stem(target)
    title, id_in_name = ids.split_name(name)
    if not name or (id_in_name and title == PURGED):
        return Mention(0, 0, frozenset(), None)
    words = ""
    if caseless(title) not in caseless(label):
        words = " ".join(label.split())
    if id_in_name:
        return Mention(0, 0, frozenset({id_key(id_in_name), gone_key(id_key(id_in_name))}), id_in_name, words)
    if bare_id := ids.as_id(name):
        return Mention(0, 0, frozenset({id_key(bare_id)}), bare_id, words)
    keys = {name_key(name), *_folder_keys(target)}
    if id_in_label := ids.split_name(label)[1]:
        keys.add(id_key(id_in_label))
    return Mention(0, 0, frozenset(keys), id_in_label, words)


def _folder_keys(path: str) -> list[str]:
    """Return the key of a name with its folder's, which tells notes of one name apart; or none for a bare name."""
    folder = path.rpartition("/")[0].rpartition("/")[2]
    if not folder.strip("."):
        return []
    return [name_key(f"{folder}/{names.stem(path)}")]


def _key(kind: str, text: str) -> str:
    return kind + hashlib.blake2s(text.encode(errors="replace"), digest_size=7).hexdigest()
