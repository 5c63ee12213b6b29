"""Which paths the user has put out of reach: Obsidian's excluded files and `.continuumignore`."""

import re
from collections.abc import Callable
from pathlib import Path

from vaultkeeper.errors import InvalidSettings
from vaultkeeper.vault.location import Vault
from vaultkeeper.vault.text import caseless, decode

IGNORE_FILE = ".continuumignore"
OBSIDIAN_SETTINGS = ".obsidian/app.json"

Rule = Callable[[str], object]
"""Takes a path from the vault's root, which ends in a slash for a folder, and is true if it is excluded."""


def read_rules(vault: Vault) -> list[Rule]:
    """Read the exclusions at the top of a vault and above it. A scan adds those of each folder as it meets them.

    Raises InvalidSettings if they cannot be understood: going on without them would show hidden notes.
    """
    rules = rules_in(vault.root, "")
    for folder in vault.root.parents:
        way_down = f"{vault.root.relative_to(folder).as_posix()}/"
        outer = rules_in(folder, "")
        # A vault inside another keeps the outer one's exclusions, unless the user has named the excluded folder.
        if outer and (vault.personal or not is_excluded(way_down, outer)):
            rules += [_from_above(way_down, rule) for rule in outer]
    return rules


def rules_in(root: Path, prefix: str) -> list[Rule]:
    """Read the exclusions that the folder `prefix` of `root` sets for what lies under it."""
    readers = ((IGNORE_FILE, _ignore_rule), (OBSIDIAN_SETTINGS, _obsidian_rule))
    rules = [rule for name, read in readers if (rule := _load(root / prefix / name, read))]
    return [_under(prefix, rule) for rule in rules] if prefix else rules


def git_rules_in(root: Path, prefix: str) -> list[Rule]:
    """Read the `.gitignore` of the folder `prefix`, which keeps files from sync but not from agents."""
    rule = _load(root / prefix / ".gitignore", _ignore_rule)
    return [_under(prefix, rule)] if rule else []


def is_excluded(path: str, rules: list[Rule]) -> bool:
    """Tell whether a path, or a folder above it, is hidden or excluded."""
    steps = [path[: match.end()] for match in re.finditer(r"[^/]+/?", path)]
    return "/." in f"/{path}" or any(rule(step) for rule in rules for step in steps)


def _load(file: Path, read: Callable[[str], Rule | None]) -> Rule | None:
    try:
        text = decode(file.read_bytes())
        if "\0" in text or "\ufffd" in text:
            raise ValueError("it is not UTF-8")
        return read(text)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError, AttributeError, re.error) as error:
        raise InvalidSettings(
            f"Cannot tell which notes are excluded, because {file} cannot be read: {error}.",
            "Correct or remove that file.",
        ) from error


def _under(prefix: str, rule: Rule) -> Rule:
    return lambda path: path.startswith(prefix) and path != prefix and rule(path[len(prefix) :])


def _from_above(way_down: str, rule: Rule) -> Rule:
    return lambda path: rule(way_down + path)


def _ignore_rule(text: str) -> Rule:
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(line.strip() for line in caseless(text).split("\n"))
    return lambda path: spec.match_file(caseless(path))


def _obsidian_rule(text: str) -> Rule | None:
    import json

    filters = json.loads(text.strip() or "{}").get("userIgnoreFilters") or []
    filters = [entry.strip() for entry in ([filters] if isinstance(filters, str) else filters) if entry.strip()]
    expressions = [entry for entry in filters if len(entry) > 2 and entry[0] == entry[-1] == "/"]
    prefixes = tuple(caseless(entry).lstrip("/") for entry in filters if entry not in expressions)
    # JavaScript names a group (?<name>…); Python wants a P there.
    patterns = [re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", entry[1:-1]), re.IGNORECASE) for entry in expressions]
    if not filters:
        return None
    return lambda path: caseless(path).startswith(prefixes) or any(pattern.search(path) for pattern in patterns)
