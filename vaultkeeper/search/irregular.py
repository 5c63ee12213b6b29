"""English words whose forms no stemmer connects. A question asks "did we choose", and the note says "chose"."""

from collections.abc import Iterable

# Forms that are more often another word (left, bit, rose, ground, wound, lay) are not listed.
_FAMILIES = """
arise/arose/arisen beat/beaten become/became begin/began/begun bend/bent bind/bound blow/blew/blown
break/broke/broken bring/brought build/built burn/burnt buy/bought catch/caught choose/chose/chosen come/came
deal/dealt dig/dug draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed
feel/felt fight/fought find/found fly/flew/flown forbid/forbade/forbidden forget/forgot/forgotten
forgive/forgave/forgiven freeze/froze/frozen get/got/gotten give/gave/given go/goes/went/gone grow/grew/grown
hang/hung hear/heard hide/hid/hidden hold/held keep/kept know/knew/known lead/led learn/learnt lend/lent lose/lost
make/made mean/meant meet/met override/overrode/overridden overwrite/overwrote/overwritten pay/paid
rebuild/rebuilt rewrite/rewrote/rewritten ride/rode/ridden ring/rang/rung run/ran say/said see/saw/seen seek/sought
sell/sold send/sent shake/shook/shaken shoot/shot show/shown shrink/shrank/shrunk sing/sang/sung sink/sank/sunk
sit/sat sleep/slept speak/spoke/spoken spend/spent spin/spun stand/stood steal/stole/stolen stick/stuck
strike/struck sweep/swept swim/swam/swum take/took/taken teach/taught tear/tore/torn tell/told think/thought
throw/threw/thrown understand/understood undo/undid/undone wake/woke/woken wear/wore/worn win/won
withdraw/withdrew/withdrawn write/wrote/written
child/children man/men woman/women person/people foot/feet tooth/teeth mouse/mice knife/knives wife/wives
half/halves shelf/shelves index/indices matrix/matrices vertex/vertices criterion/criteria analysis/analyses
"""
_FAMILY_OF = {word: family for text in _FAMILIES.split() for family in [text.split("/")] for word in family}


def irregular_forms(words: Iterable[str]) -> list[str]:
    """Return every form in the families of these words."""
    return [form for word in words for form in _FAMILY_OF.get(word, ())]
