"""What could be the path of a file or a folder, in a tool's call or its result. It is loaded for every tool call.

One that may be a folder ends with a slash. Only the disk tells which of them are paths at all.
"""

import posixpath
import re

_KEYS_OF_A_PATH = frozenset({"path", "dir_path", "file_path", "filePath", "absolute_path", "notebook_path"})
_KEYS_OF_A_COMMAND = frozenset({"command", "cmd"})
_TOKEN = r"""'[^']*'|"(?:[^"\\]|\\.)*"|(?:\\ |[^\s'"`;|&<>()=,])+"""
_WORD_IN_A_TEXT = r"""[^\s'"`;|&<>()=,*]+"""
_HERE_DOCUMENT = r"(?s)<<[^\n]*\n(.*)"
_IN_A_SHELL = r"""(?s)\A\S*sh -l?c (['"])(.*)\1\Z"""
_HOME = r"\A\$\{?HOME\}?"
_REVISION_OR_HERE = r"\A(?:[\w./~^@{}-]{2,}:|\$\{?PWD\}?/)"
_BEFORE_A_MATCH = r"(?m)^([^\s:]{0,400}[./][^\s:]{1,400}):"
_ABOVE_A_TEXT = r"(?m)^(?:--- a/|\+\+\+ b/|==> )([^\t\n]+?)(?: <==|\t)?$"
_MOST_PATHS = 500
_PATH_CHARACTERS = 400


def paths_in(key: str, text: str) -> list[str]:
    """Return those in a text of a JSON value, which stood under a key."""
    if key in _KEYS_OF_A_PATH:
        paths = [f"{text}/"]
    elif key in _KEYS_OF_A_COMMAND:
        paths = _in_command(text)
    elif key:
        paths = re.findall(_BEFORE_A_MATCH, text)  # as a search prints them
        paths += re.findall(_ABOVE_A_TEXT, text)  # as `git diff` and `head` do
    else:
        return []
    fit = (path for path in dict.fromkeys(paths) if 1 < len(path) <= _PATH_CHARACTERS and path.isprintable())
    return list(fit)[:_MOST_PATHS]


def _in_command(command: str) -> list[str]:
    """A quotation or a here-document is mostly prose or code. No word in it is a pattern, or a folder by itself."""
    command = re.sub(_IN_A_SHELL, r"\2", command)
    texts = re.findall(_HERE_DOCUMENT, command)
    paths = []
    entered, previous = "", ""
    for token in re.findall(_TOKEN, re.sub(_HERE_DOCUMENT, "", command)):
        is_quoted = token.startswith(("'", '"'))
        path = _as_path(token.strip("'\"").replace("\\ ", " "))
        if is_quoted:
            texts.append(token)
        if not is_quoted or "*" not in path:
            paths += [f"{path}/", f"{_within(entered, path)}/"]
        if previous == "cd":
            entered = _within(entered, path)
        previous = token
    words = [_as_path(word) for text in texts for word in re.findall(_WORD_IN_A_TEXT, text)]
    return [*paths, *words, *(_within(entered, word) for word in words)]


def _as_path(word: str) -> str:
    return re.sub(_REVISION_OR_HERE, "", re.sub(_HOME, "~", word))


def _within(folder: str, path: str) -> str:
    if path.startswith("~"):
        return path
    return posixpath.join(folder, path)
