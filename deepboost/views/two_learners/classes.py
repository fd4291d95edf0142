"""How classes look in this page's panels."""

from deepboost.analysis.dataset import Dataset
from deepboost.player.palette import CLASSES
from deepboost.player.words import shortened


def colours_of(data: Dataset) -> list[str]:
    return [CLASSES[k % len(CLASSES)] for k in range(len(data.classes))]


def names_of(data: Dataset, longest: int = 14) -> list[str]:
    return [shortened(name, longest) for name in data.classes]
