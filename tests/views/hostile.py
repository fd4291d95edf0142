"""A table whose every word would do harm if it were taken for markup, a template, code or a formula."""

import numpy as np
import pandas as pd

NAMES = ["</script><img src=x onerror=window.harmed=1>", "**bold** {x} $a$", "=cmd|'x'!A1", 'it\'s "q"\nnext \\']
LABELS = ["<img src=x onerror=window.harmed=1>", '=cmd "{train}"', "![i](x) **it's**\nb"]
TARGET = ":red[label] </script>"


def hostile_table(seed=0, size=150):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=size)
    columns = [(y + rng.normal(0, 0.6, size)).round(3) for _ in range(3)] + [rng.choice(LABELS, size)]
    frame = pd.DataFrame(dict(zip([*NAMES, TARGET], [*columns, np.array(LABELS)[y]], strict=True)))
    frame.loc[:3, TARGET] = None
    return frame
