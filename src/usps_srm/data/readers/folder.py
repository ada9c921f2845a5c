"""A folder of images, with one subfolder for each class."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from usps_srm.data.examples import Examples
from usps_srm.data.limits import MAX_IMAGES, MAX_PIXELS, MAX_SIDE, check_limit
from usps_srm.data.pixels import resize
from usps_srm.errors import UserError

# Named, since Pillow hands some other formats to outside programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "PPM", "WEBP")
_SUFFIXES = {
    ".png",
    ".jpg",
    ".jpeg",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".pgm",
    ".pbm",
    ".ppm",
    ".webp",
}
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


def read_folder(folder: Path) -> Examples:
    entries = [entry for child in _listing(folder) if child.is_dir() for entry in _listing(child)]
    files = [entry for entry in entries if entry.suffix.lower() in _SUFFIXES]
    labels = [file.parent.name for file in files]
    files = files or [entry for entry in _listing(folder) if entry.suffix.lower() in _SUFFIXES]
    if not files:
        raise UserError(
            f"{folder} has no images in subfolders. Expected one subfolder for each class, "
            f"as in {folder / '7' / 'first.png'}."
        )
    check_limit(str(folder), len(files), MAX_IMAGES, "images")
    notes = []
    if skipped := sorted({*entries, *filter(Path.is_file, _listing(folder))} - {*files}):
        notes.append(
            f"{folder}: skipped {len(skipped)} entries that are not images in a class's "
            f"subfolder, such as {skipped[0]}."
        )
    if empty := sorted({*filter(Path.is_dir, _listing(folder))} - {file.parent for file in files}):
        notes.append(f"{empty[0]} holds no images, so it is no class.")
    sides = {_side(file) for file in files}
    form = "a folder of images"
    if len(sides) == 1 and len(files) * max(sides) ** 2 <= MAX_PIXELS:
        pixels = np.stack([_grey(file) for file in files])
    else:
        pixels = np.stack([resize(_grey(file)) for file in files])
        form += f" of side {min(sides)} to {max(sides)}, each resized as it was read"
    places = [file.relative_to(folder).as_posix() for file in files]
    return Examples(str(folder), form, pixels, labels, places, notes)


def _listing(folder: Path) -> list[Path]:
    """Visible entries, with 2.png before 10.png."""

    def natural_order(path: Path) -> tuple[str, str]:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.name), path.name

    visible = (entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return sorted((e for e in visible if e.name.lower() not in _CLUTTER), key=natural_order)


@contextmanager
def _opened(file: Path) -> Iterator[Image.Image]:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(file, formats=_FORMATS) as image,
        ):
            yield image
    except Image.DecompressionBombError as error:
        raise UserError(f"{file} is over the limit of {MAX_SIDE:,} pixels a side.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"{file} is truncated, damaged or not an image: {error}.") from error


def _side(file: Path) -> int:
    with _opened(file) as image:
        width, height = image.size
    check_limit(str(file), max(width, height), MAX_SIDE, "pixels a side")
    if width != height or width < 2:
        raise UserError(f"{file} is {width}x{height}, not a square image. Crop or pad it.")
    return width


def _grey(file: Path) -> np.ndarray:
    """(s, s), from 0 to 255 unless the image itself holds floats."""
    with _opened(file) as stored:
        image = ImageOps.exif_transpose(stored)
    if image.mode == "F":
        return np.asarray(image)
    if image.mode.startswith("I"):  # 16 bits, which convert("L") would clip
        return np.asarray(image, np.float32) / 257
    if image.has_transparency_data:
        return _on_contrasting_ground(image.convert("RGBA"))
    return np.asarray(image.convert("L"))


def _on_contrasting_ground(image: Image.Image) -> np.ndarray:
    """Drawing programs leave the ground transparent, and the ink may be dark or light."""
    opacity = np.asarray(image.getchannel("A"), float)
    grey = np.asarray(image.convert("L"))
    is_light_ink = opacity.any() and np.average(grey, weights=opacity) > 127
    ground = Image.new("RGBA", image.size, "black" if is_light_ink else "white")
    return np.asarray(Image.alpha_composite(ground, image).convert("L"))
