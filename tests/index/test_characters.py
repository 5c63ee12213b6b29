import random
import sys
import unicodedata
from collections import defaultdict

import pytest

from tests.support import paths, write
from vaultkeeper.index.words import words

CHARACTERS = [chr(code) for code in range(0xA1, sys.maxunicode + 1) if not 0x32400 < code < 0x10FFFF]


def without_marks(text):
    return "".join(sign for sign in unicodedata.normalize("NFD", text) if unicodedata.category(sign)[0] != "M")


def test_every_symbol_is_a_word_alone_and_between_letters():
    symbols = [
        sign for sign in CHARACTERS if unicodedata.category(sign) in ("So", "Sm", "Sc") and sign not in "\ufffc\ufffd"
    ]
    lost = [sign for sign in symbols if sign not in words(sign) or sign not in words(f"a{sign}\ufe0fb")]
    assert lost == []


def test_a_word_of_every_script_and_a_symbol_of_every_block_are_found(folder, vault):
    generator = random.Random(1)
    scripts, marks, blocks = defaultdict(list), defaultdict(list), defaultdict(list)
    for sign in CHARACTERS:
        category, script = unicodedata.category(sign), unicodedata.name(sign, "?").split()[0]
        if category in ("Lo", "Ll") and unicodedata.is_normalized("NFKC", sign):
            scripts[script].append(sign)
        elif category in ("Mn", "Mc"):
            marks[script].append(sign)
        elif category in ("So", "Sm", "Sc") and sign not in "\ufffc\ufffd":
            blocks[ord(sign) // 256].append(sign)
    texts = [generator.choice(symbols) for symbols in blocks.values()]
    for script, letters in scripts.items():
        texts.append("".join(generator.choice(letters) + generator.choice(["", *marks[script]]) for _ in range(4)))
    for number, text in enumerate(texts):
        write(vault, f"{number}.md", f"Before ({text}), after")
    assert [text for number, text in enumerate(texts) if f"{number}.md" not in paths(folder.recall(text))] == []


def test_words_are_found_with_or_without_their_marks(folder, vault):
    texts = [
        "བསྒྲུབས",
        "ދިވެހި",
        "ܫܠܵܡܵܐ",
        "සිංහල",
        "שָׁלוֹם",
        "كِتَابٌ",
        "ᾠδῇ",
        "за́мок",
        "ёлка",
        "Việt",
        "Ọ̀yọ́",
        "ሰላ፟ም",
        "ᠮᠣᠩ᠋ᠭᠣᠯ",
        "𑀅𑀲𑁄𑀓",
    ]
    for number, text in enumerate(texts):
        write(vault, f"marked/{number}.md", text)
        write(vault, f"bare/{number}.md", f"Or {without_marks(text)}")
    for number, text in enumerate(texts):
        (vault / f"bare/{number}.md").unlink()
        assert paths(folder.recall(without_marks(text))) == [f"marked/{number}.md"], text
        write(vault, f"marked/{number}.md", without_marks(text))
        assert paths(folder.recall(text)) == [f"marked/{number}.md"], text


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Press ⌘K", "⌘"),
        ("costs 5€", "€"),
        ("see §12", "§"),
        ("at 20℃", "°"),
        ("Acme™ glue", "™"),
        ("Acme™ glue", "acme"),
        ("takes 5µs", "µ"),
        ("takes 5µs", "μs"),
        ("x ≠ y", "≠"),
        ("I ❤️ it", "❤"),
        ("I ❤ it", "❤️"),
        ("ℹ️ read this", "ℹ️"),
        ("👍🏽", "👍"),
        ("👍", "👍🏿"),
        ("👩‍💻", "💻"),
        ("🇩🇪🇫🇷", "🇫🇷"),
        ("1️⃣ wash", "1️⃣"),
        ("#️⃣", "#⃣"),
        ("\U0001fae8", "\U0001fae8"),
        (unicodedata.normalize("NFD", "한국어"), "한국어"),
        (unicodedata.normalize("NFD", "ポンプ"), "ﾎﾟﾝﾌﾟ"),
        ("ꮳꮃꭹ", "ᏣᎳᎩ"),
        ("ᲗᲑᲘᲚᲘᲡᲘ", "თბილისი"),
        ("Ինչո՞ւ", "ինչու"),
        ("ꦲꦏ꧀ꦱꦫꦗꦮ", "ꦗꦮ"),
        ("ปี ๒๕๖๗", "2567"),
        ("const f = a => b", "=>"),
        ("Use user?.name", "?."),
        ("make && make test", '"&&"'),
        ("echo $?", "`$?`"),
    ],
)
def test_a_sign_finds_the_note_that_has_it_and_no_other(folder, vault, text, query):
    write(vault, "wanted.md", f"First line\n\n{text}")
    write(vault, "other.md", "I say: a = b > c & 2️⃣ 🇪🇫 🇫🇮 → $5?")
    assert [(hit.path, hit.line) for hit in folder.recall(query)] == [("wanted.md", 3)]


def test_signs_are_not_found_in_a_secret_or_a_private_note(folder, vault):
    write(vault, "a.md", "DB_PASSWORD=" + "q8Zr2L=>mX0vB7" + "nK4tYw9")
    write(vault, "b.md", "---\nprivate: true\n---\na => b")
    assert folder.recall("=>") == []
