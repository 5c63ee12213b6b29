"""The optional process that keeps the indexes warm and answers `recall` for a thin client."""
