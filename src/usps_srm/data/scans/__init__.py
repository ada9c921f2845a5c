"""Raw scans and photographs as 16x16 images, for training and for `predict` alike."""

from pathlib import Path

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.pixels import to_images
from usps_srm.data.scans.framing import Framing
from usps_srm.data.scans.ink import find_ink

RIVAL_INK = 0.3  # of the digit's: more than this elsewhere on the page is worth a warning
BLANK = "is blank: no ink stands out from the page."


def frame_scan(file: Path, grey: np.ndarray, framing: Framing, warnings: list[str]) -> np.ndarray:
    """(height, width) uint8 -> (16, 16) in [-1, 1]. It may add to `warnings`."""
    if not (ink := find_ink(grey)):
        raise UserError(f"{file} {BLANK}")
    if ink.left_out > RIVAL_INK:
        warnings.append(f"{file} holds several marks. The heaviest was read.")
    return to_images(framing.frame(ink.amounts)[None], (-1, 1))[0]
