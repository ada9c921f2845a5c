"""Decode a data set into three files, so that only scoring needs to see the test labels."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from usps_srm.data.appearance import checking
from usps_srm.data.dataset import fingerprint, load_bundled_digits, load_files
from usps_srm.data.digits import Digits
from usps_srm.data.groups import Sources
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
    groups: Sources = (),
) -> None:
    train_source, test_source = sources
    if train_source:
        with checking(is_on=check_images):
            data = load_files(
                train_source, test_source, pixel_range, label_column, transpose, groups
            )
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
    data.warnings.extend(_doubts_about_groups(data.train, data.test))
    if data.is_scans:
        print("Not every picture is square, so all were framed as raw scans.", file=sys.stderr)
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
        warnings=_without_pictures(data.warnings, sources),
        is_pooled=split == "pooled",
        unused_count=available - len(data.train),
        appearance=data.appearance,
        columns=data.columns,
        is_scans=data.is_scans,
    ).save(summary)


def _doubts_about_groups(train: Digits, test: Digits) -> Iterator[str]:
    if train.groups is None or test.groups is None:
        return
    groups = np.unique(test.groups)
    if shared := np.isin(groups, train.groups).sum():
        yield (
            f"{shared} of {len(groups)} test groups also occur in training, so the test error may "
            "be too low for new writers. split=pooled deals them out anew, and keeps them apart."
        )
    if len(groups) == 1:
        yield "The test digits are all of one group, so no interval can say anything of others."


def _without_pictures(warnings: list[str], sources: Iterable[Path | None]) -> list[str]:
    """A picture's name may be its writer's, and the summary goes into reports that are shared."""
    folders = [source.expanduser() for source in sources if source] if warnings else []
    paths = [str(path) for at in folders for depth in ("*/*", "*") for path in at.glob(depth)]
    for path in sorted(paths, key=len, reverse=True):
        warnings = [text.replace(path, "[named in logs/prepare_digits.log]") for text in warnings]
    return list(dict.fromkeys(warnings))
