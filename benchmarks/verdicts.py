"""How often the intervals are wrong on simulated methods whose true errors are known.

Usage: python benchmarks/verdicts.py [trials for each scenario]
"""

import itertools
import sys
from dataclasses import dataclass

import numpy as np

from usps_srm.protocol.statistics import error_interval, paired_gain

TRIALS = 100
RETRIALS = 10  # times as many, for the worst scenario
CONFIDENCES = (0.95, 0.998)
FIXED = 0  # in place of a number of seeds: a method without randomness
SEEDS = ((FIXED, FIXED), (2, 2), (3, 3), (5, 5), (10, 10), (2, 10), (3, 5), (FIXED, 2), (5, FIXED))
SIZES = ((100, 0.2), (300, 0.03), (2007, 0.003), (2007, 0.04), (2007, 0.2))  # n, error rate
SPREADS = ((0.0, False), (0.1, False), (0.3, False), (0.3, True))  # seed_sd, dependent
REMOVED = (0.25, 0.9)
GROUPS = {  # their sizes
    "100 of 20": [20] * 100,
    "20 of 100": [100] * 20,
    "5 of 400": [400] * 5,
    "60 of 1 to 60": list(range(1, 61)),
    "1 of 1000, 50 of 20": [1000, *[20] * 50],
}
CORRELATIONS = (0.0, 0.02, 0.2)  # between the errors on two digits of a group
GROUP_RATES = (0.05, 0.04)  # the baseline's and the method's
GROUP_SEEDS = 3


@dataclass(frozen=True)
class Scenario:
    seeds: tuple[int, int]
    n: int
    rate: float  # the baseline's error, over all digits and seeds
    seed_sd: float  # of a seed's error, as a share of its method's
    dependent: bool  # whether seed i of both sides shares most of its luck
    removed: float = 0.0  # the share of the baseline's error that the method removes

    @property
    def gain(self) -> float:
        return self.rate * self.removed

    def draw(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Fresh digits and fresh seeds for both sides."""
        shape = max(*self.seeds, 1), self.n
        # Most digits are easy and a few hard. A fifth are so for each method in its own way.
        common = self._hardness(rng, self.n)
        common_effect, common_luck = rng.normal(size=(shape[0], 1)), rng.random(shape)
        sides = []
        for seeds, scale in zip(self.seeds, (1, 1 - self.removed), strict=True):
            hardness, own = common.copy(), rng.random(self.n) < 0.2
            hardness[own] = self._hardness(rng, int(own.sum()))
            rows = max(seeds, 1)
            effect, luck = rng.normal(size=(rows, 1)), rng.random((rows, self.n))
            if self.dependent:
                effect = 0.95 * common_effect[:rows] + (1 - 0.95**2) ** 0.5 * effect
                luck = np.where(own, luck, common_luck[:rows])
            effect = np.clip(effect * (0 if seeds == FIXED else self.seed_sd), -1, 1)
            # Either branch moves the mean by effect * rate, and keeps a chance within [0, 1].
            room = np.where(effect < 0, hardness, (1 - hardness) * self.rate / (1 - self.rate))
            sides.append(luck < scale * (hardness + effect * room))
        return sides

    def _hardness(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return rng.beta(0.3 * self.rate, 0.3 * (1 - self.rate), size=n)


def scenarios(seeds: tuple[int, int], removed: float) -> list[Scenario]:
    return [Scenario(seeds, *a, *b, removed) for a, b in itertools.product(SIZES, SPREADS)]


def measure(cases: list[Scenario], trials: int, rng: np.random.Generator) -> np.ndarray:
    """(cases, confidences, 3): the % of intervals above the truth, below it, and above zero."""
    counts = np.zeros((len(cases), len(CONFIDENCES), 3))
    for case, count in zip(cases, counts, strict=True):
        for _ in range(trials):
            baseline, ours = case.draw(rng)
            for confidence, row in zip(CONFIDENCES, count, strict=True):
                low, high = paired_gain(baseline, ours, confidence)[1]
                row += low > case.gain, high < case.gain, low > 0
    return 100 * counts / trials


def group_coverage(
    sizes: list[int], correlation: float, trials: int, rng: np.random.Generator
) -> np.ndarray:
    """The % that cover the level, then the gain: with digits as the draws, then with groups."""
    groups, covered = np.arange(len(sizes)).repeat(sizes), []
    for _ in range(trials):
        sides = []
        for rate in GROUP_RATES:  # each method finds other groups hard
            chances = np.full(len(sizes), rate)
            if correlation:
                weight = 1 / correlation - 1
                chances = rng.beta(weight * rate, weight * (1 - rate), len(sizes))
            # Seeds mostly agree on which digits are hard.
            luck = rng.random((GROUP_SEEDS, len(groups)))
            luck = np.where(rng.random(len(groups)) < 0.7, luck[0], luck)
            sides.append(luck < chances[groups])
        levels = [error_interval(sides[0], groups=ids) for ids in (None, groups)]
        gains = [paired_gain(*sides, groups=ids)[1] for ids in (None, groups)]
        covered.append(
            [low <= GROUP_RATES[0] <= high for low, high in levels]
            + [low <= GROUP_RATES[0] - GROUP_RATES[1] <= high for low, high in gains]
        )
    return 100 * np.mean(covered, axis=0)


def print_groups(trials: int) -> None:
    rng = np.random.default_rng(0)
    print(f"Coverage of 95% intervals when errors cluster, in {trials} samples each.\n")
    print("| Groups | Correlation | Level: digits | groups | Gain: digits | groups |")
    print("|---|---|---|---|---|---|")
    for (name, sizes), correlation in itertools.product(GROUPS.items(), CORRELATIONS):
        covered = group_coverage(sizes, correlation, trials, rng)
        print(f"| {name} | {correlation} |", *(f"{share:.1f} |" for share in covered), flush=True)
    print()


def print_seeds(trials: int) -> None:
    rng = np.random.default_rng(0)
    print(f"Percentages, as means over scenarios of {trials} ties each.")
    print(f"Worst: the tie with most false verdicts, measured afresh on {RETRIALS * trials}.")
    print("Too low: an interval wholly under the true gain. Power: for a quarter less error.")
    print("One seed cannot show seed variance: the last rows measure that limit.\n")
    print("| Seeds | Confidence | False verdicts | Worst | Coverage of a gain | Too low | Power |")
    print("|---|---|---|---|---|---|---|")
    for seeds in (*SEEDS, (1, 5)):
        ties = scenarios(seeds, 0)
        false = measure(ties, trials, rng)[..., :2].sum(axis=-1)
        # The greatest of many noisy rates is biased upwards, so it only picks the scenario.
        suspect = ties[false[:, 0].argmax()]
        worst = measure([suspect], RETRIALS * trials, rng)[0, :, :2].sum(axis=-1)
        gains = np.stack([measure(scenarios(seeds, r), max(trials // 4, 1), rng) for r in REMOVED])
        name = ", ".join("fixed" if count == FIXED else str(count) for count in seeds)
        for i, confidence in enumerate(CONFIDENCES):
            above, below, found = np.moveaxis(gains[:, :, i], -1, 0)
            covered = 100 - above - below
            print(
                f"| {name} | {confidence:.1%} | {false[:, i].mean():.2f} | {worst[i]:.1f} "
                f"| {covered.mean():.2f} | {below.mean():.2f} | {found[0].mean():.0f} |"
            )


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else TRIALS
    print_groups(RETRIALS * count)
    print_seeds(count)
