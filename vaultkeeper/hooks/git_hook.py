"""The pre-commit hook, which goes beside any that is already there."""

import os
import re
import shlex
from pathlib import Path

from vaultkeeper.errors import CannotWrite, NotFound
from vaultkeeper.hooks.file_plan import Plan
from vaultkeeper.hosts.marked_lines import marked
from vaultkeeper.system import git

_SHEBANG = "#!/bin/sh\n"
_SET_ASIDE = "pre-commit.before-continuum"
_HAND_OVER = f'exec "$(dirname "$0")/{_SET_ASIDE}" "$@"\n'
_BY_HAND = "Have it run `continuum claim check --staged`, and fail if that exits 3."
_SHELL_SCRIPT = re.compile(r"#!.*\b(?:ba|da|z|k)?sh\b.*\n|(?!#!)")
_BLOCK = re.compile(r"(?ms)^# continuum:start\n.*?^# continuum:end\n")


def plan_connect(plan: Plan, folder: Path, program: str) -> None:
    """Add our check to the repository that a folder is in, and to its submodules, whose commits run their own hooks."""
    for checkout in _checkouts(folder):
        _plan_check(plan, checkout, program)


def plan_disconnect(plan: Plan, folder: Path) -> None:
    """Take our check out wherever `plan_connect` puts it."""
    for checkout in _checkouts(folder):
        _plan_removal(plan, checkout)


def _checkouts(folder: Path) -> list[Path]:
    """Return the checkout around a folder, and its submodules under the folder, less those that commit their hooks."""
    top = git.checkout_around(folder) or folder
    inner = [each for each in git.submodules(top) if each.is_relative_to(folder) and git.hooks_folder(each)]
    return [top, *(each for each in inner if _is_gits_own(_hook_file(each).resolve(), each))]


def _is_gits_own(file: Path, checkout: Path) -> bool:
    """Tell whether a file is in a git folder, and so is never committed."""
    return ".git" in file.parts or file.is_relative_to(git.common_folder(checkout))


def _plan_check(plan: Plan, checkout: Path, program: str) -> None:
    """Put our check at the top of a shell script, or before a script in another language, which is set aside."""
    file = _hook_file(checkout)
    _refuse_unsuitable(file, checkout)
    if not _is_gits_own(file.resolve(), checkout):  # such a script gets committed, so it names no path on this machine
        program = "continuum"
    block = _check_block(shlex.quote(program))

    def change(text: str) -> str:
        if _BLOCK.search(text):
            return text
        if "\0" in text or not (shebang := _SHELL_SCRIPT.match(text)):
            if file.is_symlink() or not _is_gits_own(file, checkout):
                raise CannotWrite(f"{file} is one of the project's own scripts, and not for a shell.", _BY_HAND)
            plan.edit(file.with_name(_SET_ASIDE), lambda _: text)
            return _SHEBANG + block + _HAND_OVER
        if not text:
            return _SHEBANG + block
        return shebang[0] + block + text[shebang.end() :]

    plan.edit(file, change)
    plan.executable |= {file.resolve(), file.with_name(_SET_ASIDE).resolve()}


def _plan_removal(plan: Plan, checkout: Path) -> None:
    """Take our check out, and bring back a script that was set aside."""
    file = _hook_file(checkout)

    def change(text: str) -> str:
        rest = _BLOCK.sub("", text)
        if rest == _SHEBANG + _HAND_OVER:
            plan.edit(file.with_name(_SET_ASIDE), lambda _: "")
            return file.with_name(_SET_ASIDE).read_bytes().decode(errors="surrogateescape")
        if rest == _SHEBANG and rest != text:  # the script was ours alone
            return ""
        return rest

    plan.edit(file, change)


def _refuse_unsuitable(file: Path, checkout: Path) -> None:
    if not _is_gits_own(file.resolve(), checkout) and not file.resolve().is_relative_to(checkout):
        raise CannotWrite(f"{file} leads outside this repository, and others may share it.", _BY_HAND)
    if file.exists() and not os.access(file, os.X_OK) and _is_gits_own(file, checkout):
        raise CannotWrite(f"{file} is switched off, and would be switched on.", "Remove it, or make it executable.")


def _check_block(command: str) -> str:
    # Only a claim stops a commit: not a missing program, nor an offline vault.
    check = f"{command} --quiet claim check --staged >/dev/null || [ $? -ne 3 ] || exit 1"
    return marked(f"if command -v {command} >/dev/null; then\n  {check}\nfi", "#")


def _hook_file(checkout: Path) -> Path:
    if not (folder := git.hooks_folder(checkout)):
        raise NotFound(f"{checkout} is not a git repository.", "Run `git init` first.")
    return folder / "pre-commit"
