"""What a note is: how it is parsed, named, found on disk and written."""
