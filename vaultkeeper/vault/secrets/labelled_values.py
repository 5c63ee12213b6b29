"""Values that stand below their name: in a table's column, or alone under a heading, a callout or "Password:"."""

import re
from collections.abc import Iterator

from vaultkeeper.vault.secrets.secret import Secret

NOUN = (
    r"(?P<noun>secret|token|pass(?:wor[dt]|wd|phrase|code)?|pwd?|credential|key)s?"
    r"(?: \([^()\n]{1,30}\)| for [\w .-]{1,40})?"
)
_LABEL = re.compile(rf"(?i){NOUN}(?P<closing>[:*` \t\r]{{0,80}}+)(?=[\n|])")
_TITLE_OPENING = re.compile(r"[> \t]*(?:#{1,6} |\[![\w-]+\][+-]? ?|\*\*)(?:\S+ ){0,3}\S*")
WORD = r"(?:\*\*)?(?P<quote>[\"'`]?)(?P<value>[^\s\"'`|]{6,2000}?)(?P=quote)(?:\*\*)?"
_WORD_BELOW = re.compile(
    r"(?:\n[> \t\r]{0,40}+(?:(?:```|~~~)[\w`~]{0,20}\r?)?(?=\n)){0,4}"  # empty lines, and the opening of a code block
    rf"\n[> \t]{{0,40}}+{WORD}[ \t\r]{{0,40}}(?:\n|\Z)"
)
_WORD_IN_CELL = re.compile(rf"\s*+{WORD}\s*+")
_RULE_BELOW = re.compile(r"[^\n]{0,1000}+\n(?=[^\n]{0,200}\|)[> \t|:]{0,40}+-[-|: \t\r]{0,2000}+\n")
"""The rest of a table's first row, and the row of dashes under it."""
_CELL = re.compile(r"(?:\\\||[^|])++|(?<=\|)(?=\|)")
_MARKUP = re.compile(r"!?\[|[<^]|#[\w/-]+$|%%|~~~|[A-Za-z_]+=[^=]|.*[:,;(){]$")
"""A link, a tag, a comment or a line of code, which is as often alone on its line as a value is."""


def find_labelled_values(text: str, positions: list[int]) -> Iterator[Secret]:
    """Yield the secret values below each label whose noun, such as "token", starts at one of the positions."""
    columns_by_table: dict[int, dict[int, re.Match[str]]] = {}
    for position in positions:
        label = _LABEL.match(text, position)
        if not label:
            continue
        before = line_before(label)
        if rule := _RULE_BELOW.match(text, label.end()):
            column = len(_cells(before + label["noun"])) - 1
            columns_by_table.setdefault(rule.end(), {})[column] = label
        elif ":" in label["closing"] or _TITLE_OPENING.fullmatch(before[-100:]):
            word = _WORD_BELOW.match(text, label.end())
            yield from judged(label, word, offset=0)
    for rows_start, columns in columns_by_table.items():
        yield from _find_in_rows(text, rows_start, columns)


def _find_in_rows(text: str, start: int, columns: dict[int, re.Match[str]]) -> Iterator[Secret]:
    """Yield the secrets in some columns of a table, each given by its number and its label."""
    while start < len(text):
        end = text.find("\n", start)
        if end < 0:
            end = len(text)
        row = text[start:end]
        if "|" not in row:
            return
        for column, cell in enumerate(_cells(row)):
            if column in columns:
                word = _WORD_IN_CELL.fullmatch(row, cell.start(), cell.end())
                yield from judged(columns[column], word, offset=start)
        if _RULE_BELOW.match(text, start):  # another table starts here, and is searched by its own labels
            return
        start = end + 1


def _cells(row: str) -> list[re.Match[str]]:
    """Return the cells of a row, which may be indented or quoted."""
    margin = len(row) - len(row.lstrip("> \t"))
    return list(_CELL.finditer(row, margin))


def line_before(label: re.Match[str]) -> str:
    """Return what precedes a label's noun on its line."""
    nearby = label.string[max(0, label.start() - 1000) : label.start()]
    return nearby.rpartition("\n")[2]


def judged(label: re.Match[str], word: re.Match[str] | None, offset: int) -> Iterator[Secret]:
    """Yield a word if it would be a secret right after its label. It was matched in a text that starts at `offset`."""
    if not word or _MARKUP.match(word["value"]):
        return
    from vaultkeeper.vault.secrets.judging import Setting, kind_of

    setting = Setting(
        before=line_before(label)[-60:],
        noun=label["noun"],
        suffix="",
        link=":",
        quote=word["quote"],
        value=word["value"][:200],
    )
    if kind := kind_of(setting):
        yield Secret(kind, offset + word.start("value"), word["value"], certain=False)
