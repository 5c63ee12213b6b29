"""`python -m vaultkeeper`, the same as the `continuum` command."""

from vaultkeeper.launcher import main

main()
