"""Agent CLIs: connecting them, their hooks and status line, and checking that it all works."""
