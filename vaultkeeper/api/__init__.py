"""The public SDK. Its methods mirror the commands, hold no rules, and raise ContinuumError."""

from vaultkeeper.api.continuum import Continuum

__all__ = ["Continuum"]
