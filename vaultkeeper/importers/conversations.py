"""A past conversation: what the user and the assistant said, and nothing that a tool or a hook put in."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.text import LINE_END, storable

_INJECTED_TAGS = (
    "system-reminder|hook_context|environment_context|user_instructions|INSTRUCTIONS|local-command-[a-z]+|command-[a-z]+|"
    "bash-std[a-z]+|bash-input|task-notification|ide_[a-z_]+|turn_aborted|user_shell_command|skill|continuum-briefing"
)
_INJECTED = re.compile(
    rf"(?<!`)<({_INJECTED_TAGS})>.*?</\1>|^# AGENTS\.md instructions[^\n]*|^\[Request interrupted[^\n]*"
    r"|^[>\s]{0,8}# [^\n]{1,240}: briefing for .{0,40000}?Left out: [^\n]*"
    r"|^Continuum remembers, [^\n]*(?:\n- [^\n]*)*",
    re.DOTALL | re.MULTILINE,
)


class Turn(NamedTuple):
    """`role` is user or assistant."""

    role: str
    text: str


class Conversation(NamedTuple):
    """A session of a host. `stamp` changes when it does, and `updated` and `turns` read it."""

    host: str
    id: str
    source: Path
    folder: str
    title: str | None
    started: datetime
    updated: Callable[[], datetime]
    stamp: str
    turns: Callable[[], list[Turn]]


def cleaned(turns: Iterable[tuple[str, object]]) -> list[Turn]:
    """Take out injected context, which would make the memory feed on itself, and secrets. Join one side's turns."""
    kept: list[Turn] = []
    for role, said in turns:
        text = redacted(_INJECTED.sub("", LINE_END.sub("\n", storable(str(said)).replace("\0", "")))).strip()
        if text and kept and kept[-1].role == role:
            kept[-1] = Turn(role, f"{kept[-1].text}\n\n{text}")
        elif text:
            kept.append(Turn(role, text))
    return kept
