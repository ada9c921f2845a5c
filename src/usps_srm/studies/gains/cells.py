"""The plan of the `gains` study: its cells, and the suspect that each tests. See docs/gains.md."""

from dataclasses import dataclass

NETWORKS = ("backprop", "weight_decay", "double_backprop", "smoothing")
RIVALS = (*NETWORKS[1:], "local_srm")
CLAIMED = ("double_backprop", "smoothing")  # whose gains the paper claims and our table lacks
FEWEST_SEEDS = 10


@dataclass(frozen=True)
class Cell:
    part: int  # it trains on one part in this many of the training digits
    epochs: int = 30
    optimizer: str = "adam"
    is_pooled: bool = False
    suspect: str = ""  # a gain counts uncorrected only in a cell that names one
    is_watched: bool = False  # the test digits are answered after every pass

    @property
    def name(self) -> str:
        return f"{'pooled_' * self.is_pooled}{self.optimizer}_{self.epochs}_by_{self.part}"


CELLS = (
    Cell(1, suspect="none", is_watched=True),  # as in the table
    Cell(3),
    Cell(9),
    Cell(27),
    Cell(9, epochs=150, suspect="length"),
    Cell(27, epochs=150, suspect="size"),
    Cell(3, optimizer="second_order", suspect="optimiser", is_watched=True),
    Cell(1, is_pooled=True, suspect="split"),
)
QUICK_CELLS = (  # a check that all works
    Cell(1, epochs=2, suspect="none", is_watched=True),
    Cell(27, epochs=1, optimizer="second_order", suspect="optimiser"),
    Cell(3, epochs=2, is_pooled=True, suspect="split"),
)
