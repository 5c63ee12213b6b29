"""Telling a question's time from words that look like one, and what the rest of it asks for."""

import re
from datetime import date

from vaultkeeper.index.snapshot import Snapshot
from vaultkeeper.search.mentions import is_said
from vaultkeeper.search.operators import QUOTED
from vaultkeeper.search.periods import TimePhrase, common_period, time_phrases
from vaultkeeper.search.query import content_words
from vaultkeeper.search.question import When
from vaultkeeper.vault.note import Category

CATEGORY_WORDS = {
    Category.DECISION: "decide decided decision decisions agree agreed choose chose chosen settle settled",
    Category.FACT: "learn learned learnt discover discovered fact facts",
    Category.PATTERN: "learn learned learnt lesson lessons",
    Category.FEEDBACK: "feedback",
    Category.PREFERENCE: "preference preferences",
}
"""The words that ask for a category."""
DEEDS = "ship shipped fix fixed finish finished complete completed discuss discussed plan planned build built"
"""Words that say what was done, but not to what. A note that has them fits better than one that has not."""
_VAGUE = """happen happened happening go going went gone new news work worked working write wrote written note notes
    noted memory memories remember remembered save saved record recorded add added create created change changed changes
    update updated updates make made get got say said talk talked find found show list tell give summarize summarise
    summary recap progress activity anything everything something all thing things stuff up out down far back team"""
_YES_OR_NO = r"(?i)\W*(?:can|could|may|should|shall|must|will|do|does|am|is|are)\b"
_ASKS_FOR_NOTES = r"(?i)\b(?:you|what|which|who|there|any\w*|since|from|notes?|was|were|did)\b"
_NO_TOPIC = frozenset(" ".join([*CATEGORY_WORDS.values(), DEEDS, _VAGUE]).split())


def read_time(text: str, today: date) -> When | None:
    """Return the time that a question names outside quotation marks, if it names one."""
    text = " ".join(text.split())
    phrases = time_phrases(re.sub(QUOTED, lambda quoted: "_" * len(quoted[0]), text), today)
    if not phrases or _is_about_what_holds_now(text, phrases, today):
        return None
    rest = text
    for phrase in reversed(phrases):
        rest = f"{rest[: phrase.start].rstrip()}{rest[phrase.end :]}".strip()
    quoted = content_words(" ".join(re.findall(QUOTED, rest)))
    topic = [word for word in content_words(rest) if word in quoted or word not in _NO_TOPIC]
    return When(phrases, common_period([phrase.period for phrase in phrases]), rest, topic)


def _is_about_what_holds_now(text: str, phrases: list[TimePhrase], today: date) -> bool:
    """In "can we ship today?", the time is that of the deed. The rule that answers it may be of any age."""
    period = common_period([phrase.period for phrase in phrases])
    if period.last < today:
        return False
    return bool(re.match(_YES_OR_NO, text)) and not re.search(_ASKS_FOR_NOTES, text)


def is_wording(text: str, when: When, snapshots: list[Snapshot]) -> bool:
    """Tell whether the time is part of what a note says, as in "today's date" or "releases in March are frozen".

    That takes the question's words on both sides of it, two on one side, or the one that it owns: many an old note
    says "the pump last week".
    """
    text = " ".join(text.split())
    for phrase in when.phrases:
        before = _up_to_topic(text[: phrase.start].split()[::-1], when.topic)
        after = _up_to_topic(text[phrase.end :].split(), when.topic)
        wordings = [[*reversed(words), phrase.typed] for words in before[1:]]
        wordings += [[phrase.typed, *words] for words in after[1:]]
        if before and after:
            wordings.append([*reversed(before[0]), phrase.typed, *after[0]])
        if after and phrase.typed.lower() in ("today's", "today’s"):
            wordings.append([phrase.typed, *after[0]])
        if any(is_said(snapshots, " ".join(wording).strip("?!.,")) for wording in wordings):
            return True
    return False


def _up_to_topic(runs: list[str], topic: list[str]) -> list[list[str]]:
    """Return the runs up to the first that has a word of the topic, and those up to the second."""
    ends = [at for at, run in enumerate(runs, 1) if not set(content_words(run)).isdisjoint(topic)]
    return [runs[:end] for end in ends[:2]]
