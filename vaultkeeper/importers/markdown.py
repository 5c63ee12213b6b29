"""`import markdown`: other tools' memory files, as notes."""

import os
from dataclasses import replace
from pathlib import Path

from vaultkeeper.errors import InvalidInput, NotFound, Retracted
from vaultkeeper.importers.inventory import Imported, imports_vault, read_inventory, record
from vaultkeeper.importers.memory_files import Form, Piece, is_memory_file, pieces_of
from vaultkeeper.memory import journal
from vaultkeeper.memory.knowledge import draft, remember
from vaultkeeper.memory.reach import Reach
from vaultkeeper.memory.records import read_desk
from vaultkeeper.reporting import Silent
from vaultkeeper.vault.body import State
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.scan import Unreadable, read_file
from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.text import decode, fingerprint
from vaultkeeper.work import checklist

_KIND = "markdown"
_PLACES = ("*.md", "memory/*.md", ".continuum/*.md", ".continuum/*/*.md")


def import_markdown(reach: Reach, path: str | os.PathLike[str], *, dry_run: bool) -> list[Imported]:
    """Import a file, or the memory files of a folder. A piece that was taken once is never taken again."""
    source = Path(os.path.realpath(reach.start / os.path.expanduser(path)))
    found = _pieces_by_file(reach, source)
    vault, results = imports_vault(reach, set_up=not dry_run), []
    for file, pieces in found.items():
        earlier = read_inventory(vault).get((_KIND, str(file)))
        marks, count = list(earlier.marks if earlier else ()), 0
        try:
            for piece in pieces:
                if (mark := fingerprint(f"{piece.form} {piece.when} {piece.text}")) not in marks:
                    count += dry_run or _take(reach, file, piece)
                    marks.append(mark)
        finally:
            change = "added" if not earlier else "updated" if marks != earlier.marks else "unchanged"
            versions = (earlier.versions if earlier else 0) + (change != "unchanged")
            results.append(
                Imported(
                    _KIND,
                    str(file),
                    file.name,
                    str(file),
                    count + (earlier.items if earlier else 0),
                    change,
                    versions,
                    marks=marks,
                )
            )
            if vault and not dry_run and change != "unchanged":
                record(reach, vault, results[-1:])
    return results


def _pieces_by_file(reach: Reach, source: Path) -> dict[Path, list[Piece]]:
    if not source.exists():
        raise NotFound(f"{source} does not exist.")
    environment, found = reach.place().environment, {}
    if source.is_relative_to(reach.settings.personal) or (environment and source.is_relative_to(environment.folder)):
        raise InvalidInput(f"{source} is among Continuum's own notes already.")
    for file in (
        sorted({file for place in _PLACES for file in source.glob(place) if file.is_file()})
        if source.is_dir()
        else [source]
    ):
        try:
            text = decode(read_file(file).data)
            if read_header(text).private:
                raise Unreadable("it is private")
        except Unreadable as error:
            if file == source:
                raise InvalidInput(f"{file} cannot be imported: {error}.") from error
            reach.reporter.warn(f"Skipped {file} because {error}.")
            continue
        if file == source or is_memory_file(file, text):
            if (safe := redacted(text)) != text:
                reach.reporter.warn(f"What looks like a secret in {file} was left out.")
            found[file] = [piece for piece in pieces_of(file, safe) if piece.text.strip()]
    if not any(found.values()):
        raise NotFound(
            f"{source} holds no memories to import.",
            "In a folder, those are Claude Code's auto-memory, NOW*.md, MEMORY*.md and .continuum/memory.md. "
            "Name any other file by itself.",
        )
    return {file: pieces for file, pieces in found.items() if pieces}


def _take(reach: Reach, file: Path, piece: Piece) -> bool:
    quiet = replace(reach, reporter=Silent())
    try:
        if piece.form is Form.ENTRY:
            journal.append(quiet, piece.role, piece.text, ["imported"], when=piece.when)
        elif piece.form is Form.TOPIC:
            if not read_desk(quiet, checklist.read_checklist).topic:
                checklist.set_topic(quiet, piece.text, None)
        elif piece.form is Form.ITEM:
            items = checklist.add_items(quiet, [piece.text], None).items
            if piece.state is not State.OPEN:
                checklist.mark_item(
                    quiet, max(each.number for each in items if each.text == piece.text.strip()), piece.state, None
                )
        else:
            said = draft(
                piece.text,
                title=piece.title,
                tags=[*piece.tags, "imported"],
                category=piece.category,
                scope=piece.scope,
            )
            project = reach.place().project
            key = piece.key and f"{project if said.scope == 'personal' else ''} {piece.key}"[:100]
            return not remember(quiet, replace(said, key=key, when=piece.when)).existing
    except (Retracted, InvalidInput) as error:
        reach.reporter.warn(f"A part of {file.name} was left out. {error.message}")
        return False
    return True
