"""Continuum's Model Context Protocol server."""
