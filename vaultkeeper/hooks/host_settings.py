"""Continuum's own entries in a host's files. Each function takes a file's text and returns it with or without one."""

import shlex
from collections.abc import Callable
from typing import Any

from vaultkeeper.hooks.dispatch import DEADLINE_SECONDS
from vaultkeeper.hosts.commands import is_hook_as_written, is_server_as_written, runs_continuum
from vaultkeeper.hosts.host import Host
from vaultkeeper.hosts.marked_lines import with_block, without_block
from vaultkeeper.system import jsonc

_TIMEOUT_SECONDS = DEADLINE_SECONDS + 2
_INSTRUCTIONS = """\
## Continuum
This project's memory and desk are in Continuum: use its MCP tools, or the `continuum` command.
- If you have been given no briefing, start with `summary`. `recall` before guessing at a decision or a convention.
- `remember` what a later session will need, with 3 to 6 `cues`: other words that someone might search for.
- Keep the `checklist` current as you work.
- `claim` files before a larger change, and leave alone those that others have claimed.
- Write a `handoff` before you stop. `continuum guide` explains more."""


def with_server(host: Host, program: str, text: str) -> str:
    """Add the MCP server, unless the user has their own entry of that name."""
    if host.server_command(text) is not None:
        return text
    return host.with_server(program, text)


def without_server(host: Host, text: str) -> str:
    """Remove the MCP server, unless it is started in a way of the user's own."""
    command = host.server_command(text)
    if command and is_server_as_written(command):
        return host.without_server(text)
    return text


def hooked_events(host: Host, text: str) -> list[str]:
    """Return those of our events that the host's settings have a hook for."""
    return [event for event, name in host.events.items() if _hook_paths(text, name, runs_continuum)]


def with_hooks(host: Host, program: str, text: str) -> str:
    """Add each hook that is missing, and let one that sees only edits see all that it needs to."""
    text = _without_outdated_hook(host, text)
    for event, name in host.events.items():
        if not _hook_paths(text, name, runs_continuum):
            text = jsonc.append(text, ["hooks", name], _hook_group(host, program, event))
    return text


def without_hooks(host: Host, text: str) -> str:
    """Remove our hooks, and none that shares a group with them."""
    for name in host.events.values():
        for path in reversed(_hook_paths(text, name, is_hook_as_written)):
            text = jsonc.remove(text, path)
    return text


def with_instructions(text: str) -> str:
    """Add the standing instructions."""
    return with_block(text, _INSTRUCTIONS, "<!--")


def without_instructions(text: str) -> str:
    """Remove the standing instructions."""
    return without_block(text, "<!--")


def _hook_group(host: Host, program: str, event: str) -> dict[str, Any]:
    handler = {
        "type": "command",
        "command": shlex.join([program, "hook", event, "--host", host.name]),
        "timeout": _TIMEOUT_SECONDS * host.timeout_units_per_second,
    }
    if event == "pre-tool" and not host.edits_with_any_tool:
        return {"matcher": _matcher(host), "hooks": [handler]}
    return {"hooks": [handler]}


def _matcher(host: Host) -> str:
    return "|".join(host.tools_to_watch())


def _without_outdated_hook(host: Host, text: str) -> str:
    """Remove a hook before tools that is as an earlier `connect` wrote it, for edits alone."""
    name, outdated = host.events["pre-tool"], "|".join(host.edit_tools)
    if outdated == _matcher(host):
        return text
    groups = jsonc.get(text, ["hooks", name])
    for path in reversed(_hook_paths(text, name, is_hook_as_written)):
        if groups[path[2]].get("matcher") == outdated:
            text = jsonc.remove(text, path)
    return text


def _hook_paths(text: str, event_name: str, is_ours: Callable[[str], bool]) -> list[list[str | int]]:
    """Return where each of our handlers is in the settings, or where its group is if it is alone there."""
    paths: list[list[str | int]] = []
    for at, group in enumerate(jsonc.get(text, ["hooks", event_name]) or []):
        if not isinstance(group, dict):
            continue
        handlers = group.get("hooks") or ()
        for position, handler in enumerate(handlers):
            if not isinstance(handler, dict) or not is_ours(str(handler.get("command"))):
                continue
            if len(handlers) == 1:
                paths.append(["hooks", event_name, at])
            else:
                paths.append(["hooks", event_name, at, "hooks", position])
    return paths
