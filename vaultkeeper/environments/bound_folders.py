"""A quick look at the bindings, for the hooks that run on every tool call."""

import json
import os


def may_be_bound(home: str, folder: str) -> bool:
    """Rule out most unbound folders without loading what resolves a project properly."""
    with open(os.path.join(home, "state", "bindings.json"), "rb") as stream:
        stored = json.loads(stream.read())
    roots = {row["root"] for row in stored["projects"]}
    roots.update(os.path.normpath(os.path.join(home, row["vault"])) for row in stored["environments"])
    while folder not in roots and not os.path.isfile(os.path.join(folder, ".git")):  # a file: perhaps a worktree
        parent = os.path.dirname(folder)
        if parent == folder:
            return False
        folder = parent
    return True
