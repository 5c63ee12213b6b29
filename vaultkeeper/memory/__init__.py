"""Knowledge notes, and changes to notes."""
