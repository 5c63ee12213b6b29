"""A run's output as plain text, with no secrets, and only so much of it."""

import codecs
import os
import re
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.text import clipped

FILE_BYTES = 1_000_000
DROPPED = "dropped"
"""The file, in a run's folder, which says that the start of its output is gone."""
_ANSWER_CHARACTERS = 32_000
_LONGEST_LINE = 32_000
_CONTEXT_CHARACTERS = 100
_MOVE_RIGHT = re.compile(r"\x1b\[\d*[CG]")
_MOVE_AWAY = re.compile(r"\x1b\[[\d;]*[ABEFHf]|\r+\n?")
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])|[\x00-\x08\x0b-\x1f\x7f]"
)
_SECRET_NAME = re.compile(r"(?i)key|token|secret|passw|credential|(?:^|_)(?:pass|pwd|pat|auth|dsn)(?:$|_)")
_KEY_BLOCK = re.compile(r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(-----END[^\n]*|\Z)")
_APPROVAL = re.compile(
    r"(?i)[^\n]{0,80}(?:do you want to (?:proceed|allow|continue|make this edit|create|overwrite|run)|allow execution|"
    r"apply this change\?|would you like to (?:run|make|allow|proceed)|do you trust|trust this folder|\[y/n\]|\(y/n\)|"
    r"(?:requires?|needs?|waiting for|awaiting) (?:your )?(?:approval|permission))[^\n]{0,80}"
)


class OutputLog:
    """Whole lines are written, so that no secret is split. `asked` is told of each new approval prompt."""

    def __init__(self, folder: Path, environ: Mapping[str, str], asked: Callable[[str], None]) -> None:
        self.answer = ""
        self._file, self._asked = folder / "output2.log", asked
        self._hide = hiding(environ)
        self._decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in range(2)]
        self._waiting, self._before, self._in_key = ["", ""], ["", ""], [False, False]
        self._questions: set[str] = set()
        self._lock = threading.Lock()

    def take(self, data: bytes, is_error: bool) -> None:
        """Take some output."""
        with self._lock:
            text = self._waiting[is_error] + self._decoders[is_error].decode(data)
            self._notice(_plain(text[-4000:]))
            end = text.rfind("\n") + 1
            if len(text) - end > _LONGEST_LINE:
                end = max(text.rfind(" ", end, -1000), text.rfind("\r", end, -1000), len(text) - _LONGEST_LINE) + 1
            self._waiting[is_error] = text[end:]
            self._write(text[:end], is_error)

    def close(self) -> None:
        """Write what is left."""
        with self._lock:
            for is_error, text in enumerate(self._waiting):
                self._write(text and f"{text}\n", bool(is_error))

    def _notice(self, text: str) -> None:
        for match in _APPROVAL.finditer(text):
            question = clipped(self._hide(match[0]).strip(" │|"), 200)
            if len(self._questions) < 50 and not any(question.startswith(seen) for seen in self._questions):
                self._questions.add(question)
                self._asked(question)

    def _write(self, text: str, is_error: bool) -> None:
        if not text:
            return
        text = ("-----BEGIN PRIVATE KEY" if self._in_key[is_error] else "") + _plain(text)
        self._in_key[is_error] = any(not block[1] for block in _KEY_BLOCK.finditer(text))
        # A secret's name may stand on the line before it.
        before = self._before[is_error]
        text = self._hide(before + _KEY_BLOCK.sub("[secret]\n", text)).split("\n", before.count("\n"))[-1]
        self._before[is_error] = text[-_CONTEXT_CHARACTERS:] if text.endswith("\n") else ""
        if not is_error:
            self.answer = (self.answer + text)[-_ANSWER_CHARACTERS:]
        with suppress(OSError):  # a full disk must not stop the agent
            if self._file.exists() and self._file.stat().st_size + len(text.encode()) > FILE_BYTES:
                older = self._file.with_name("output1.log")
                if older.exists():
                    self._file.with_name(DROPPED).touch()
                self._file.replace(older)
            with self._file.open("a", encoding="utf-8", newline="") as stream:
                stream.write(text)


def hiding(environ: Mapping[str, str]) -> Callable[[str], str]:
    """Return a function that blanks out secrets, and the values of the variables that are named like one."""
    known = {
        value
        for name, value in environ.items()
        if _SECRET_NAME.search(name) and len(value) >= 8 and not (value[0] == "/" and os.path.exists(value))
    }

    def hide(text: str) -> str:
        for value in sorted(known, key=len, reverse=True):
            text = text.replace(value, "[secret]")
        return redacted(text)

    return hide


def _plain(text: str) -> str:
    return _ESCAPE.sub("", _MOVE_AWAY.sub("\n", _MOVE_RIGHT.sub(" ", text)))
