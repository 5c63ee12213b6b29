"""The HTTP API and the Control Center."""
