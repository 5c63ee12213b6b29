"""Environments, and which project belongs to which."""
