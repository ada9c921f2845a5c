"""MNIST's 10,000 test digits, framed as USPS's are: other digits on which to develop."""

import gzip
from pathlib import Path

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.data.pixels import to_images


def load_mnist(folder: Path) -> Digits:
    def read(name: str, header: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)

    pictures = read("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    labels = read("t10k-labels-idx1-ubyte.gz", 8).astype(np.int64)
    images = np.concatenate([to_images(_around_ink(p)[None], (0, 255)) for p in pictures])
    return Digits(images, labels, tuple("0123456789"))


def _around_ink(picture: np.ndarray) -> np.ndarray:
    rows, columns = np.nonzero(picture)
    ink = picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    missing = max(ink.shape) - np.array(ink.shape)
    return np.pad(ink, [(m // 2, m - m // 2) for m in missing])
