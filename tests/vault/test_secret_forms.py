import random
import subprocess
import sys

import pytest

from tests.support import RANDOM
from tests.vault.made_up_secrets import IN_CONTEXT, NAMED, SURROUNDINGS, TOKENS, made_up, private_key_lines
from tests.vault.ordinary_sentences import ORDINARY
from vaultkeeper.vault.header import read_header
from vaultkeeper.vault.masks import HIDDEN_LINK
from vaultkeeper.vault.secrets import MASK, find_secrets, masked, redacted
from vaultkeeper.vault.stray_nuls import first_new_secret_in_file

KEY_LINES = private_key_lines(random.Random(1))


@pytest.mark.parametrize("form", [*TOKENS, *IN_CONTEXT, *NAMED])
def test_the_whole_secret_is_masked_and_no_neighbour(form):
    generator = random.Random(form)
    for surrounding in SURROUNDINGS:
        text, secret = made_up(form, generator)
        text = surrounding.replace("@", text)
        assert masked(text) == text.replace(secret, MASK)


@pytest.mark.parametrize("form", [*TOKENS, *IN_CONTEXT, *NAMED])
def test_a_secret_is_certain_unless_only_a_name_tells(form):
    (secret,) = find_secrets(made_up(form, random.Random(form))[0])
    assert secret.certain == (form not in NAMED)


@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_sentence_holds_no_secret(text):
    assert list(find_secrets(text)) == []


@pytest.mark.parametrize("login", ["admin:admin@shop.acme.io", "postgres:postgres@10.1.2.3", "app:tr0ub4dor@localhost"])
def test_a_password_passes_only_if_it_is_both_a_default_and_local(login):
    assert MASK in masked("postgres://" + login)


def test_a_token_is_found_after_an_escape():
    assert masked(f"line\\nghp_{RANDOM}abcd") == f"line\\n{MASK}"


def test_a_long_value_is_masked_to_its_end():
    assert masked(f"API_TOKEN={RANDOM * 40} is new") == f"API_TOKEN={MASK} is new"


@pytest.mark.parametrize(
    "written",
    [
        "pem: |\n  " + "\n  ".join(KEY_LINES),
        "pem: >-\n    " + "\n    ".join(KEY_LINES[:-1]),
        'pem: "' + "\n  ".join(KEY_LINES) + '"',
        'pem: "' + "\\n".join(KEY_LINES) + '\\n"',
        "pem: " + "\n  ".join(KEY_LINES),
        "pem:\n" + "\n".join(f'  - "{line}"' for line in KEY_LINES),
        f"db: {{password: {RANDOM}}}",
        f"db: [token={RANDOM}, other]",
        f'password: "{RANDOM}\\"x"',
        f"password: '{RANDOM}''x'",
        f"password: &shared {RANDOM}\nagain: *shared",
    ],
)
def test_a_masked_header_still_parses_and_keeps_its_lines(written):
    text = f"---\n{written}\nstatus: open\n---\nThe body\n"
    shown = masked(text)
    assert read_header(shown).problem is None
    assert read_header(shown).properties.first("status") == "open"
    assert shown.count("\n") == text.count("\n")
    assert [part for part in (RANDOM, *KEY_LINES[1:-1]) if part in shown] == []


def test_a_key_that_was_cut_off_does_not_take_the_rest_of_the_note():
    text = "\n".join([*KEY_LINES[:3], "", "Rotate it in March."])
    assert masked(text) == f"{MASK}\n\n\n\nRotate it in March."


@pytest.mark.parametrize("form", [*IN_CONTEXT, *NAMED])
def test_what_stands_for_a_secret_is_not_one(form):
    text = made_up(form, random.Random(form))[0]
    assert list(find_secrets(masked(text))) == []
    assert list(find_secrets(redacted(text))) == []


def test_redacted_text_holds_no_mask():
    assert redacted(f"{MASK} is in {HIDDEN_LINK}") == "[secret] is in [hidden note]"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "latin-1"])
def test_a_secret_is_found_in_a_text_file_of_any_encoding(encoding):
    data = f"Größe\r\nid=AKIA{RANDOM[:16].upper()}\r\n".encode(encoding)
    assert first_new_secret_in_file(data, b"") == ("an AWS access key", 2)


def test_compressed_data_such_as_a_picture_holds_no_secret():
    assert first_new_secret_in_file(random.Random(1).randbytes(3_000_000), b"") is None


def test_masking_ordinary_text_loads_no_table_of_forms():
    script = (
        "import sys; from vaultkeeper.vault.secrets import masked;"
        "masked('The token expires after an hour. See https://acme.io/docs/getting-started-with-keys');"
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "vaultkeeper.vault.secrets.token_formats" not in loaded
    assert "vaultkeeper.vault.secrets.judging" not in loaded


def test_a_password_in_a_url_is_masked_across_a_continued_line():
    text = masked('db: "postgres://app:' + 'Xk29fj\\\n  Qm81z@db.example.com/x"')
    assert "Xk29fj" not in text
    assert "Qm81z" not in text


@pytest.mark.parametrize("label", ["pass: ", "- Pass: ", "user: bob\npass:\n  ", "user: bob, pass: "])
def test_a_password_after_the_bare_label_pass_is_masked(label):
    assert masked(label + "tr0ub4dor3") == label + MASK


@pytest.mark.parametrize("text", ["--- PASS: TestLogin2 (0.01s)", "The second pass: step2of3", "Pass: everything"])
def test_another_kind_of_pass_is_no_password(text):
    assert masked(text) == text
