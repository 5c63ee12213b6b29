"""What can be told of a claim without parsing it. The hook loads this before every edit.

Each test only rules things out, and only for a header in the plainest form. The parser has the last word.
"""

from vaultkeeper.real_paths import caseless
from vaultkeeper.system.patterns import lazy_pattern

# A value that ends on its line: one that starts with a letter or digit, or is in quotes.
_VALUE = r"""(?:\w[^\n]*+|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\n]++|'')*+')"""
_ENDS_ITS_LINE = r"\n(?:[a-z_]+:|---\n)"
_RELEASED = lazy_pattern(rf'---\n(?:(?!status:)[a-z_]++: {_VALUE}\n)*+status: (?:released|"released"){_ENDS_ITS_LINE}')
_OF_ANOTHER_TYPE = lazy_pattern(
    rf"---\n(?:(?!type:)[a-z_]++: {_VALUE}\n)*+type: (?:knowledge|journal|digest|handoff|message|task){_ENDS_ITS_LINE}"
)
_PATH = r"\w[\w./-]*+"
_ITEM = rf'(?:{_PATH}|"{_PATH}")'
_PATHS = rf"paths:((?: \[{_ITEM}(?:, ?{_ITEM})*+\]\n)|\n(?: *- {_ITEM}\n)++)"
_OTHER_KEYS = rf"(?:(?!paths:)[a-z_]++:(?: {_VALUE}\n|\n(?: *- {_VALUE}\n)*+))*+"
_HEADER_WITH_PATHS = lazy_pattern(rf"---\n{_OTHER_KEYS}{_PATHS}{_OTHER_KEYS}---\n")
_EACH_PATH = lazy_pattern(_PATH)


def may_be_unended_claim(path: str, text: str) -> bool:
    """Tell whether only parsing can rule a note out. `path` is from the environment folder.

    A claim has that word as its type or in the name of its folder. Most say plainly that they are released, and most
    other notes that have the word say plainly what they are.
    """
    if "claim" not in caseless(path) and "claim" not in caseless(text):
        return False
    return not is_plainly_released(text) and not _OF_ANOTHER_TYPE.match(_with_plain_line_ends(text))


def is_plainly_released(text: str) -> bool:
    """Tell whether the start of a note surely says `status: released`."""
    return bool(_RELEASED.match(_with_plain_line_ends(text)))


def plain_paths(text: str) -> list[str] | None:
    """Return the `paths` in a note's header. Returns None unless they are relative, and lead only downwards."""
    header = _HEADER_WITH_PATHS.match(_with_plain_line_ends(text))
    if not header or ".." in header[1] or "\npath:" in header[0]:
        return None
    return _EACH_PATH.findall(header[1])


def plain_value(text: str, key: str) -> str | None:
    """Return a property of a note that has `plain_paths`."""
    header = _with_plain_line_ends(text).partition("\n---\n")[0]
    line = header.partition(f"\n{key}: ")[2].partition("\n")[0]
    return line.strip("\"' ") or None


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
