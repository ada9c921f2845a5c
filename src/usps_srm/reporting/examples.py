"""The test digits that a local method fixes and breaks."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image

from usps_srm.protocol.scored import Scored
from usps_srm.reporting.results import Results

MOST_PICTURES = 1000  # in one gallery


@dataclass(frozen=True)
class Example:
    index: int
    png: bytes
    label: str
    mistake: str  # the answer of whichever method is wrong


@dataclass(frozen=True)
class Gallery:
    count: int
    examples: list[Example]  # the first few


@dataclass(frozen=True)
class Changes:
    """From the first seed's network to the local method on its features."""

    method: str
    base: str
    fixed: Gallery
    broken: Gallery


def local_changes(results: Results, images: np.ndarray) -> Iterator[Changes]:
    for local in results.methods.values():
        if (base := results.methods.get(local.result.base or "")) and local.result.family != "own":
            fixed, broken = _only_wrong(base, local, images), _only_wrong(local, base, images)
            yield Changes(local.method, base.method, fixed, broken)


def _only_wrong(wrong: Scored, right: Scored, images: np.ndarray) -> Gallery:
    rows = np.flatnonzero(wrong.wrong[0] & ~right.wrong[0])
    names = wrong.classes
    examples = [
        Example(int(i), png(images[i]), names[wrong.labels[i]], names[wrong.predicted[0, i]])
        for i in rows[:MOST_PICTURES]
    ]
    return Gallery(len(rows), examples)


def png(image: np.ndarray) -> bytes:
    """Dark ink on white."""
    file = io.BytesIO()
    Image.fromarray((127.5 * (1 - image)).round().astype(np.uint8)).save(file, format="png")
    return file.getvalue()
