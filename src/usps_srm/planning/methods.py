"""The rows of the table. A method is a learner and a grid of candidates, which the config holds."""

from dataclasses import dataclass
from typing import Any

HUMAN_PCT = 2.5  # section 12
BEST_PUBLISHED_PCT = 2.3  # on the 7291 digits: Bruna and Mallat's scattering transform
MODERN_AIM_PCT = 1.8
BASELINE = "backprop"


@dataclass(frozen=True)
class Method:
    id: str
    learner: str  # a module of usps_srm.learners
    family: str  # paper, theory, modern or own
    seconds: float  # rough cost of one fit on USPS; it sets priorities and time limits
    paper_pct: float | None = None
    base: str | None = None  # the method whose networks give this one its features
    shared: tuple[str, ...] = ()  # settings whose values one job tries together
    together: int = 5  # folds or seeds in one job
    uses_torch: bool = True
    seeded: bool = True  # if not, every seed is the same fit
    source: str = ""  # a user's own class
    about: str = ""  # for the report

    @property
    def trains_in_passes(self) -> bool:
        return self.uses_torch and self.base is None


_GRID = ("neighbours", "decay")
_ON_PIXELS: dict[str, Any] = {"uses_torch": False, "seeded": False}

BUILT_IN = {
    method.id: method
    for method in (
        Method("backprop", "backprop", "paper", 10, paper_pct=5.1,
               about="the five-layer network"),
        Method("weight_decay", "weight_decay", "paper", 10,
               about="a penalty on large weights"),
        Method("double_backprop", "double_backprop", "paper", 20, paper_pct=4.1,
               about="a penalty on input gradients"),
        Method("smoothing", "smoothing", "paper", 10, paper_pct=3.95,
               about="blurring the images"),
        Method("local_srm", "local_srm", "paper", 4, paper_pct=3.3, base=BASELINE, shared=_GRID,
               about="a linear fit around each digit"),
        Method("local_srm_pointwise", "local_srm_pointwise", "theory", 8, base=BASELINE,
               shared=("criterion",), about="a size chosen for each digit"),
        Method("knn", "knn", "theory", 1, shared=("neighbours",), **_ON_PIXELS,
               about="nearest neighbours' vote"),
        Method("nadaraya_watson", "nadaraya_watson", "theory", 1, shared=("width",), **_ON_PIXELS,
               about="a distance-weighted vote"),
        Method("max_margin", "max_margin", "theory", 3, **_ON_PIXELS,
               about="a support vector machine"),
        Method("modern_cnn", "modern_cnn", "modern", 150, together=1,
               about="a network of today"),
        Method("modern_local", "local_srm", "modern", 3, base="modern_cnn", shared=_GRID,
               about="local fits on modern features"),
    )
}  # fmt: skip
