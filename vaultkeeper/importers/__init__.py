"""Other tools' histories and memory files. Their sources are only ever read."""
