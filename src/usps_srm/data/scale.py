"""Which pixel values mean background and ink: settled on the training file, then enforced."""

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.examples import Examples
from usps_srm.data.pixels import PixelRange, checked_range

# Narrowest first. 0 to 16 is the scale of scikit-learn's digits.
KNOWN_SCALES = ((0.0, 1.0), (-1.0, 1.0), (0.0, 16.0), (0.0, 255.0))
_SLACK = 0.001  # of the scale's width, for rounding in the file
_LIGHT = 0.6  # of the scale: above this a border is paper, not background black
_INVERTED = 0.8  # of the scale: even a bold digit leaves its border darker
_FAINT = 0.25  # of the scale: a typical image's contrast below this suggests the wrong scale
_OVERRIDE = "set pixel_range=[LOW,HIGH] (for `check`: --pixel-range LOW HIGH)"


def settle_range(train: Examples, override: PixelRange | None) -> PixelRange:
    """The narrowest known scale that fits most images, reversed for dark ink on light paper."""
    if train.is_scans:  # each picture's own paper and ink were found
        return -1.0, 1.0
    if override is not None:  # for 16 bits, in their own values or on 0 to 255, whichever fits
        readings = [tuple(np.divide(checked_range(override), unit)) for unit in (train.unit, 1)]
        return checked_range(min(readings, key=lambda ends: abs(max(ends) - train.pixels.max())))
    # By most images, so that a stray pixel is refused and does not widen the scale of all.
    is_inked = train.pixels.max(axis=(1, 2)) > train.pixels.min(axis=(1, 2))
    misfits = {s: _outside(train, s)[is_inked].any(axis=(1, 2)).sum() for s in KNOWN_SCALES}
    low, high = min(KNOWN_SCALES, key=lambda scale: max(misfits[scale], is_inked.sum() // 2))
    if fault := _first_outside(train, (low, high)):
        raise UserError(
            f"{fault}, which of the usual scales ([0, 1], [-1, 1], 0 to 16, 0 to 255) suits the "
            f"file best. Mend the pixel, or {_OVERRIDE}."
        )
    if fault := _faintness(train, (low, high)):
        raise UserError(f"{fault} To say which values are background and full ink, {_OVERRIDE}.")
    return (high, low) if np.median(_border_levels(train, (low, high))) > _LIGHT else (low, high)


def check_range(examples: Examples, pixel_range: PixelRange, *, is_override: bool) -> list[str]:
    """Refuse pixels outside an inferred range, and return warnings of a likely misfit."""
    warnings = []
    if fault := _first_outside(examples, pixel_range):
        if not is_override:
            raise UserError(
                f"{fault}, the scale of the training file. "
                f"Save both on one scale or, to clip such pixels, {_OVERRIDE}."
            )
        warnings.append(f"{fault}. Such pixels are clipped.")
    if fault := _faintness(examples, pixel_range):
        warnings.append(fault)
    elif (inverted := _border_levels(examples, pixel_range) > _INVERTED).any():
        warnings.append(
            f"{inverted.sum()} of {len(examples)} images seem to have ink and background swapped. "
            f"The first is {examples.locate(int(inverted.argmax()))}."
        )
    return warnings


def spell_range(pixel_range: PixelRange) -> str:
    return f"{pixel_range[0]:g} to {pixel_range[1]:g}"


def _outside(examples: Examples, pixel_range: PixelRange) -> np.ndarray:
    low, high = sorted(pixel_range)
    slack = _SLACK * (high - low)
    return (examples.pixels < low - slack) | (examples.pixels > high + slack)


def _first_outside(examples: Examples, pixel_range: PixelRange) -> str | None:
    if not (outside := _outside(examples, pixel_range)).any():
        return None
    where = examples.locate(int(outside.argmax()) // examples.side**2)
    value = float(examples.pixels.flat[outside.argmax()])
    return f"{where}: the pixel {value:g} is outside {spell_range(pixel_range)}"


def _faintness(examples: Examples, pixel_range: PixelRange) -> str | None:
    contrast = examples.pixels.max(axis=(1, 2)).astype(float) - examples.pixels.min(axis=(1, 2))
    usual = np.median(contrast[contrast > 0]) if contrast.any() else np.inf
    if usual >= _FAINT * abs(pixel_range[1] - pixel_range[0]):
        return None
    scale = spell_range(pixel_range)
    return f"{examples.name}: most images are faint on the scale {scale}, spanning {usual:g} of it."


def _border_levels(examples: Examples, pixel_range: PixelRange) -> np.ndarray:
    """(n,): the median pixel of each image's edges. 0 is background and 1 is full ink."""
    edges = np.hstack([examples.pixels[:, [0, -1]], examples.pixels.mT[:, [0, -1]]])
    return (np.median(edges, axis=(1, 2)) - pixel_range[0]) / (pixel_range[1] - pixel_range[0])
