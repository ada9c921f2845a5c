"""Decode a data set into three files, so that only scoring needs to see the test labels."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from usps_srm.data.appearance import checking
from usps_srm.data.dataset import fingerprint, load_bundled_digits, load_files
from usps_srm.data.pixels import PixelRange
from usps_srm.protocol.records import DataSummary
from usps_srm.protocol.splits import in_blocks, pool, subsample


def run(
    dataset: str,
    sources: tuple[Path | None, Path | None],
    pixel_range: PixelRange | None,
    split: str,
    train_size: int | None,
    train: Path,
    test_images: Path,
    test_labels: Path,
    summary: Path,
    label_column: str | None = None,
    transpose: str = "none",
    check_images: bool = True,
) -> None:
    train_source, test_source = sources
    if train_source:
        with checking(is_on=check_images):
            data = load_files(train_source, test_source, pixel_range, label_column, transpose)
    else:
        data = load_bundled_digits(pixel_range)
    if dataset == "usps":
        data = replace(
            data, train=in_blocks(data.train), test=in_blocks(data.test, len(data.train))
        )
    if split == "pooled":
        training, test = pool(data.train, data.test)
        data = replace(data, train=training, test=test, split="drawn anew from both parts, pooled")
    available = len(data.train)
    if train_size:
        data = replace(data, train=subsample(data.train, train_size))
    if data.split:
        print(f"Test digits: {data.split}.", file=sys.stderr)
    for warning in data.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    data.train.save(train)
    data.test.save_as_test(test_images, test_labels)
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
        is_pooled=split == "pooled",
        unused_count=available - len(data.train),
        appearance=data.appearance,
        columns=data.columns,
    ).save(summary)
