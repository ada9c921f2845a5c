"""Decode a data set into three files, so that only scoring needs to see the test labels."""

import sys
from pathlib import Path

import numpy as np

from usps_srm.data.dataset import fingerprint, load_bundled_digits, load_files
from usps_srm.data.pixels import PixelRange
from usps_srm.errors import UserError
from usps_srm.storage import write_arrays, write_record


def run(
    dataset: str,
    output_train: Path,
    output_test_images: Path,
    output_test_labels: Path,
    output_summary: Path,
    train: list[Path],
    test: list[Path],
    pixel_range: PixelRange | None,
) -> None:
    """Write training digits, test images, test labels and a summary of how they were read."""
    if dataset == "digits":
        data = load_bundled_digits(pixel_range)
    elif train:
        data = load_files(train[0], test[0] if test else None, pixel_range)
    else:
        raise UserError(f"dataset={dataset} needs a training file: add train=PATH.")
    if data.split:
        print(f"Test digits: {data.split}.", file=sys.stderr)
    for warning in data.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    data.train.save(output_train)
    write_arrays(output_test_images, {"images": data.test.images})
    write_arrays(output_test_labels, {"labels": data.test.labels})
    classes = data.train.classes
    summary = {
        "dataset": dataset,
        "train_count": len(data.train),
        "test_count": len(data.test),
        "classes": classes,
        "train_class_counts": np.bincount(data.train.labels, minlength=len(classes)).tolist(),
        "source_side": data.source_side,
        "pixel_range": data.pixel_range,
        "split": data.split,
        "checksum": fingerprint(data.train, data.test),
        "warnings": data.warnings,
    }
    write_record(output_summary, summary)
