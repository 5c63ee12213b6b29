"""Questions put to the index: recall, listing, look-up by name and links."""
