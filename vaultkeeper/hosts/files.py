"""The files of a host that `connect` changes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

AGENTS = "AGENTS.md"
RULES = ".claude/rules/continuum.md"
"""Claude Code and Copilot load this beside whatever else there is."""


@dataclass(frozen=True)
class HostFiles:
    """One host's files, for a project or for the user. It may have no place for hooks, instructions or skills."""

    servers: Path
    hooks: Path | None
    instructions: Path | None
    skills: Path | None
    trust: str = ""
    """What the host will still ask before it uses them."""
    also_loaded: tuple[Path, ...] = ()
    """The other files of instructions that it reads, as things are. They may not exist."""
    earlier_instructions: tuple[Path, ...] = ()
    """Where else an earlier `connect` may have put the instructions."""
    would_hide: Path | None = None
    """A file that other hosts stop reading once `instructions` exists."""
    own_settings: Path | None = None
    """Its settings that are this user's alone, if it has a gauge."""

    @property
    def loaded(self) -> set[Path]:
        """The real paths of all the files of instructions that it reads."""
        return {file.resolve() for file in (self.instructions, *self.also_loaded) if file}


@dataclass(frozen=True)
class Target:
    """What a host is connected to: a `program`, in the checkout of a `project` or with None for the user."""

    program: str
    project: Path | None


def first_existing(*files: Path) -> Path:
    """Return the first of some files that exists, or else the last."""
    return next((file for file in files if file.exists()), files[-1])


def agents_or_claudes(project: Path) -> Path:
    """Return the file for a host that reads both. Some read CLAUDE.md only while there is no AGENTS.md."""
    return first_existing(project / AGENTS, project / "CLAUDE.md", project / AGENTS)


def imports_agents_file(file: Path) -> bool:
    """Tell whether a file of instructions takes in the project's AGENTS.md, by naming it after an at sign."""
    with suppress(OSError):
        return bool(re.search(rb"(?:^|[\s\xbf])@(?:\.\.?/)?AGENTS\.md\b", file.read_bytes()))
    return False
