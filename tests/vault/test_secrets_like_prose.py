import pytest

from tests.support import RANDOM, continuum
from vaultkeeper.vault.secrets import MASK, masked

WORDS = "correct horse " + "battery staple"


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("app:{}@db.acme.io:5432/shop", RANDOM[:10]),
        ("Connect as `app:{}@acme.io`.", RANDOM[:10]),
        ("DSN=root:{}@10.0.0.4", "hunter22"),
        ("Use deploy:{}@staging", "Welcome2024!"),
        ("proxy is bob:{}@proxy.acme.io:3128", "hunter22"),
        ("app:{}@db:5432", "sesamestreet"),
        ("app:{}@db.acme.io", "P@ssw0rd99"),
        ("passphrase: {}", WORDS),
        ("- **Passphrase:** {}\nThe next line", WORDS),
        ("Backup pass phrase: {}.", "Otter Maple Lantern"),
        ("The passphrase for the disk is {}.", WORDS),
        ("The passphrase is `{}`", WORDS),
        ("GPG_PASSPHRASE={}", WORDS),
        ("Wifi password: {} (upstairs)", WORDS),
    ],
)
def test_it_is_masked_whole(form, value):
    assert masked(form.format(value)) == form.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "mailto:Ada1815x@acme.io",
        "user:ada.lovelace2@acme.io",
        "reviewer:Charles91@acme.io",
        "serviceAccount:123456-compute@developer.gserviceaccount.com",
        "npm:base64url@latest and node:20-alpine3@sha256:ab12",
        "bastion:ec2-user@10.0.0.4 or jump:deployer@10.0.0.5:22",
        "app:PASSWORD@host, app:$DB_PASSWORD@db:5432 or postgres:postgres@localhost",
        "com.acme:widget:1.2.0-rc1@aar",
        "passphrase: ask Dana tomorrow",
        "Passphrase: stored in the team vault",
        "passphrase: minimum twenty characters",
        "The passphrase is required every time.",
        "The password is rotated quarterly using Terraform.",
        "Forgot password: sends magic link email",
        "Reset password: broken redirect loop fixed",
        "The password is hashed client side first.",
    ],
)
def test_what_only_resembles_one_is_not(text):
    assert masked(text) == text


def test_a_person_can_overrule_it(memory):
    continuum("remember", f"passphrase: {WORDS}", status=1)
    continuum("remember", f"passphrase: {WORDS}", "--force")
