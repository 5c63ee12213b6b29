"""Git sync, and the merger that understands notes."""
