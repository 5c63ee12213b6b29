"""What makes up a hit's score."""

from dataclasses import dataclass

from vaultkeeper.reporting import counted


@dataclass(frozen=True)
class WordScore:
    """What one query word adds by being in a note's text, in its names, and in the labels of links to it."""

    word: str
    notes: int
    text: float
    name: float
    links: float


@dataclass(frozen=True)
class Explanation:
    """`keyword` is the sum of the words, `title` and `passage`, times `project`.

    With embeddings, the score is the sum of `blend`: `keyword` and `meaning`, each scaled, and the second
    times `memory`.
    """

    words: list[WordScore]
    title: float
    passage: float
    project: float
    keyword: float
    meaning: float | None
    blend: tuple[float, float] | None
    memory: float = 1

    def lines(self, score: float) -> list[str]:
        """Return a hit's score and then each part of it, in words."""
        lines = [f"score {score:.3f}", *map(_word_line, self.words)]
        if self.title:
            lines.append(f"  {self.title:+7.2f}  the query is its title, alias or id")
        if self.passage:
            lines.append(f"  {self.passage:+7.2f}  its best passage")
        if self.project > 1:
            lines.append(f"  × {self.project:5.2f}  this project")
        if self.project < 1:
            lines.append(f"  × {self.project:5.2f}  another project, or history")
        if self.blend:
            likeness = "guessed, as it has no vector"
            if self.meaning is not None:
                likeness = f"likeness {self.meaning:.2f}"
            if self.memory > 1:
                likeness += f", × {self.memory} as a memory"
            words, meaning = self.blend
            lines.append(
                f"  = {words:.3f} for keywords ({self.keyword:.2f}, scaled) + {meaning:.3f} for meaning ({likeness})"
            )
        return lines


def _word_line(word: WordScore) -> str:
    places = {"text": word.text, "name": word.name, "links to it": word.links}
    found = ", ".join(f"{place} {value:.2f}" for place, value in places.items() if value) or "not here"
    name = word.word
    if name.startswith("@"):
        name = f"date {name.lstrip('@-')}"
    return f"  {word.text + word.name + word.links:+7.2f}  {name}, in {counted(word.notes, 'note')}: {found}"
