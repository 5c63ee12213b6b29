"""The operating system: atomic files, locks, git and the editor."""
