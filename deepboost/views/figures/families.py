"""The names and colours of the families of trees."""


def family_name(families: str, depth: int) -> str:
    if depth == 0:
        return "constant"
    return f"H{depth} stump" if families == "stumps" else f"depth {depth}"
