"""Finding the notes that a hook's event or a transcript's row names. It is loaded for every tool call.

A name is one of these:
- `K-k3f9x2ab`, an id;
- `(K-k3f9x2ab)`, an id that stood in a file's name;
- `see Work/Plan.md`, a line up to the end of a path, whose start cannot be told without the disk;
- `Work/Plan.md:`, the same where it stood as Continuum gives a path;
- OPENED and then one of the `named_paths`, of a file of any kind or a folder;
- CHECKLIST.
"""

import json
import re

from vaultkeeper.hosts.named_paths import paths_in

CHECKLIST = "checklist"
"""The name of the project's checklist, whose items are given with no id or path."""
OPENED = "\n"
"""No other name starts with this."""
ENDED_RUN = "Run {id} (`continuum logs {id}` on its machine)"
"""How an automatic handoff names the run that left it. Stored handoffs have these words."""

# A masked link and a tombstone show nothing of their note.
_ID = r"-(?<=\b[A-Z]-)(?<!Purged \(.-)(?!(?<=\[\[.-).{8}\]\])[0-9a-z]{8}\b(\)\.md)?"
# Nor does an automatic handoff show any words of the run that left it.
_ENDED_RUN = re.escape(ENDED_RUN.format(id="ID")).replace("ID", r"R-\w{8}")
_ENDING = r"(?i)\.(?:mdx?|markdown|txt|rst|canvas|pdf)\b"
_ITEM = r"(?m)^\W{0,4}\d+\. \[.\] "
_AFTER_A_HIT = r":\d|#p"
_PATH_CHARACTERS = 400


def names_in(value: object) -> set[str]:
    """Return the names in all the texts of a JSON value."""
    found: set[str] = set()
    for key, text in _texts_by_key(value):
        found |= _names_in_text(text)
        found.update(OPENED + path for path in paths_in(key, text))
    return found


def texts_in_json(line: str) -> list[str]:
    """Return the texts of a line that is JSON, or none."""
    return [text for _, text in _texts_by_key(_json_in(line))]


def _texts_by_key(value: object) -> list[tuple[str, str]]:
    """Return each text with the nearest key above it. A tool's result may be JSON again, inside a text."""
    found = []
    pending = [("", value)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(key, each) for each in value]
        elif isinstance(value, str) and (inner := _json_in(value)):
            pending.append((key, inner))
        elif isinstance(value, str):
            found.append((key, value))
    return found


def _json_in(text: str) -> object:
    if not text.startswith(("{", "[")):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _names_in_text(text: str) -> set[str]:
    found = set()
    text = re.sub(_ENDED_RUN, "", text)
    for match in re.finditer(_ID, text):
        note_id = text[match.start() - 1 : match.start() + 9]
        found.add(f"({note_id})" if match[1] else note_id)
    for match in re.finditer(_ENDING, text):
        line = text[max(0, match.start() - _PATH_CHARACTERS) : match.end()].rpartition("\n")[2]
        if re.fullmatch(r"\([A-Z]-\w{8}\)...", line[-15:]):
            continue
        if line == text or re.match(_AFTER_A_HIT, text[match.end() : match.end() + 2]):
            line += ":"
        found.add(line)
    if ". [" in text and re.search(_ITEM, text):
        found.add(CHECKLIST)
    return found
