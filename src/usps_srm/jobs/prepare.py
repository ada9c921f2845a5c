"""Decode a data set into three files, so that only scoring needs to see the test labels."""

import sys
from pathlib import Path

import numpy as np

from usps_srm.data.dataset import fingerprint, load_bundled_digits, load_files
from usps_srm.data.pixels import PixelRange
from usps_srm.runs.records import DataSummary
from usps_srm.storage import write_arrays


def run(
    dataset: str,
    sources: tuple[Path | None, Path | None],
    pixel_range: PixelRange | None,
    train: Path,
    test_images: Path,
    test_labels: Path,
    summary: Path,
) -> None:
    train_source, test_source = sources
    if train_source:
        data = load_files(train_source, test_source, pixel_range)
    else:
        data = load_bundled_digits(pixel_range)
    if data.split:
        print(f"Test digits: {data.split}.", file=sys.stderr)
    for warning in data.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    data.train.save(train)
    write_arrays(test_images, {"images": data.test.images})
    write_arrays(test_labels, {"labels": data.test.labels})
    classes = data.train.classes
    DataSummary(
        dataset=dataset,
        train_count=len(data.train),
        test_count=len(data.test),
        classes=list(classes),
        train_class_counts=np.bincount(data.train.labels, minlength=len(classes)).tolist(),
        source_side=data.source_side,
        pixel_range=data.pixel_range,
        split=data.split,
        checksum=fingerprint(data.train, data.test),
        warnings=data.warnings,
    ).save(summary)
