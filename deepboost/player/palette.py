"""One colour for each class, family and role, in the light and the dark theme.

Classes take Okabe and Ito's colours, which hold up for colour-blind eyes. Depth is ordered, so it takes a ramp:
the deeper the tree, the more it stands out from the paper.
"""

_COLOURS = {
    "text": ("#1f2430", "#e9ecf2"),
    "muted": ("#636b7a", "#9aa3b5"),
    "grid": ("#e6e9ef", "#2a303d"),
    "band": ("#d3d8e2", "#3b4354"),
    "paper": ("#ffffff", "#141821"),
    "accent": ("#5b45d6", "#a695ff"),
    "train": ("#1f2430", "#e9ecf2"),
    "test": ("#c8321e", "#ff7a66"),
    "adaboost": ("#7d8594", "#8b94a7"),
    "zero": ("#7d8594", "#c3cad8"),
    "positive": ("#00876c", "#35c9a5"),
    "negative": ("#b8408f", "#ee86c8"),
    "class0": ("#0072b2", "#56b4e9"),
    "class1": ("#e08600", "#f5a623"),
    "class2": ("#009e73", "#2fcf9f"),
    "class3": ("#cc79a7", "#e59bc4"),
    "class4": ("#56b4e9", "#3d7fd9"),
    "class5": ("#d55e00", "#f0703a"),
    "class6": ("#b3a500", "#f0e442"),
    "class7": ("#4d4d4d", "#d9d9d9"),
    "class8": ("#7b3294", "#b483e0"),
    "class9": ("#8c6d31", "#bd9e62"),
    "depth0": ("#b9bec9", "#5a6272"),
    "depth1": ("#f3b3d3", "#74418a"),
    "depth2": ("#e070b4", "#ab4fa8"),
    "depth3": ("#ad3a9f", "#e073bd"),
    "depth4": ("#6d2190", "#f7aed8"),
    "depth5": ("#40196e", "#fcd9ea"),
    "depth6": ("#1d1040", "#fff6fa"),
}
THEMES = {theme: {name: pair[n] for name, pair in _COLOURS.items()} for n, theme in enumerate(("light", "dark"))}
CLASSES = [name for name in _COLOURS if name.startswith("class")]
DEPTHS = [name for name in _COLOURS if name.startswith("depth")]
