import base64
import random
import textwrap

import pytest

from tests.support import paths, write
from vaultkeeper.index.embedding import _prose_pieces
from vaultkeeper.index.encoded import without_encoded
from vaultkeeper.index.words import words

DATA = random.Random(1).randbytes(1999)
BASE64 = base64.b64encode(DATA).decode()
ROWS = [(at, DATA[at : at + 16]) for at in range(0, len(DATA), 16)]


def wrapped(text, width, between="\n"):
    return between.join(text[at : at + width] for at in range(0, len(text), width))


def printable(row):
    return "".join(chr(byte) if 32 < byte < 127 else "." for byte in row)


ENCODED = {
    "picture": f"![](data:image/png;base64,{BASE64})",
    "small picture": f"![](data:image/gif;base64,{BASE64[:56]})",
    "escaped picture": "![](data:image/svg+xml," + "%3Cpath%20fill%3D%22red%22%2F%3E" * 9 + ")",
    "one line": BASE64,
    "mail": wrapped(BASE64, 76),
    "unpadded": wrapped(BASE64[:1000], 76),
    "quoted": "> " + wrapped(BASE64, 76, "\n> "),
    "in a string": '"' + wrapped(BASE64, 64, "\\n") + '"',
    "base64url": base64.urlsafe_b64encode(DATA).decode().rstrip("="),
    "zeros": base64.encodebytes(bytes(900)).decode(),
    "certificate": f"-----BEGIN CERTIFICATE-----\n{wrapped(BASE64, 64)}\n-----END CERTIFICATE-----",
    "drawing": "```compressed-json\n" + wrapped(BASE64, 256, "\n\n") + "\n```",
    "hex": DATA.hex(),
    "wrapped hex": wrapped(DATA.hex(), 64),
    "spaced hex": textwrap.fill(DATA.hex(" "), 48),
    "array": textwrap.fill(", ".join(f"0x{byte:02x}" for byte in DATA), 72),
    "xxd": "\n".join(f"{at:08x}: {row.hex(' ', -2):39}  {printable(row)}" for at, row in ROWS[:-1]),
    "hexdump": "\n".join(f"{at:08x}  {row.hex(' '):47}  |{printable(row)}|" for at, row in ROWS),
    "path": '<path d="M' + " ".join(f"{byte}.5,{at}c-1" for at, byte in enumerate(DATA[:90])) + 'z"/>',
}
LABELS = set(words("data image png gif svg xml base64 begin end certificate compressed-json path d"))


@pytest.mark.parametrize("kind", ENCODED)
def test_encoded_data_is_not_indexed_embedded_or_shown(folder, vault, kind):
    text = f"The heating diagram\n{ENCODED[kind]}\nValves\nare on pin 7."
    around = set(words("The heating diagram Valves are on pin 7")) | LABELS
    assert set(words(text)) <= around
    assert {word for _, piece in _prose_pieces(text, 1) for word in words(piece)} <= around
    write(vault, "Wiring.md", text)
    snippet = folder.recall("heating diagram")[0].snippet
    assert snippet.endswith("Valves\nare on pin 7.")
    assert set(words(snippet)) <= around
    assert folder.recall("pin")[0].line == text.count("\n") + 1


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(DATA[at : at + 20].hex() for at in range(30)),
        "\n".join(DATA[at : at + 32].hex() for at in range(5)),
        " ".join(DATA[at : at + 4].hex()[:7] for at in range(40)),
        f"sha512 {DATA[:64].hex()}",
        "123e4567-e89b-12d3-a456-426614174000\n" * 9,
        "https://example.com/" + "guides/setting-up/KilnController/v2/" * 9,
        f"See the sheet at https://docs.example.com/spreadsheets/d/{BASE64[:44]}/edit for the firing times",
        "src/main/java/com/example/billing/invoices/InvoiceRetryScheduler\n" * 9,
        "BILLING_INVOICE_RETRY_SCHEDULER_MAXIMUM_BACKOFF_IN_MILLISECONDS\n" * 9,
        " ".join(map(str, range(10, 99))),
        "-" * 300,
    ],
)
def test_hashes_ids_urls_and_paths_are_kept(text):
    assert without_encoded(text) == text


def test_the_words_of_a_url_that_ends_in_a_token_are_found(folder, vault):
    write(vault, "a.md", f"https://example.com/playground/share/{BASE64}")
    assert paths(folder.recall("playground")) == ["a.md"]
