"""What a viewer is told while the engine is not ready."""

from numba import njit
from numba.extending import overload

from deepboost.explorer import warm_up


def test_a_viewer_is_told_of_any_compiling_while_it_lasts():
    told = []

    def probe(): ...

    @overload(probe)
    def _():
        told.append(warm_up.doing())
        return lambda: 1

    warm_up._watch_compiler()
    njit(lambda: probe())()
    assert told[0].startswith("Compiling")
    assert not warm_up.doing().startswith("Compiling")
