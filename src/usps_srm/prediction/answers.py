"""A model's answers as CSV, and the images that it saw."""

import csv
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from usps_srm.data.digits import as_rows
from usps_srm.data.spreadsheet import as_text
from usps_srm.prediction.inputs import Item
from usps_srm.runs.models import class_scores

COLUMNS = ["file", "index", "predicted", "runner_up", "margin"]


def answer(model: Any, classes: list[str], items: list[Item]) -> list[dict[str, Any]]:
    """`margin` is the best score less the second best."""
    with threadpool_limits(1):  # as in the run's jobs, so that near ties fall the same way
        scores = class_scores(model, as_rows(np.stack([item.image for item in items])))
    rankings = np.argsort(-scores, axis=1, kind="stable")[:, :2]
    return [
        {
            "file": as_text(str(item.file)),
            "index": item.index,
            "predicted": as_text(classes[best]),
            "runner_up": as_text(classes[second]),
            "margin": f"{row[best] - row[second]:.4g}",
            "label": as_text(item.label),
        }
        for item, row, (best, second) in zip(items, scores, rankings, strict=True)
    ]


def write_csv(answers: list[dict[str, Any]], out: TextIO) -> None:
    columns = [*COLUMNS, "label"] if any(row["label"] for row in answers) else COLUMNS
    writer = csv.DictWriter(out, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(answers)


def save_images(items: list[Item], folder: Path) -> None:
    """Named by their rows in the CSV, since files in two folders may share a name."""
    folder.mkdir(parents=True, exist_ok=True)
    for row, item in enumerate(items):
        grey = (127.5 * (item.image + 1)).round().astype(np.uint8)
        Image.fromarray(grey).save(folder / f"{row:04}-{item.file.stem[:50]}.png")
