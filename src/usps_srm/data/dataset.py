"""Training and test digits, decoded alike, with what a reader should be told about them."""

import hashlib
import json
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.appearance import Appearance
from usps_srm.data.classes import check_classes, class_positions, find_classes
from usps_srm.data.digits import Digits
from usps_srm.data.examples import Examples
from usps_srm.data.groups import Sources, find_groups
from usps_srm.data.pixels import PixelRange, to_images
from usps_srm.data.readers import read_examples
from usps_srm.data.scale import check_range, settle_range

TEST_SHARE = 0.2
SPLIT_SEED = 0
_OVERRIDE = "If the files are as you mean them, set check_images=false (for `check`: --unchecked)."
_MEND = f"Save both alike; transpose=test or transpose=train turns a transposed file. {_OVERRIDE}"


@dataclass(frozen=True)
class Decoded:
    digits: Digits
    pixel_range: PixelRange
    warnings: list[str]
    appearance: Appearance | None  # on the file's own scale
    agreement: float  # of the labels with the appearance


@dataclass(frozen=True)
class Dataset:
    train: Digits
    test: Digits
    source_side: int
    pixel_range: PixelRange
    split: str | None  # where the test digits came from, if not from a file given for them
    warnings: list[str]
    appearance: Appearance | None = None  # of the training file, on its own scale
    columns: tuple[str, ...] = ()
    is_scans: bool = False


def load_files(
    train: Path,
    test: Path | None,
    pixel_range: PixelRange | None,
    label_column: str | None = None,
    transpose: str = "none",
    groups: Sources = (),
) -> Dataset:
    """`transpose` is "none", "train", "test" or "both"."""

    def upright(examples: Examples, part: str) -> Examples:
        is_turned = transpose in (part, "both")
        return replace(examples, pixels=examples.pixels.mT) if is_turned else examples

    first, last = (groups[0], groups[-1]) if groups else (None, None)
    examples = read_examples(train, "train", None, label_column, first)
    if test is None and not examples.has_test_part:
        return _assemble(upright(examples, "train"), None, pixel_range, groups)
    test_examples = read_examples(test or train, "test", examples, label_column, last)
    if examples.first_index is None and test_examples.first_index == 0:
        examples = read_examples(train, "train", test_examples, label_column, first)
    dataset = _assemble(
        upright(examples, "train"), upright(test_examples, "test"), pixel_range, groups
    )
    return dataset if test else replace(dataset, split=f"the test part of {train.name}")


def load_bundled_digits(pixel_range: PixelRange | None) -> Dataset:
    from sklearn.datasets import load_digits

    images, labels = (bundle := load_digits()).images, bundle.target.astype(str).tolist()
    examples = Examples("scikit-learn's digits", "", images, labels, range(1, len(labels) + 1))
    return _assemble(examples, None, pixel_range)


def decode(examples: Examples, override: PixelRange | None, like: Decoded | None = None) -> Decoded:
    """Scale and classes are settled on `examples`, or taken from the training digits, `like`."""
    classes = like.digits.classes if like else find_classes(examples)
    pixel_range = like.pixel_range if like else settle_range(examples, override)
    labels = class_positions(examples, classes)
    appearance = like.appearance if like else Appearance.of(examples.pixels, labels)
    agreement = math.nan
    if appearance and like:
        appearance.check(examples.pixels, examples.name, _MEND)
    if appearance:
        agreement = appearance.check_labels(examples.pixels, labels, examples.name, _OVERRIDE)
    warnings = examples.warnings + check_range(examples, pixel_range, is_override=bool(override))
    if like and like.agreement > 0.5 and agreement < like.agreement / 3:
        warnings.append(
            f"{examples.name}: THE TEST LABELS LOOK WRONG. {agreement:.0%} of its images are most "
            f"like their own class's training images, against {like.agreement:.0%} in training."
        )
    if like is None:
        warnings += check_classes(examples, labels, classes)
    if like is None and override is None and pixel_range[0] > pixel_range[1]:
        warnings.append(
            f"{examples.name}: the images are dark on light, so they were inverted. "
            "To keep them as they are, give pixel_range with the lower value first."
        )
    digits = Digits(
        to_images(examples.pixels, pixel_range), labels, classes, files=_files(examples)
    )
    return Decoded(digits, pixel_range, warnings, appearance, agreement)


