"""What `usps-srm check FILE` prints."""

from pathlib import Path

import numpy as np

from usps_srm.data.dataset import Decoded, decode, fingerprint
from usps_srm.data.digits import SIDE
from usps_srm.data.examples import Examples
from usps_srm.data.groups import find_groups
from usps_srm.data.pixels import PixelRange
from usps_srm.data.readers import read_examples
from usps_srm.data.scale import spell_range


def describe(
    path: Path,
    pixel_range: PixelRange | None = None,
    label_column: str | None = None,
    groups: str | None = None,
) -> str:
    """How the file is read as training data, and its test part if it has one."""
    examples = read_examples(path, "train", None, label_column, groups)
    train = decode(examples, pixel_range)
    sections = [_describe_part(examples, train)]
    if groups and (ids := find_groups((groups,), examples)[0]) is not None:
        sizes = np.bincount(ids)
        sections[0] += f"\nGroups:      {len(sizes)}, of {sizes.min()} to {sizes.max()} digits each"
    if examples.has_test_part:
        examples = read_examples(path, "test")
        sections.append(_describe_part(examples, decode(examples, pixel_range, like=train)))
    return "\n\n".join(sections)


def _describe_part(examples: Examples, decoded: Decoded) -> str:
    digits = decoded.digits
    counts = np.bincount(digits.labels, minlength=len(digits.classes))
    resized = "" if examples.side == SIDE else f", resized to {SIDE}x{SIDE}"
    found = spell_range((float(examples.pixels.min()) + 0.0, float(examples.pixels.max()) + 0.0))
    lines = [
        f"File:        {examples.name}",
        f"Read as:     {examples.form}",
        f"Rows:        {len(digits)}",
        f"Image size:  {examples.side}x{examples.side}{resized}",
        f"Pixel range: {spell_range(decoded.pixel_range)} (background to ink); found {found}",
        f"Classes:     {len(digits.classes)}",
        *(
            f"  {name if name.isprintable() else repr(name)}: {count}"
            for name, count in zip(digits.classes, counts, strict=True)
        ),
        f"Fingerprint: {fingerprint(digits)}",
        *(f"Warning: {warning}" for warning in decoded.warnings),
    ]
    return "\n".join(lines)
