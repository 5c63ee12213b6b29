"""How each agent CLI is started. It is data, which `config.toml` can change and add to."""

import json
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vaultkeeper.config import Settings
from vaultkeeper.errors import InvalidSettings, NotFound

_BUILT_IN = {
    "claude": {
        "headless": "-p",
        "interactive": "--append-system-prompt-file {prompt_file} {request}",
        "edit": "--permission-mode acceptEdits",
        "colour": "yellow",
    },
    "codex": {
        "headless": "exec --skip-git-repo-check",
        "interactive": "-c developer_instructions={prompt_json} {request}",
        "edit": "--sandbox workspace-write",
        "colour": "green",
    },
    "gemini": {"interactive": "-i {prompt}", "edit": "--approval-mode auto_edit", "escape": "@", "colour": "blue"},
}
COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")


@dataclass(frozen=True)
class Adapter:
    """`program` is where its command was found, if it is installed. docs/runs.md explains the rest."""

    name: str
    command: list[str]
    headless: list[str]
    interactive: list[str]
    edit: list[str]
    escape: str
    colour: str
    program: str | None

    def line(
        self, briefing: str, request: str, file: Path, more: Sequence[str], *, interactive: bool, edit: bool
    ) -> tuple[list[str], bytes]:
        """Return the command line and its standard input, having put the prompt in `file` if the line names that."""
        template = self.interactive if interactive else self.headless
        apart = "{request}" in template
        for sign in self.escape:
            briefing = briefing.replace(sign, f"\\{sign}")
        prompt = briefing if apart else "\n\n".join(filter(None, (briefing, request)))
        values = {
            "{prompt_file}": str(file),
            "{prompt_json}": json.dumps(prompt, ensure_ascii=False),
            "{prompt}": prompt,
        }
        values["{request}"] = request
        words = []
        for word in template:
            field = next((field for field in values if field in word), None)
            words += (
                [word.replace(field, values[field].replace("\0", "")) if field else word]
                if word != "{request}" or request
                else []
            )
        if any("{prompt_file}" in word for word in template):
            file.write_text(prompt, "utf-8")
        # A subcommand that the user has typed as well is not given twice.
        more = more[1:] if not interactive and more and list(more[:1]) == words[:1] and more[0][:1] != "-" else more
        more = [*(self.edit if edit else ()), *more]
        in_line = any("{prompt" in word for word in template)
        arguments = [*more, *words] if interactive else [*words, *more]
        return [self.program or self.command[0], *self.command[1:], *arguments], b"" if in_line else prompt.encode()


def adapters(settings: Settings) -> list[Adapter]:
    """Return the built-in adapters and the user's. Raises InvalidSettings."""
    tables = {name: dict(table) for name, table in _BUILT_IN.items()}
    for name, key, value in settings.adapters:
        tables.setdefault(name, {})[key] = value
    return [_adapter(name, table) for name, table in tables.items()]


def installed_adapter(settings: Settings, name: str) -> Adapter:
    """Raises NotFound unless there is such an adapter and its program is there."""
    known = {each.name: each for each in adapters(settings)}
    if not (adapter := known.get(name.lower())):
        raise NotFound(
            f"No agent is called {name!r}.", f"Use one of: {', '.join(known)}; or add [adapters.NAME] to config.toml."
        )
    if not adapter.program:
        raise NotFound(
            f"{adapter.name} is not installed: `{adapter.command[0]}` is not on the PATH.",
            "See `continuum adapters list`.",
        )
    return adapter


def _adapter(name: str, table: dict[str, str]) -> Adapter:
    defaults = {"command": name, "headless": "", "interactive": "{prompt}", "edit": ""}
    try:
        command, headless, interactive, edit = (
            shlex.split(table.get(key, default)) for key, default in defaults.items()
        )
    except ValueError as error:
        raise InvalidSettings(f"The adapter {name} cannot be read: {error}.", "Correct it in config.toml.") from error
    command, colour = command or [name], table.get("color") or table.get("colour")
    colour = colour if colour in COLOURS else COLOURS[sum(name.encode()) % 2]
    program = shutil.which(str(Path(command[0]).expanduser()))
    return Adapter(name, command, headless, interactive, edit, table.get("escape", ""), colour, program)
