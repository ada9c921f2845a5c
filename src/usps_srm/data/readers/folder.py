"""A folder of images, with one subfolder for each class if they have labels."""

import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from usps_srm.common.errors import UserError
from usps_srm.data.examples import Examples
from usps_srm.data.limits import MAX_IMAGES, MAX_PIXELS, MAX_SIDE, check_limit
from usps_srm.data.pixels import resize
from usps_srm.data.readers.content import decoding

# Named, since Pillow hands some other formats to outside programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "PPM", "WEBP")
_SUFFIXES = {suffix for suffix, form in Image.registered_extensions().items() if form in _FORMATS}
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


def read_folder(folder: Path) -> Examples:
    children = _listing(folder)
    entries = [entry for child in children if child.is_dir() for entry in _listing(child)]
    files = [entry for entry in entries if entry.suffix.lower() in _SUFFIXES]
    labels = [file.parent.name for file in files]
    files = files or [child for child in children if child.suffix.lower() in _SUFFIXES]
    if not files:
        raise UserError(f"{folder} has no images in one subfolder for each class, as in 7/a.png.")
    check_limit(str(folder), len(files), MAX_IMAGES, "images")
    notes = []
    if skipped := sorted({*children, *entries} - {*files} - {file.parent for file in files}):
        notes.append(
            f"{folder}: skipped {len(skipped)} entries that are not images in a class's "
            f"subfolder, or hold no images, such as {skipped[0]}."
        )
    sides, units = map(set, zip(*map(_side_and_unit, files), strict=True))
    form = "a folder of images" + (", from 16 bits to 0-255" if 257 in units else "")
    if len(sides) == 1 and len(files) * max(sides) ** 2 <= MAX_PIXELS:
        pixels = np.stack([_grey(file) for file in files])
    else:
        pixels = np.stack([resize(_grey(file)) for file in files])
        form += f" of side {min(sides)} to {max(sides)}, each resized as it was read"
    places = [file.relative_to(folder).as_posix() for file in files]
    return Examples(str(folder), form, pixels, labels, places, notes, unit=min(units))


def _listing(folder: Path) -> list[Path]:
    """Visible entries, with 2.png before 10.png."""

    def natural_order(path: Path) -> tuple[str, str]:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.name), path.name

    visible = (entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return sorted((e for e in visible if e.name.lower() not in _CLUTTER), key=natural_order)


def _side_and_unit(file: Path) -> tuple[int, int]:
    with decoding(str(file)), Image.open(file, formats=_FORMATS) as image:
        if getattr(image, "is_animated", False) and image.format != "MPO":  # a phone's JPEG
            raise UserError(f"{file} has several pages or frames. Save each as a file of its own.")
    check_limit(str(file), max(image.size), MAX_SIDE, "pixels a side")
    if image.width != image.height or image.width < 2:
        raise UserError(f"{file} is {image.width}x{image.height}, not a square. Crop or pad it.")
    return image.width, 257 if image.mode.startswith("I") else 1


def _grey(file: Path) -> np.ndarray:
    """(s, s), from 0 to 255 unless the image itself holds floats."""
    with decoding(str(file)), Image.open(file, formats=_FORMATS) as stored:
        image = ImageOps.exif_transpose(stored)
    if image.mode == "F":
        return np.asarray(image)
    if image.mode.startswith("I"):  # 16 bits, which convert("L") would clip
        return np.asarray(image, np.float32) / 257
    if image.has_transparency_data:  # as drawing programs leave it, under dark ink or light
        image = image.convert("RGBA")
        grey, opacity = np.asarray(image.convert("LA"), float).T
        is_light_ink = opacity.any() and np.average(grey, weights=opacity) > 127
        ground = Image.new("RGBA", image.size, "black" if is_light_ink else "white")
        image = Image.alpha_composite(ground, image)
    return np.asarray(image.convert("L"))
