"""Reading a line: history, completion from the command tree, and pastes that stay whole."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from pathlib import Path

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import ANSI, StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout.processors import Processor, Transformation, TransformationInput

from vaultkeeper.vault.secrets import redacted
from vaultkeeper.vault.text import LINE_END

_LONG_PASTE = 200
_FIRST_STAND_IN = 0x100000  # private-use characters: one stands for a whole paste, so it is deleted whole too


class LineReader:
    """`own` maps the shell's own commands to their help, and `choices` gives what may follow one."""

    def __init__(
        self, history: Path, tree: click.Group, own: Mapping[str, str], choices: Callable[[str], Iterable[str]]
    ) -> None:
        self._pastes: dict[str, str] = {}
        keys = KeyBindings()
        keys.add(Keys.BracketedPaste)(self._paste)
        self._session: PromptSession[str] = PromptSession(
            history=_History(history, self._expanded),
            completer=_Commands(tree, own, choices),
            key_bindings=keys,
            input_processors=[_PasteSizes(self._pastes)],
            reserve_space_for_menu=6,
        )

    def read(self, prompt: str) -> str:
        """Raises EOFError and KeyboardInterrupt."""
        return self._expanded(self._session.prompt(ANSI(prompt)))

    def _paste(self, event: KeyPressEvent) -> None:
        text = LINE_END.sub("\n", event.data)
        if "\n" in text or len(text) > _LONG_PASTE:
            self._pastes[stand_in := chr(_FIRST_STAND_IN + len(self._pastes))] = text
            text = stand_in
        event.current_buffer.insert_text(text)

    def _expanded(self, line: str) -> str:
        return "".join(self._pastes.get(sign, sign) for sign in line)


class _History(FileHistory):
    def __init__(self, file: Path, expanded: Callable[[str], str]) -> None:
        super().__init__(file)
        self._expanded = expanded

    def store_string(self, string: str) -> None:
        super().store_string(redacted(self._expanded(string))[:10_000])


class _PasteSizes(Processor):
    def __init__(self, pastes: Mapping[str, str]) -> None:
        self._pastes = pastes

    def apply_transformation(self, transformation_input: TransformationInput) -> Transformation:
        signs = [(style, sign) for style, text, *_ in transformation_input.fragments for sign in text]
        shown: StyleAndTextTuples = [
            ("reverse", f"{{{len(self._pastes[sign])} chars}}") if sign in self._pastes else (style, sign)
            for style, sign in signs
        ]
        starts = [0, *accumulate(len(fragment[1]) for fragment in shown)]
        return Transformation(
            shown,
            source_to_display=lambda at: starts[min(at, len(signs))],
            display_to_source=lambda at: sum(start <= at for start in starts) - 1,
        )


class _Commands(Completer):
    def __init__(self, tree: click.Group, own: Mapping[str, str], choices: Callable[[str], Iterable[str]]) -> None:
        self._tree, self._own, self._choices = tree, own, choices

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        if not document.text.startswith("/"):
            return
        *words, last = document.text_before_cursor[1:].split(" ")
        context = click.Context(self._tree)
        command: click.Command | None = self._tree
        for word in filter(None, words):
            if isinstance(command, click.Group):
                command = command.get_command(context, word) if word in command.list_commands(context) else None
        options = [*self._own] if not words else [*self._choices(words[0])] if len(words) == 1 else []
        if isinstance(command, click.Group):
            options += command.list_commands(context)
        if command and last.startswith("-"):
            options += [name for parameter in command.params for name in parameter.opts if name[0] == "-"]
        for option in dict.fromkeys(options):
            if option.startswith(last) and option != last:
                yield Completion(option, -len(last), display_meta=None if words else self._own.get(option))
