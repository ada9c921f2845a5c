"""How long USPS's blocks of rows should be. It reads the training digits alone.

Usage: python benchmarks/blocks.py results/usps/data/train.npz
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import pairwise_distances

from usps_srm.data.digits import Digits
from usps_srm.protocol.statistics import standard_error

LENGTHS = (1, 5, 10, 20, 50, 100, 200)
NEAR = 4  # rows: a ZIP code has five digits
LISTED = 30  # neighbours of each digit, of which one lies outside its fold
FOLDS, DRAWS = 5, 200


def main(train: Path) -> None:
    digits, rng = Digits.load(train), np.random.default_rng(0)
    rows = np.arange(len(digits))
    distances = pairwise_distances(digits.rows)
    np.fill_diagonal(distances, np.inf)
    neighbours = np.stack([row.argsort()[:LISTED].copy() for row in distances])
    gaps = np.abs(neighbours[:, 0] - rows)
    print("Digits whose nearest neighbour is so many rows away, and how many would be by chance:")
    for low, high in ((1, NEAR), (5, 9), (10, 19), (20, 49), (50, 99), (100, 199)):
        count = np.sum((low <= gaps) & (gaps <= high))
        print(f"  {low} to {high}: {count}, {2 * (high - low + 1)}")

    print(f"\nMeans over {DRAWS} random assignments of blocks to {FOLDS} folds.\n")
    print("| Rows in a block | Blocks | Near pairs kept together | 1-NN's error | Design effect |")
    print("|---|---|---|---|---|")
    for length in LENGTHS:
        blocks, errors, effects = rows // length, [], []
        for _ in range(DRAWS):
            fold = (rng.permutation(blocks[-1] + 1) % FOLDS)[blocks]
            nearest = neighbours[rows, (fold[neighbours] != fold[:, None]).argmax(axis=1)]
            wrong = 1.0 * (digits.labels[nearest] != digits.labels)
            errors.append(wrong.mean())
            effects.append((standard_error(wrong, blocks) / standard_error(wrong)) ** 2)
        together = np.mean((blocks == blocks[neighbours[:, 0]])[gaps <= NEAR])
        print(
            f"| {length} | {blocks[-1] + 1} | {together:.0%} | {np.mean(errors):.2%} "
            f"| {np.mean(effects):.2f} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
