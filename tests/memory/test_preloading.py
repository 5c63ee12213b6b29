"""Loading code while a scan runs."""

from importlib.util import find_spec

from vaultkeeper.memory.preloading import FOR_A_SEARCH


def test_every_module_that_is_loaded_ahead_exists():
    assert [name for name in FOR_A_SEARCH if not find_spec(f"vaultkeeper.{name}")] == []
