"""Labelled images as a file holds them, before any scaling."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from usps_srm.common.errors import UserError

Part = Literal["train", "test"]


@dataclass(frozen=True)
class Examples:
    name: str  # the file, as messages call it
    form: str  # how it was read
    pixels: np.ndarray  # (n, side, side), on the file's own scale
    labels: list[str]  # as written, and empty if the file has none
    places: Sequence[int | str]  # each image's row in the file, or its path in the folder
    warnings: list[str] = field(default_factory=list)
    has_test_part: bool = False
    first_index: int | None = None  # of a LIBSVM file, if its indices show it
    unit: int = 1  # what the stored values were divided by: 257 brings 16 bits to 0-255
    columns: tuple[str, ...] = ()  # the pixels' names, if a header gives each its own
    label_end: str | None = None  # "first" or "last", if no name or option placed the labels
    ids: list[str] = field(default_factory=list)  # of the groups, if a column was named for them
    is_scans: bool = False  # whether raw scans were framed, and are now in [-1, 1]

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def side(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def is_folder(self) -> bool:
        return isinstance(self.places[0], str)

    def locate(self, index: int) -> str:
        place = self.places[index]
        return f"{self.name}, row {place}" if isinstance(place, int) else f"{self.name}/{place}"


def is_square(pixel_count: int) -> bool:
    return pixel_count >= 4 and math.isqrt(pixel_count) ** 2 == pixel_count


def square_side(where: str, pixel_count: int, advice: str = "") -> int:
    if not is_square(pixel_count):
        fault = f"{pixel_count} pixels do not make a square image (16x16 has 256, 28x28 has 784)."
        raise UserError(f"{where}: {fault} {advice}".rstrip())
    return math.isqrt(pixel_count)
