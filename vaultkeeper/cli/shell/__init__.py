"""`continuum shell`."""
