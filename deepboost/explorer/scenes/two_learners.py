"""The Two learners page: a tree and a ridge, boosted together."""

from dataclasses import dataclass

from deepboost.explorer.figures.ground import ground_of
from deepboost.explorer.memory import remembered
from deepboost.explorer.player.mount import View
from deepboost.explorer.player.scene import Each, Packed, Panel, Scene
from deepboost.explorer.settings import Settings
from deepboost.explorer.sources import Table, table_of
from deepboost.explorer.two_learners.codewords import codewords_panel
from deepboost.explorer.two_learners.curves import error_panel, risk_panel, steps_panel
from deepboost.explorer.two_learners.fits import Fit, fits_of, progress_for
from deepboost.explorer.two_learners.landscape import Landscape, landscape_of, printed_of
from deepboost.explorer.two_learners.mistakes import mistake_panels
from deepboost.explorer.two_learners.narration import sentences
from deepboost.explorer.two_learners.plane import plane_panel
from deepboost.explorer.two_learners.regions import regions_panel
from deepboost.explorer.two_learners.task import task_of
from deepboost.explorer.viewer import Viewer
from deepboost.two_learner.blas import one_blas_thread

CONTROLS = ("learning_rate", "order", "quadratic")
_SETTINGS = ("test_share", "seed", "view_g", "view_h", "pair_rounds", "learning_rate", "order")
_BYTES_A_FRAME = 25_000


@dataclass(frozen=True)
class _Figures:
    """All that the switch for the printed quadratic leaves alone."""

    fit: Fit
    land: Landscape | None  # None if the fit took no step
    panels: list[Panel]

    @property
    def nbytes(self) -> int:
        return self.fit.nbytes + _BYTES_A_FRAME * len(self.fit.frames)


def two_learner_view(viewer: Viewer) -> View:
    settings = viewer.settings
    return View(_packed(table_of(viewer, settings.classes), settings.only(*_SETTINGS, "quadratic")), CONTROLS)


@remembered
def _packed(table: Table, settings: Settings) -> Packed:
    return two_learner_scene(table, settings).pack()


@one_blas_thread()  # once here, in place of once for each round of each replay
def two_learner_scene(table: Table, settings: Settings) -> Scene:
    figures = _figures(table, settings.only(*_SETTINGS))
    fit, land = figures.fit, figures.land
    printed = printed_of(fit) if land and settings.quadratic == "printed" else None
    return Scene([plane_panel(fit, land, printed), *figures.panels], fit.n_rounds, Each(sentences(fit, land, printed)))


@remembered
def _figures(table: Table, settings: Settings) -> _Figures:
    task = task_of(table, settings)
    fits = fits_of(task, settings)
    fit = fits[settings.order]
    progress_for(task.data, fit.n_rounds)(0.8)
    panels = [
        codewords_panel(fit),
        *_prediction_panels(fit),
        steps_panel(task, fit),
        risk_panel(task, fits, settings.order),
        error_panel(task, fits, settings.order),
    ]
    return _Figures(fit, landscape_of(fit) if fit.n_rounds else None, panels)


def _prediction_panels(fit: Fit) -> list[Panel]:
    is_plane = fit.data.X.shape[1] == 2 and ground_of(fit.data).nearest is None
    return [regions_panel(fit, ground_of(fit.data))] if is_plane else mistake_panels(fit)
