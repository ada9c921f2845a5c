"""How a file in `usps_srm/methods/` describes a row of the table."""

from dataclasses import dataclass
from typing import Any, Literal

from usps_srm.estimators.hyperparameters import grid_types

LEARNING_RATES = [0.02, 0.01]  # offered alike to every row of the 1991 network
SECOND_ORDER_COST = 6  # times that of a pass of Adam
SECOND_ORDER_TOGETHER = 10  # a step on one digit costs little more for ten networks than for one

Family = Literal["paper", "theory", "modern", "own"]
# A network's last hidden layer; any method's class scores; the 1991 network's weights, to train on.
Takes = Literal["features", "scores", "weights"]
LENET = "usps_srm.estimators.LeNetClassifier"


@dataclass(frozen=True, kw_only=True)
class Method:
    about: str  # a few words for the report
    # An import path, which spares planning the import; or a class written in the method's file.
    estimator: str | type
    grid: dict[str, list[Any]]  # the default candidates. A tie goes to the first: simpler ones lead
    family: Family = "theory"
    paper_pct: float | None = None
    bases: tuple[str, ...] = ()  # the methods that it builds on. Their fits are reused
    takes: Takes = "features"  # of those
    is_network: bool = False  # it takes `epochs`, and has features
    uses_torch: bool = False  # it takes `device`
    seeded: bool = True  # if not, one fit stands for every seed
    shared: tuple[str, ...] = ()  # settings whose values one fit can sweep
    together: int = 5  # folds or seeds in one job
    seconds: float = 10  # rough cost of one fit on USPS; it sets priorities and time limits

    @property
    def settings(self) -> dict[str, Any]:
        """The type of each hyperparameter that a grid may hold, as the estimator declares it."""
        return grid_types(self.estimator)

    @property
    def base(self) -> str | None:
        """The network on whose features it is fitted."""
        return self.bases[0] if self.bases and self.takes == "features" else None

    @property
    def continues(self) -> str | None:
        """The network from whose trained weights it starts."""
        return self.bases[0] if self.takes == "weights" else None

    @property
    def estimator_path(self) -> str:
        if isinstance(self.estimator, str):
            return self.estimator
        return f"{self.estimator.__module__}.{self.estimator.__qualname__}"


def lenet(grid: dict[str, list[Any]], **description: Any) -> Method:
    """A row of the 1991 network. Each takes all of that network's settings."""
    shared: dict[str, Any] = {
        "grid": {"learning_rate": LEARNING_RATES} | grid,
        "estimator": LENET,
        "family": "paper",
        "is_network": True,
        "uses_torch": True,
    }
    return Method(**shared | description)
