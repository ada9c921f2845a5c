"""The rows of the table. A method is a learner and a grid of candidates, which the config holds."""

from dataclasses import dataclass

HUMAN_PCT = 2.5  # section 12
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

    @property
    def trains_in_passes(self) -> bool:
        return self.uses_torch and self.base is None


def _network(name: str, seconds: float, paper_pct: float | None) -> Method:
    return Method(name, name, "paper", seconds, paper_pct)


def _local(
    name: str, family: str, seconds: float, base: str, paper_pct: float | None = None
) -> Method:
    return Method(name, "local_srm", family, seconds, paper_pct, base, ("neighbours", "decay"))


def _on_pixels(name: str, seconds: float, shared: tuple[str, ...] = ()) -> Method:
    return Method(name, name, "theory", seconds, shared=shared, uses_torch=False, seeded=False)


BUILT_IN = {
    method.id: method
    for method in (
        _network("backprop", 12, paper_pct=5.1),
        _network("weight_decay", 12, paper_pct=None),
        _network("double_backprop", 25, paper_pct=4.1),
        _network("smoothing", 12, paper_pct=3.95),
        _local("local_srm", "paper", 3, BASELINE, paper_pct=3.3),
        Method("local_srm_pointwise", "local_srm_pointwise", "theory", 8, base=BASELINE,
               shared=("criterion",)),
        _on_pixels("knn", 1, shared=("neighbours",)),
        _on_pixels("nadaraya_watson", 1, shared=("width",)),
        _on_pixels("max_margin", 5),
        Method("modern_cnn", "modern_cnn", "modern", 120, together=1),
        _local("modern_local", "modern", 3, "modern_cnn"),
    )
}  # fmt: skip
