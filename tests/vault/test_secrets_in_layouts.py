"""The ways in which people lay out a password in a note. `§` marks where the value goes."""

import base64
import random

import pytest

from tests.support import RANDOM
from tests.vault.made_up_secrets import made_up
from vaultkeeper.vault.secrets import MASK, find_secrets, masked, redacted

CHOSEN = made_up("Ma{l4}{d2}", random.Random(1))[0]

PASSWORD_LAYOUTS = [
    "password:: §",
    "password::§",
    "The box [password:: §] is old",
    "| Host | User | Password |\n|---|---|---|\n| db1 | app | § |\n| db22-eu1 | app | `§` |",
    "Host | Password | Note\n:-- | --- | --:\ndb1 | § | rack12b",
    "> | Host | Note | **Password** |\n> | - | - | - |\n> | [[a\\|b]] || § |",
    "| Password | § |",
    "Password:\n§",
    "Password:\n```\n§\n```",
    "The password for staging:\n\n```text\n§\n```",
    "## Wifi password\n\n§\n\nMore text",
    "**Password**\n`§`",
    "> [!info] Password\n> §",
    "password: |\n  §\nport: 1",
    "db:\n  password: >-\n    §",
    "---\npassword:\n  - §\ntags:\n  - rack12b\n---",
    "Passwords:\n- §\n- an older one\n- `§`\n\n- rack12b",
    "- **Password:**\n    - §\n- rack12b",
    "passwords: [§, '§']",
    "Password: <code>§</code>",
    "Password - §",
    "Password → §",
    "pw: §",
    "DB\\_PASSWORD\\_STAGING=§",
    "CREATE USER app IDENTIFIED BY '§';",
    "alter user 'app'@'%' identified with mysql_native_password by '§';",
    "CREATE USER app IDENTIFIED BY §;",
    "define('DB_PASSWORD','§');",
    'define( "DB_PASSWORD", "§" );',
    "db.acme.io:5432:shop:app:§",
    "Add `*:*:*:app:§` to the file",
    "machine api.acme.io login bob password §",
    "machine api.acme.io\n  login bob\n  password §\n",
]
TOKEN_LAYOUTS = ["| Service | Token |\n|---|---|\n| Pump | § |", "## API key\n\n§", "token:: §", "API\\_KEY: §"]
TOKEN_LAYOUTS += ["api_key:\n  - §", '"api_keys": [\n  "§",\n  "§"\n]', 'API_TOKENS = ["§"]']


def assert_masked_and_forceable(layout, value):
    text = layout.replace("§", value)
    assert masked(text) == layout.replace("§", MASK)
    assert not any(secret.certain for secret in find_secrets(text))
    assert list(find_secrets(masked(text))) == []
    assert list(find_secrets(redacted(text))) == []


@pytest.mark.parametrize("layout", PASSWORD_LAYOUTS)
@pytest.mark.parametrize("value", [RANDOM, CHOSEN], ids=["generated", "chosen"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_password_is_masked_however_it_is_laid_out(layout, value, line_end):
    assert_masked_and_forceable(layout.replace("\n", line_end), value)


@pytest.mark.parametrize("layout", TOKEN_LAYOUTS)
def test_a_token_is_masked_however_it_is_laid_out(layout):
    assert_masked_and_forceable(layout, RANDOM)


def test_a_password_may_end_in_a_word():
    assert_masked_and_forceable("password: §", made_up("Walrus{d2}-prod", random.Random(1))[0])


@pytest.mark.parametrize("form", ["ghp\\_{a36}", "github\\_pat\\_{a22}\\_{a59}", "xoxb\\-{d12}\\-{d13}\\-{a24}"])
def test_a_token_with_markdown_escapes_is_certain(form):
    token = made_up(form, random.Random(1))[0]
    text = f"Use {token} or {token}"
    assert masked(text) == f"Use {MASK} or {MASK}"
    assert all(secret.certain for secret in find_secrets(text))


@pytest.mark.parametrize(("password", "is_secret"), [(CHOSEN, True), ("password", False)], ids=["real", "sample"])
def test_a_docker_login_is_certain_unless_it_is_a_sample(password, is_secret):
    login = base64.b64encode(f"bob:{password}".encode()).decode()
    found = [(secret.value, secret.certain) for secret in find_secrets(f'{{"auth": "{login}"}}')]
    assert found == ([(login, True)] if is_secret else [])


@pytest.mark.parametrize(
    "text",
    [
        "password_encryption = scram-sha-256",
        "PASSWORD_STORE=gnome3 password_storage=argon2id",
        "password: base64-encoded",
        "Password: Windows10-only",
        "Reset password - PROJ-123",
        "Password - step2of3",
        "Website: <https://www.acme.pw> ^website",
        "use password::argon2_hash;",
        "fields = ['password', 'address1']",
        "## Password\n\nUse 12 characters.",
        "Passwords:\n- bcrypt-hashed\n- 12+chars\n- PROJ-123\n- [[Vault2]]\n- at least 12 long",
        "secrets:\n  - db_password_v2",
        "Passwords: [Vault2x](https://acme.io) and password: [[Logins2]]",
        "- Password:\n- rack12b",
        "passwords = [first_1, second_2]",
        "## Password\n\n![[login2.png]]",
        "password:\n  oauth2x:\n    on: true",
        "Password:\n```\nvault read db1\n```",
        "| Host | Password |\n|---|---|\n| db1-eu2 | 1Password |\n| db2 | $DB_PASSWORD |\n\n| a | rack12b |",
        "| Key | Action |\n|---|---|\n| Ctrl+Shift+F12 | Search |",
        "Each row is identified by 'order_id2'.",
        "CREATE USER app IDENTIFIED BY '<password>'",
        "Go to the machine and login with password authentication",
        "hostname:port:database:username:password and localhost:5432:shop:postgres:postgres",
        "2001:4860:abcd:ef01:ab12:cd34:ef56:ab78",
        "user:1234:cart:items:count",
        '{"auth": "required"}',
    ],
)
def test_text_that_is_only_laid_out_like_a_password_passes(text):
    assert list(find_secrets(text)) == []
