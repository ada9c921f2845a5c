"""How many of MNIST's test digits `usps-srm predict` reads when each is pasted on a white page.

    python benchmarks/pasted_digits.py results/beyond MNIST_FOLDER

Each page has its own size, and its digit its own size and place. MNIST_FOLDER holds
t10k-images-idx3-ubyte.gz and t10k-labels-idx1-ubyte.gz.
"""

import argparse
import csv
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from usps_srm.data.readers import read_examples

PAGE_SIDES = 200, 800
DIGIT_SIDES = 28, 200  # of MNIST's square, in which the digit is 20/28 as large


def read_mnist(folder: Path) -> tuple[np.ndarray, list[str]]:
    mnist = read_examples(folder / "t10k-images-idx3-ubyte.gz", "test")
    return mnist.pixels, mnist.labels


def page_with(digit: np.ndarray, rng: np.random.Generator) -> Image.Image:
    width, height = rng.integers(*PAGE_SIDES, size=2, endpoint=True).tolist()
    side = int(rng.integers(*DIGIT_SIDES, endpoint=True))
    dark = Image.fromarray(255 - digit).resize((side, side), Image.Resampling.BICUBIC)
    page = Image.new("L", (width, height), "white")
    page.paste(dark, tuple(rng.integers([width - side + 1, height - side + 1]).tolist()))
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a finished run on USPS")
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--method", default="modern_cnn")
    parser.add_argument("--count", type=int, default=2000, help="digits, drawn with seed 0")
    options = parser.parse_args()
    digits, labels = read_mnist(options.mnist)
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as pages:
        for index in rng.choice(len(digits), options.count, replace=False):
            Path(pages, labels[index]).mkdir(exist_ok=True)
            page_with(digits[index], rng).save(Path(pages, f"{labels[index]}/{index}.png"))
        command = [sys.executable, "-m", "usps_srm", "predict", options.run, options.method, pages]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if not done.stdout:
        sys.exit(done.returncode)
    # A page that is refused has no row, and so counts as misread.
    right = sum(
        row["predicted"] == row["label"] for row in csv.DictReader(io.StringIO(done.stdout))
    )
    print(f"{options.method} reads {right} of {options.count} pages: {right / options.count:.1%}")


if __name__ == "__main__":
    main()
