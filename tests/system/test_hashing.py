"""SHA-256, with and without OpenSSL."""

import hashlib
import subprocess
import sys

import pytest


@pytest.mark.parametrize("size", [0, 100, 1_000_000])
def test_a_new_process_gets_the_usual_digest_for_data_of_any_size(size):
    code = f"from vaultkeeper.system.hashing import sha256; print(sha256(b'a' * {size}).hex())"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == hashlib.sha256(b"a" * size).hexdigest()
