"""The names and colours of the families of trees."""

import math

from deepboost.player.palette import DEPTHS


def family_name(families: str, depth: int) -> str:
    if depth == 0:
        return "constant"
    return f"H{depth} stump" if families == "stumps" else f"depth {depth}"


def depth_colours(max_depth: int) -> list[str]:
    """By depth, from 0. With more depths than the ramp has steps, neighbours share one."""
    steps = len(DEPTHS) - 1
    return [DEPTHS[math.ceil(depth * steps / max(steps, max_depth))] for depth in range(max_depth + 1)]


def legend_names(families: str, max_depth: int) -> list[str | None]:
    """By depth: a short name for the first depth of each colour."""
    if families == "stumps":
        return [family_name(families, depth) for depth in range(max_depth + 1)]
    colours = depth_colours(max_depth)
    names: list[str | None] = ["constant"]
    for depth, colour in enumerate(colours[1:], 1):
        last = depth + colours.count(colour) - 1
        name = ("depth " if depth == 1 else "") + (f"{depth}–{last}" if last > depth else str(depth))
        names.append(name if colours.index(colour) == depth else None)
    return names
