"""Learning how a model behaves from a few fixed sentences, so that no model needs a setting of its own."""

from itertools import combinations

from vaultkeeper.index.vectors import Calibration, Vector, dot
from vaultkeeper.providers.embedder import Embedder

PROBE = "The ferry leaves the harbour at dawn, unless the fog is thick."
_SAME_MODEL = 0.995
_CONFUSION = 0.1
# Four unrelated sentences each. A model that does not know a language finds all its sentences alike.
_UNRELATED = (
    (
        "The cat sleeps on the sofa.",
        "Interest rates rose last year.",
        "Boil the rice for ten minutes.",
        "Who won the match?",
    ),
    (
        "Die Katze schläft auf dem Sofa.",
        "Die Zinsen sind letztes Jahr gestiegen.",
        "Den Reis zehn Minuten kochen.",
        "Wer hat das Spiel gewonnen?",
    ),
    ("Кошка спит на диване.", "В прошлом году ставки выросли.", "Варите рис десять минут.", "Кто выиграл матч?"),
    ("猫在沙发上睡觉。", "去年利率上升了。", "把米饭煮十分钟。", "谁赢了比赛？"),
)


def calibrate(embedder: Embedder, seconds: float | None) -> Calibration:
    """Embed the fixed sentences. Raises ModelUnavailable."""
    from statistics import mean

    vectors = embedder.embed(
        [PROBE, *(sentence for sentences in _UNRELATED for sentence in sentences)], seconds=seconds
    )
    english, *others = (
        mean(dot(first, second) for first, second in combinations(vectors[start : start + 4], 2))
        for start in range(1, len(vectors), 4)
    )
    return Calibration(vectors[0], min(max(english, 0), 0.9), min(others) > english + _CONFUSION)


def is_same_model(calibration: Calibration, probe: Vector) -> bool:
    """Tell whether a new vector of PROBE comes from the model that was calibrated."""
    return len(probe) == len(calibration.probe) and dot(probe, calibration.probe) > _SAME_MODEL
