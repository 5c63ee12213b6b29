"""Limits, set well above real use. docs/file-format.md lists them for users."""

NOTE_BYTES = 5_000_000
HEADER_CHARACTERS = 100_000
HEADER_DEPTH = 20
HEADER_VALUES = 20_000
TITLE_CHARACTERS = 500
QUERY_CHARACTERS = 2_000
VERSIONS_KEPT = 100
