"""MNIST's 10,000 test digits, framed as USPS's are: other digits on which to develop."""

from pathlib import Path

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.data.pixels import to_images
from usps_srm.data.readers import read_examples


def load_mnist(folder: Path) -> Digits:
    mnist = read_examples(folder / "t10k-images-idx3-ubyte.gz", "test")
    images = np.concatenate([to_images(_around_ink(p)[None], (0, 255)) for p in mnist.pixels])
    return Digits(images, np.array(mnist.labels, np.int64), tuple("0123456789"))


def _around_ink(picture: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(picture)
    ink = picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    missing = max(ink.shape) - np.array(ink.shape)
    return np.pad(ink, [(m // 2, m - m // 2) for m in missing])
