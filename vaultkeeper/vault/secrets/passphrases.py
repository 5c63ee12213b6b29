"""Several plain words that are given as a passphrase, as against a sentence about one."""

import re
from collections.abc import Iterator

from vaultkeeper.vault.secrets.secret import Secret
from vaultkeeper.vault.secrets.values import ABOUT_PASSWORDS

_PHRASE = re.compile(
    r"[*`\"']{0,3}(?: \([^()\n]{1,30}\)| for(?: [\w.-]{1,30}){1,3}?)?(?P<link> ?(?:::?|=)| is:?(?= ))[* \t]{0,20}+"
    r"[`\"']?(?P<words>[A-Za-z][a-z]{1,11}+(?: [A-Za-z][a-z]{1,11}+){2,23}+)"
    r"(?=[`\"'*]|[.,;](?:\s|\Z)|[ \t\r]{0,20}(?:[\n|#(]|\Z))"
)
_FEATURE = rf"\b(?:{'|'.join(ABOUT_PASSWORDS)}) \w+$"
_GRAMMAR = """
    a about after again all also always an and any anything are as at be because been before being between both but by
    can cannot could did do does each either every for from had has have he her here his how if in inside into is it its
    just last later least like may more most much must my never no none nor not now of off on once one only or other our
    out over per same see she should since so some something still such than that the their them then there these they
    this those through to too two under unless until up upon us very via was we were what whatever when where whether
    which while who whose why will with within without would yes yet you your
"""
_TALK_ABOUT_PASSWORDS = """
    account admin alphanumeric ask auth authentication bitwarden blank case change changed character characters check
    choose chosen contact created default digits disabled empty enabled encrypted enter entered env environment error
    expired expires field file generated hashed incorrect input invalid keepass kept key keychain lastpass leave length
    letters login lowercase manager managed maximum minimum missing needed optional passphrase passphrases password
    passwords policy prompt prompted protects provided random randomly required reset rotate rotated rotates saved
    secret secrets sensitive set shared stored str string strong supplied type unknown uppercase use used user users
    uses using valid value variable vault weak words wrong
"""
_OF_SENTENCES = frozenset(_GRAMMAR.split()) | frozenset(_TALK_ABOUT_PASSWORDS.split())


def find_passphrases(text: str, positions: list[int]) -> Iterator[Secret]:
    """Yield the words given to each "passphrase" or "password" that ends at one of the positions."""
    for position in positions:
        match = _PHRASE.match(text, position)
        if not match:
            continue
        words = match["words"].lower().split()
        name = text[max(0, position - 30) : position].lower()
        if re.search(_FEATURE, name):
            continue
        is_assigned = "is" not in match["link"]
        fewest_words = 3 if name.endswith("phrase") and is_assigned else 4
        if len(words) >= fewest_words and _OF_SENTENCES.isdisjoint(words):
            yield Secret("a password", match.start("words"), match["words"], certain=False)
