"""Finding what still holds the text of a note that has been purged."""

import re
from collections.abc import Collection
from pathlib import Path

from vaultkeeper.index.skipped import unavailable_files
from vaultkeeper.memory.own_files import OwnFile
from vaultkeeper.memory.recall import recall_text
from vaultkeeper.reporting import counted
from vaultkeeper.search.hits import Hit
from vaultkeeper.search.options import RecallOptions
from vaultkeeper.store.context import Context, Extent
from vaultkeeper.system import git
from vaultkeeper.vault.audience import is_tombstone
from vaultkeeper.vault.elsewhere import content_of
from vaultkeeper.vault.exclusions import is_excluded
from vaultkeeper.vault.listing import files_under
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.text import decode

_MOST_NAMED = 10
_LINE_CHARACTERS = 200
_PHRASE_WORDS = 30


def telling_line(body: str, vault: Vault) -> str:
    """Return the line by which to look for copies. Headings, and a conversation's summary, are in many notes."""
    lines = [line.strip() for line in body.splitlines() if line.strip() and not re.match(r"#+ ", line)]
    if vault.history:
        spoken = (line.lstrip("> ") for line in lines if line.startswith(">"))
        return max(spoken, key=len, default="")[:_LINE_CHARACTERS]
    return "".join(lines[:1])[:_LINE_CHARACTERS]


def remains_of(
    context: Context, purged: OwnFile, lines: list[str], others: list[OwnFile], linking: Collection[Path]
) -> list[str]:
    """Say which notes have the same words or link to the old name, and which commits hold the note."""
    advice = "To erase a memory, entry or conversation: continuum forget {} --purge"
    remains = [f"{hit.file} has the same words. {advice.format(hit.id)}" for hit in _quoting(context, lines)]
    own = {each.parsed.note.file for each in others}
    remains += [f"{file} links to the old name." for file in sorted(linking) if file not in own]
    if context.read(lambda store: any(map(unavailable_files, store.snapshots)), Extent.HISTORY):
        remains.append("A note that is only in the cloud, or held open, could not be checked for the same words.")
    if not context.settings.sees_as_agent:
        remains += _hidden_remains(purged, lines, others)
        remains += _backups(purged, lines, own)
    vault, note = purged.vault, purged.parsed.note
    patterns = [f"*({note.id})*", f":(literal){vault.within_own(note.path)}"]
    if commits := git.commits_with(vault.folder, patterns, lines):
        remains.append(
            f"Git history holds it in {counted(len(commits), 'commit')} ({', '.join(commits[:5])}), here and in any "
            "remote or clone that has them. Only rewriting that history removes it; change any secret that it held."
        )
    return remains


def _quoting(context: Context, lines: list[str]) -> list[Hit]:
    options = RecallOptions(limit=_MOST_NAMED, mode="keyword", retired=True)
    hits = {}
    for line in lines:
        words = re.findall(r"[^\W_]+", line)
        if len(line) == _LINE_CHARACTERS:  # it was cut short, perhaps in the middle of a word
            words = words[:-1]
        phrase = " ".join(words[:_PHRASE_WORDS])
        for hit in recall_text(context, f'"{phrase}"', options) if phrase else ():
            hits[hit.file] = hit
    return list(hits.values())


def _hidden_remains(purged: OwnFile, lines: list[str], others: list[OwnFile]) -> list[str]:
    remains = []
    for each in others:
        note = each.parsed.note
        if note.id == purged.parsed.note.id and not is_tombstone(each.parsed):
            remains.append(
                f"{note.file} has the same id, and is hidden until you take that out of its name and header."
            )
        elif not each.indexed and any(line in decode(content_of(note.file) or b"") for line in lines):
            remains.append(f"{note.file} is hidden, and has the same words.")
    return remains


def _backups(purged: OwnFile, lines: list[str], passed_over: Collection[Path]) -> list[str]:
    """Name the files that other tools have kept of the note: in a bin or a folder of versions, or as `Note.md.bak`."""
    vault, name = purged.vault, purged.parsed.note.file.stem
    remains = []
    for file in map(Path, sorted(files_under(vault.root, vault.skip))):
        in_dot_folder = is_excluded(file.relative_to(vault.root).as_posix(), [])
        may_be_backup = in_dot_folder if file.suffix == ".md" else name in file.name
        if may_be_backup and file not in passed_over:
            text = decode(content_of(file) or b"")
            if any(line in text for line in lines):
                remains.append(f"{file} is another program's copy of it. Delete that yourself.")
    return remains
