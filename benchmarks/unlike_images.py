"""How often the check of new images refuses a sound batch, and how often it misses a faulty one.

    python benchmarks/unlike_images.py USPS_FOLDER MNIST_FOLDER PUBLIC_FILES [--test]

Each data set's first half is described, and batches are drawn from its second half. USPS means its
training digits. `--test` draws from USPS's test digits instead, which nothing is chosen on.

MNIST_FOLDER holds t10k-images-idx3-ubyte.gz and its labels. PUBLIC_FILES holds semeion.data.gz and
optdigits.tes, from the UCI repository, and 400 of notMNIST's letters under MNIST's two file names.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from tabulate import tabulate

from usps_srm.data.appearance import Appearance
from usps_srm.data.dataset import decode
from usps_srm.data.digits import Digits
from usps_srm.data.readers import read_examples

SIZES = (1, 3, 10, 30, 100)
NAMES = [f"p{i}" for i in range(256)]
CELLS = [f"{row}x{column}" for row in range(1, 17) for column in range(1, 17)]


def reordered(order: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    return lambda images: images.reshape(-1, 256)[:, order].reshape(images.shape)


FAULTS = {
    "on 0 to 1": lambda images: (images + 1) / 2,
    "on 0 to 255": lambda images: (images + 1) * 127.5,
    "ink at half strength": lambda images: (images - 1) / 2,
    "inverted": lambda images: -images,
    "transposed": lambda images: images.mT,
    "columns sorted as p0, p1, p10": reordered(np.argsort(NAMES)),
    "columns sorted as 10x1, 10x10": reordered(np.argsort(CELLS)),
    "columns shuffled": reordered(np.random.default_rng(0).permutation(256)),
}


def load(path: Path, label_column: str | None = None) -> Digits:
    return decode(read_examples(path, "train", label_column=label_column), None).digits


def halves(options: argparse.Namespace) -> dict[str, list[Digits]]:
    files = {
        "USPS": (options.usps / "zip.train.gz", None),
        "MNIST": (options.mnist / "t10k-images-idx3-ubyte.gz", None),
        "Semeion": (options.public / "semeion.data.gz", None),
        "optdigits": (options.public / "optdigits.tes", "last"),
        "notMNIST": (options.public / "t10k-images-idx3-ubyte.gz", None),
    }
    parts = {}
    for name, source in files.items():
        digits = load(*source)
        parts[name] = [digits.take(rows) for rows in np.array_split(np.arange(len(digits)), 2)]
    if options.test:
        parts["USPS"][1] = load(options.usps / "zip.test.gz")
    return parts


def cases(parts: dict[str, list[Digits]]) -> Iterator[tuple[str, str, str, np.ndarray]]:
    """The kind of batch, the described set, a note, and the images to draw from."""
    for name, (_, new) in parts.items():
        for other, (_, theirs) in parts.items():
            if other != name and "notMNIST" in (name, other):  # letters are no sound digits
                continue
            source = "same data set" if other == name else "another data set"
            yield f"Sound: {source}", name, other, theirs.images
            for label in np.unique(theirs.labels):
                images = theirs.images[theirs.labels == label]
                yield f"Sound: one class, {source}", name, f"{other} {label}", images
        for fault, change in FAULTS.items():
            yield f"Faulty: {fault}", name, "", change(new.images)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("usps", "mnist", "public"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--draws", type=int, default=20, help="for each case and size")
    parser.add_argument("--details", action="store_true", help="print each case with a mistake")
    options = parser.parse_args()
    parts, random = halves(options), np.random.default_rng(0)
    described = {
        name: Appearance.of(known.images, known.labels) for name, (known, _) in parts.items()
    }
    shares = defaultdict(list)
    for kind, name, note, images in cases(parts):
        draws = max(1, options.draws // 5) if "one class" in kind else options.draws
        found = [
            [
                described[name].faults(images[random.permutation(len(images))[:n]])
                for _ in range(draws)
            ]
            for n in SIZES
        ]
        row = [100 * np.mean([bool(causes) for causes in batches]) for batches in found]
        shares[kind, "USPS" if name == "USPS" else "others"].append(row)
        if options.details and (any(row) if "Sound" in kind else row[-1] < 100):
            causes = {cause[:24] for batches in found for causes in batches for cause in causes}
            print(kind, name, note, np.round(row), causes)
    rows = [[*key, *np.mean(shares[key], axis=0)] for key in sorted(shares, reverse=True)]
    print("The percentage of batches that are refused, by their size:\n")
    print(tabulate(rows, ["Batch", "Trained on", *SIZES], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
