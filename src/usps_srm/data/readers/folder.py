"""A folder of images, with one subfolder for each class if they have labels."""

import re
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from usps_srm.common.errors import UserError
from usps_srm.data.examples import Examples
from usps_srm.data.limits import MAX_IMAGES, MAX_PIXELS, MAX_SIDE, check_limit
from usps_srm.data.pixels import resize
from usps_srm.data.readers.content import decoding

# Named, since Pillow hands some other formats to outside programs.
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "PPM", "WEBP")
UNREAD = (".heic", ".heif", ".avif", ".svg")
_SUFFIXES = {suffix for suffix, form in Image.registered_extensions().items() if form in FORMATS}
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
    greys, sides, units = [], set[int](), set[int]()
    for file in files:
        image = open_picture(file, MAX_SIDE**2)
        if image.width != image.height or image.width < 2:
            raise UserError(
                f"{file} is {image.width}x{image.height}, not a square. Crop or pad it."
            )
        sides.add(image.width)
        units.add(257 if image.mode.startswith("I") else 1)
        is_resized = len(sides) > 1 or len(files) * image.width**2 > MAX_PIXELS
        greys.append(resize(_grey(image)) if is_resized else _grey(image))
    form = "a folder of images" + (", from 16 bits to 0-255" if 257 in units else "")
    form += f" of side {min(sides)} to {max(sides)}, each resized as it was read" * is_resized
    pixels = np.stack([resize(grey) if is_resized else grey for grey in greys])
    places = [file.relative_to(folder).as_posix() for file in files]
    return Examples(str(folder), form, pixels, labels, places, notes, unit=min(units))


def open_picture(file: Path, most_pixels: int) -> Image.Image:
    """Upright, as its EXIF tag says."""
    # Given a path, Pillow maps an uncompressed TIFF into memory and scrambles one that is turned.
    with file.open("rb") as stream, decoding(str(file)), warnings.catch_warnings(action="ignore"):
        if stream.peek(8)[4:8] == b"ftyp" or file.suffix.lower() in UNREAD:
            raise UserError(f"{file} is HEIC, AVIF or SVG. Export it as PNG or JPEG.")
        stored = Image.open(stream, formats=FORMATS)
        check_limit(str(file), stored.width * stored.height, most_pixels, "pixels")
        if getattr(stored, "is_animated", False) and stored.format != "MPO":  # a phone's JPEG
            raise UserError(f"{file} has several pages or frames. Save each as a file of its own.")
        image = ImageOps.exif_transpose(stored)
        return image.convert("RGB") if image.mode == "LAB" else image


def natural_order(name: str) -> tuple[str, str]:
    """2.png before 10.png."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name), name


def _listing(folder: Path) -> list[Path]:
    names = (
        e.name for e in folder.iterdir() if e.name[0] != "." and e.name.lower() not in _CLUTTER
    )
    return [folder / name for name in sorted(names, key=natural_order)]


def _grey(image: Image.Image) -> np.ndarray:
    """(s, s), from 0 to 255 unless the image itself holds floats."""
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