def fingerprint(*parts: Digits) -> str:
    """SHA-256 of decoded content, so the same for every form of the same digits."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(json.dumps([len(part), part.classes]).encode())
        digest.update(np.ascontiguousarray(part.images, "<f4").data)
        digest.update(np.ascontiguousarray(part.labels, "<i8").data)
    return digest.hexdigest()


def _assemble(
    train: Examples, test: Examples | None, override: PixelRange | None, groups: Sources = ()
) -> Dataset:
    decoded = decode(train, override)
    ids = find_groups(groups, train) if test is None else find_groups(groups, train, test)
    digits = replace(decoded.digits, groups=ids[0])
    if test is None:
        train_rows, test_rows = (_split_groups if groups else _split_rows)(train.name, digits)
        train_digits, test_digits = digits.take(train_rows), digits.take(test_rows)
        how = "in whole groups" if groups else f"with seed {SPLIT_SEED}"
        split = f"{len(test_rows)} of {len(train)} held out, stratified, {how}"
        warnings = decoded.warnings
    else:
        decoded_test = decode(test, override, like=decoded)
        train_digits, test_digits = digits, replace(decoded_test.digits, groups=ids[1])
        test_rows, split = np.arange(len(test)), None
        warnings = decoded.warnings + decoded_test.warnings
    seen = {image.tobytes() for image in train_digits.images}
    if repeated := [i for i, image in enumerate(test_digits.images) if image.tobytes() in seen]:
        first = (test or train).locate(int(test_rows[repeated[0]]))
        warnings.append(
            f"{len(repeated)} of {len(test_digits)} test images also occur in training, so the "
            f"test error may be too low. The first is {first}."
        )
    source = train.side, decoded.pixel_range, split, warnings, decoded.appearance, train.columns
    return Dataset(train_digits, test_digits, *source, train.is_scans)


def _files(examples: Examples) -> np.ndarray | None:
    if not examples.is_folder:
        return None
    paths = map(examples.locate, range(len(examples)))  # an old archive's names may not be UTF-8
    return np.array([os.fsencode(path).decode(errors="replace") for path in paths])


def _split_groups(name: str, digits: Digits) -> tuple[np.ndarray, np.ndarray]:
    """Of five stratified folds, the nearest to a fifth that leaves every class to train on."""
    from sklearn.model_selection import StratifiedGroupKFold

    assert digits.groups is not None
    folds, labels = round(1 / TEST_SHARE), digits.labels
    splits = []
    if min(len(np.unique(digits.groups)), np.bincount(labels).min()) >= folds:
        splits = list(StratifiedGroupKFold(folds).split(labels, labels, digits.groups))
    splits = [s for s in splits if len(s[1]) and len(set(labels[s[0]])) == len(digits.classes)]
    if not splits:
        raise UserError(
            f"{name} has too few groups to hold out a fifth of them for testing. That takes "
            f"{folds} groups, and {folds} examples of each class from several. Add some, or give "
            "test digits of your own."
        )
    return min(splits, key=lambda split: abs(len(split[1]) - TEST_SHARE * len(digits)))


def _split_rows(name: str, digits: Digits) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.model_selection import train_test_split

    counts = np.bincount(digits.labels)
    if counts.min() < 2:
        raise UserError(
            f"{name}: the class {digits.classes[counts.argmin()]!r} has one example, "
            "too few to split into training and test digits."
        )
    train_rows, test_rows = train_test_split(
        np.arange(len(digits)),
        test_size=max(math.ceil(TEST_SHARE * len(digits)), len(digits.classes)),
        stratify=digits.labels,
        random_state=SPLIT_SEED,
    )
    return np.sort(train_rows), np.sort(test_rows)
