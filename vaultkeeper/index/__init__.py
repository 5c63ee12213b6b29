"""The rebuildable cache: a Whoosh index and a SQLite sidecar, kept in step with the files."""

import warnings

# Compiling Whoosh on a recent Python prints warnings that users can do nothing about.
warnings.filterwarnings("ignore", module=r"(.*[/\\])?whoosh[./\\]")
