"""This machine's list of environments, and the projects bound to them."""

import json
from dataclasses import dataclass
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.errors import InvalidSettings
from vaultkeeper.system.files import write_atomically

_FILE = "bindings.json"
_FORMAT = 1


@dataclass(frozen=True)
class Environment:
    """A named memory. Continuum writes in `folder` and searches all of `vault`, which is or holds it."""

    id: str
    name: str
    vault: Path
    folder: Path


@dataclass(frozen=True)
class Binding:
    """A project's root folder, its name, and the id of its environment."""

    root: Path
    project: str
    environment: str


@dataclass
class Registry:
    """Environments by id and bindings by root. Change and save it only under the write lock."""

    environments: dict[str, Environment]
    bindings: dict[Path, Binding]

    def named(self, name: str) -> Environment | None:
        """Return the environment of that name, in any letter case."""
        return next((found for found in self.environments.values() if found.name.lower() == name.lower()), None)

    def projects_of(self, environment: Environment) -> list[Binding]:
        """Return the bindings of an environment."""
        return [binding for binding in self.bindings.values() if binding.environment == environment.id]


def load_registry(settings: Settings) -> Registry:
    """Read the registry; a missing one is empty. Raises InvalidSettings."""
    file = settings.state / _FILE
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] > _FORMAT:
            raise InvalidSettings(f"{file} was written by a newer version.", "Upgrade Continuum.")
        environments = [
            Environment(row["id"], row["name"], settings.home / row["vault"], settings.home / row["folder"])
            for row in stored["environments"]
        ]
        bindings = [Binding(Path(row["root"]), row["project"], row["environment"]) for row in stored["projects"]]
        registry = Registry({row.id: row for row in environments}, {row.root: row for row in bindings})
        if unknown := {binding.environment for binding in bindings} - set(registry.environments):
            raise KeyError(*unknown)
    except (FileNotFoundError, NotADirectoryError):
        return Registry({}, {})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InvalidSettings(
            f"The list of projects, {file}, cannot be read ({error!r}).",
            "Restore it, or move it away and run `continuum init --vault DIR` in each project. No note is lost.",
        ) from error
    return registry


def save_registry(settings: Settings, registry: Registry) -> None:
    """Replace the stored registry in one step."""

    def portable(path: Path) -> str:
        # Relative inside the home folder, so that the home folder can be moved or restored elsewhere.
        return (path.relative_to(settings.home) if path.is_relative_to(settings.home) else path).as_posix()

    stored = {
        "format": _FORMAT,
        "environments": [
            {"id": row.id, "name": row.name, "vault": portable(row.vault), "folder": portable(row.folder)}
            for row in registry.environments.values()
        ],
        "projects": [
            {"root": str(row.root), "project": row.project, "environment": row.environment}
            for row in registry.bindings.values()
        ],
    }
    write_atomically(settings.state / _FILE, json.dumps(stored, indent=2).encode())
