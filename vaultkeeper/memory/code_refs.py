"""Tying a memory to code, and telling whether that code is still as it was."""

import os
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from vaultkeeper.advice import Advice, Argument
from vaultkeeper.config import Settings
from vaultkeeper.environments.places import Place
from vaultkeeper.environments.registry import load_registry
from vaultkeeper.errors import InvalidInput, NotFound
from vaultkeeper.memory.anchors import MOST_FILE_BYTES, read_lines
from vaultkeeper.memory.code_tree import CodeTree, Standing
from vaultkeeper.memory.ties import MOST_TIES, Anchor, CodeRef, Tie, anchor_in, stated_ties
from vaultkeeper.real_paths import real_path
from vaultkeeper.store.context import Context
from vaultkeeper.store.records import Record
from vaultkeeper.system import git
from vaultkeeper.vault.audience import Audience
from vaultkeeper.vault.note import Note
from vaultkeeper.vault.text import caseless


def project_path(place: Place, start: Path, typed: str) -> str:
    """Return a typed path from the project's root. Raises InvalidInput if it leads outside."""
    expanded = os.path.expanduser(typed.replace("\0", ""))
    file = start / expanded
    if not file.exists() and (place.checkout / expanded).exists():
        file = place.checkout / expanded
    file = Path(real_path(file))
    if not file.is_relative_to(place.checkout):
        raise InvalidInput(f"{typed} is outside the project, {place.checkout}.")
    return (place.part / file.relative_to(place.checkout)).as_posix()


def typed_code_refs(place: Place, start: Path, typed: Sequence[str]) -> list[CodeRef]:
    """Read the paths and ranges that a user has typed. Raises InvalidInput."""
    if len(typed) > MOST_TIES:
        raise InvalidInput(f"A memory can be tied to at most {MOST_TIES} files.")
    return [code_ref._replace(path=project_path(place, start, code_ref.path)) for code_ref in map(CodeRef.read, typed)]


def code_ref_properties(root: Path, code_refs: Sequence[CodeRef]) -> dict[str, list[str]]:
    """Return `files` and `anchors` for the code as it is now. Raises NotFound and InvalidInput."""
    if not code_refs:
        return {"files": [], "anchors": []}
    commit = git.head(root)
    distinct = list(dict.fromkeys(code_refs))
    return {
        "files": [str(code_ref) for code_ref in distinct],
        "anchors": [f"{code_ref} {_anchor_for(root, code_ref, commit)}" for code_ref in distinct],
    }


def _anchor_for(root: Path, code_ref: CodeRef, commit: str | None) -> Anchor:
    lines = read_lines(str(root / code_ref.path))
    if lines is None:
        raise NotFound(f"{code_ref.path} is not a file of at most {MOST_FILE_BYTES // 1_000_000} MB in {root}.")
    anchor = anchor_in(lines, code_ref, commit)
    if anchor is None:
        raise InvalidInput(f"{code_ref} names no code: the file has {len(lines):,} lines.")
    return anchor


def renewed_code_refs(context: Context, record: Record) -> dict[str, list[str]]:
    """Return `files` and `anchors` that tie a memory to its code wherever and however that is now."""
    code = Code(context.settings, context.place())
    if not record.properties.get("files") or not (root := code.root_of(record.note.project)):
        return {}
    code_refs = []
    for code_ref, reason in code.standings(record.note, record.properties):
        if not code_ref or read_lines(str(root / code_ref.path)) is None:
            why = reason or f"{code_ref} is not a file"
            context.reporter.warn(f"The memory is no longer tied to that path: {why}.")
            continue
        if not reason:
            code_refs.append(code_ref)
            continue
        code_refs.append(CodeRef(code_ref.path))
        if code_ref.lines:
            context.reporter.warn(
                Advice(
                    f"The memory is now tied to all of {code_ref.path}. To narrow that, add ",
                    Argument("files", "PATH:FROM-TO", option="--file"),
                    ".",
                )
            )
    return code_ref_properties(root, code_refs)


class Code:
    """The projects' code, as one answer sees it."""

    def __init__(self, settings: Settings, place: Place) -> None:
        self._settings, self._place = settings, place
        self._tree = cache(lambda root: CodeTree(root, settings.cache))

    def why_stale(self, note: Note, properties: Mapping[str, list[str]]) -> str | None:
        """Say how a memory's code has changed. A project that is not on this machine is not judged."""
        return "; ".join(each.reason for each in self.standings(note, properties) if each.reason) or None

    def standings(self, note: Note, properties: Mapping[str, list[str]]) -> list[Standing]:
        """Return how each of a memory's ties stands."""
        standings = []
        for tree, tie in self._ties(note.project, properties):
            if tie.anchor:
                standing = tree.standing(tie)
            else:
                from vaultkeeper.memory.typed_ties import typed_standing

                standing = typed_standing(self._settings, tree, tie.code_ref, note, properties["files"])
            standings.append(self._unless_hidden(tree, tie.code_ref, standing))
        return standings

    def expect(self, project: str | None, properties: Mapping[str, list[str]]) -> None:
        """Start what is slow about judging a memory. It has an effect only within `git.one_status`."""
        for tree, tie in self._ties(project, properties):
            tree.expect(tie)

    def root_of(self, project: str | None) -> Path | None:
        """Return where a project's code is on this machine."""
        if not project or caseless(project) == caseless(self._place.project or ""):
            return self._place.code_root if self._place.project else None
        return self._roots.get(caseless(project))

    def _unless_hidden(self, tree: CodeTree, stated: CodeRef, standing: Standing) -> Standing:
        """Code is not followed into a hidden file, whose name would be told and written to the memory."""
        if not standing.code_ref or standing.code_ref.path == stated.path:
            return standing
        from vaultkeeper.environments.project_files import ProjectFiles

        place = self._place
        if tree.root != place.checkout:
            place = Place(tree.root, tree.root)
        if ProjectFiles(place, self._settings.state).names([standing.code_ref.path], Audience.EVERYONE).shown:
            return standing
        if tree.exists(stated.path):
            return Standing(stated, f"{stated} has changed")
        return Standing(None, f"{stated.path} is gone")

    def _ties(self, project: str | None, properties: Mapping[str, list[str]]) -> list[tuple[CodeTree, Tie]]:
        if not properties.get("files") or not (root := self.root_of(project)):
            return []
        tree = self._tree(root)
        return [(tree, tie) for tie in stated_ties(root, properties) if tree.holds(tie.code_ref.path)]

    @cached_property
    def _roots(self) -> dict[str, Path]:
        bindings = load_registry(self._settings).projects_of(self._place.environment) if self._place.environment else []
        return {caseless(binding.project): binding.root for binding in bindings if binding.root.is_dir()}
