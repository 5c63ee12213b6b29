"""The files that a new environment starts with."""

from functools import cache
from pathlib import Path


@cache
def template_files() -> dict[str, bytes]:
    """Return the content of each file in `vault_template`, by its path in an environment folder."""
    root = Path(__file__).parents[2] / "vault_template"
    files = sorted(file for file in root.rglob("*") if file.suffix in (".md", ".base"))
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}
