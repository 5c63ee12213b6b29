"""SHA-256. Loading `hashlib`, and with it OpenSSL, takes longer than a short command spends on all its hashes."""

import sys

_MOST_BYTES_WITHOUT_OPENSSL = 20_000
"""Python's own code is several times slower, which counts only for long data."""

try:
    if sys.version_info >= (3, 12):
        from _sha2 import sha256 as _own_sha256  # type: ignore[import-not-found, unused-ignore]
    else:
        from _sha256 import sha256 as _own_sha256  # type: ignore[import-not-found, unused-ignore]
except ImportError:  # some systems build Python without it
    from hashlib import sha256 as _own_sha256


def sha256(data: bytes) -> bytes:
    """Return the digest of some data."""
    if len(data) <= _MOST_BYTES_WITHOUT_OPENSSL and "hashlib" not in sys.modules:
        return bytes(_own_sha256(data).digest())
    import hashlib

    return hashlib.sha256(data).digest()
