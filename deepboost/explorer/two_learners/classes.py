"""How classes look in this page's panels."""

from deepboost.explorer.palette import CLASSES
from deepboost.explorer.sources import Dataset


def colours_of(data: Dataset) -> list[str]:
    return [CLASSES[k % len(CLASSES)] for k in range(len(data.classes))]


def names_of(data: Dataset, longest: int = 14) -> list[str]:
    return [shortened(name, longest) for name in data.classes]


def shortened(words: str, longest: int) -> str:
    return words if len(words) <= longest else words[: longest - 1] + "…"
