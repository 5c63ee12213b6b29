"""The `continuum` command's entry point."""

import sys


def main() -> None:
    """Run the command line and exit with its status."""
    from vaultkeeper.cli.main import main as run

    sys.exit(run(sys.argv[1:]))
