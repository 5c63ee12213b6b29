"""Taking a purged note's words out of the notes that link to it."""

import re
from urllib.parse import unquote

from vaultkeeper.vault import names
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.note import Note, NoteType
from vaultkeeper.vault.splice import set_properties
from vaultkeeper.vault.text import decode

PURGED = "Purged"
_MARKDOWN_LINK = re.compile(rb"\[[^\[\]\n]{0,600}\]\((?:<([^<>\n]++)>|((?:[^\s()]|\([^\s()]*+\)){1,2000}+))\)")
_DAY = re.compile(rb"(?m)^## \d{4}-\d\d-\d\d\r?$")


def without_mentions(data: bytes, note: Note) -> bytes:
    """A link carries the title, in the file's name or as its label; and a digest retells the entry that it links to."""
    id_, name = (re.escape(text.encode()) for text in (note.id, names.stem(note.path)))
    start = rb"\[\[(?:[^\[\]\n]{0,600}\(%b\)|(?:[^\[\]\n|]*/)?(?:%b|%b)(?:\.md)?(?=\\?[\]|#]))" % (id_, id_, name)
    if note.type is NoteType.ENTRY and re.search(timed := start + rb"\|\d\d:\d\d\]\]", data):
        data = re.sub(rb"(?m)^- \w+: .*?(?=(?: \[\[[^\[\]\n]*\]\])*? %b)" % timed, b"- (purged)", data)
        data = _without_retelling(data, note)
    blank = f"[[{PURGED} ({note.id})]]".encode()
    keys = (names.link_key(note.path), note.id.lower())

    def relink(link: re.Match[bytes]) -> bytes:
        target = unquote(decode(link[1] or link[2])).partition("#")[0]
        return blank if "//" not in target and names.link_key(target) in keys else link[0]

    return _MARKDOWN_LINK.sub(relink, re.sub(start + rb"[^\[\]\n]*\]\]", blank, data, flags=re.IGNORECASE))


def _without_retelling(digest: bytes, entry: Note) -> bytes:
    """There is no telling which of a model's lines came from the entry, so its whole summary goes."""
    header = read_header(decode(digest))
    if header.problem or header.properties.first("type") != NoteType.DIGEST:
        return digest
    if header.properties.first("summarized_by") and (day := _DAY.search(digest)):
        digest = b"".join(digest.splitlines(keepends=True)[: header.lines]) + digest[day.start() :]
    tags = [tag for tag in header.properties.tags() if tag not in entry.tags]
    return set_properties(digest, {"tags": tags or None, "summarized_by": None}, path=entry.path)
