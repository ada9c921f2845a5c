"""`.npz` and HDF5 files: named arrays of images and labels, for one part or for both."""

import io
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from usps_srm.data.examples import Examples, Part
from usps_srm.data.limits import MAX_BYTES, MAX_IMAGES, check_limit, check_size
from usps_srm.data.numerals import is_missing
from usps_srm.data.pixels import as_squares
from usps_srm.data.readers.content import DAMAGE, HDF5_MAGIC, ZIP_MAGIC
from usps_srm.errors import UserError

_IMAGE_WORDS = {"x", "images", "image", "imgs", "data", "pixels", "features", "inputs"}
_LABEL_WORDS = {"y", "labels", "label", "target", "targets"}
_PART_WORDS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_POSITIONAL = {"arr_0": "images", "arr_1": "labels"}  # from np.savez(file, images, labels)

Shapes = Mapping[str, tuple[int, ...]]


def is_npz(content: bytes) -> bool:
    return content.startswith(ZIP_MAGIC)


def is_hdf5(content: bytes) -> bool:
    return content.startswith(HDF5_MAGIC)


def read_npz(name: str, content: bytes, part: Part) -> Examples:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            size = sum(member.file_size for member in archive.zip.infolist())
            check_limit(name, size, MAX_BYTES, "bytes once decompressed")
            shapes = {
                member.removesuffix(".npy"): _npy_shape(archive.zip.open(member))
                for member in archive.zip.namelist()
                if member.endswith(".npy")
            }
            return _read_part(name, "NumPy arrays", shapes, archive.__getitem__, part)
    except (*DAMAGE, ValueError, MemoryError) as error:
        if "allow_pickle" in str(error):
            raise UserError(
                f"{name} holds pickled Python objects, which are never loaded. "
                "Save arrays of numbers or text, as with labels.astype(str)."
            ) from error
        raise UserError(f"{name} is truncated or damaged: {error}.") from error


def read_npy(name: str, content: bytes) -> Examples:
    try:
        array = np.atleast_2d(np.load(io.BytesIO(content)))
    except (*DAMAGE, ValueError, MemoryError) as error:
        raise UserError(f"{name} is truncated or damaged: {error}.") from error
    return _read_part(name, "NumPy array", {"x": array.shape}, lambda _: array, "test")


def read_hdf5(name: str, content: bytes, part: Part) -> Examples:
    import h5py

    datasets: dict[str, Any] = {}

    def collect(key: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.shape:
            datasets[key] = item

    def load(key: str) -> np.ndarray:
        check_limit(name, datasets[key].nbytes, MAX_BYTES, "bytes once decompressed")
        is_text = h5py.check_string_dtype(datasets[key].dtype)
        return datasets[key].asstr("utf-8")[:] if is_text else datasets[key][:]

    try:
        with h5py.File(io.BytesIO(content)) as file:
            file.visititems(collect)
            shapes = {key: dataset.shape for key, dataset in datasets.items()}
            return _read_part(name, "HDF5 arrays", shapes, load, part)
    except (*DAMAGE, ValueError, KeyError, OverflowError) as error:
        raise UserError(f"{name} is truncated or damaged: {error}.") from error


def _npy_shape(member: Any) -> tuple[int, ...]:
    """From the header alone, so that an oversized array is refused unread."""
    if np.lib.format.read_magic(member) == (1, 0):
        return np.lib.format.read_array_header_1_0(member)[0]
    return np.lib.format.read_array_header_2_0(member)[0]


def _read_part(
    name: str, form: str, shapes: Shapes, load: Callable[[str], np.ndarray], part: Part
) -> Examples:
    parts = _find_parts(name, shapes)
    has_both = {"train", "test"} <= parts.keys()
    images_key, labels_key = parts.get(part) or parts.get("") or next(iter(parts.values()))
    name = f"{name} ({part} part)" if has_both else name
    count, *image_shape = shapes[images_key]
    check_size(name, count, math.prod(image_shape))
    check_limit(name, shapes[labels_key or images_key][0], MAX_IMAGES, "labels")
    pixels, labels = load(images_key), _as_labels(name, load(labels_key)) if labels_key else []
    if pixels.dtype.kind not in "biuf":
        raise UserError(f"{name}: {images_key} holds {pixels.dtype}, not numbers.")
    if labels_key and len(labels) != count:
        raise UserError(f"{name} has {count} images but {len(labels)} labels.")
    if pixels.dtype != np.uint8:
        with np.errstate(over="ignore"):  # an overflow is refused later, as a non-finite pixel
            pixels = pixels.astype(np.float32, copy=False)
    return Examples(
        name,
        f"{form} {images_key} and {labels_key}",
        as_squares(name, pixels),
        labels,
        range(1, count + 1),
        has_test_part=has_both,
    )


def _find_parts(name: str, shapes: Shapes) -> dict[str, tuple[str, str]]:
    """The keys of (images, labels) for "train", "test" and "", the part with no name."""
    images: dict[str, str] = {}
    labels: dict[str, str] = {}
    for key in (key for key, shape in shapes.items() if shape):
        spaced = re.sub("(train(ing)?|test(ing)?)", r" \1 ", _POSITIONAL.get(key, key).lower())
        words = set(re.findall("[a-z]+", spaced))
        part = next((_PART_WORDS[word] for word in sorted(words & _PART_WORDS.keys())), "")
        words -= _PART_WORDS.keys()
        if len(words) == 1 and words <= _LABEL_WORDS:
            labels.setdefault(part, key)
        elif len(words) == 1 and words <= _IMAGE_WORDS:
            images.setdefault(part, key)
    if not images or labels.keys() - images.keys():
        raise UserError(
            f"{name}: cannot pair images with labels among its arrays ({', '.join(shapes)}). "
            "Name them images and labels, x and y, or x_train, y_train, x_test and y_test."
        )
    return {part: (images[part], labels.get(part, "")) for part in images}


def _as_labels(name: str, array: np.ndarray) -> list[str]:
    if array.ndim == 2 and array.shape[1] > 1 and _is_one_hot(array):
        array = array.argmax(axis=1)
    if array.size != len(array):
        raise UserError(f"{name}: labels of shape {array.shape} are not one for each image.")
    labels: list[str] = array.ravel().astype(str).tolist()
    for row, label in enumerate(labels, start=1):
        if is_missing(label):
            raise UserError(f"{name}, row {row}: the label is missing.")
    return labels


def _is_one_hot(array: np.ndarray) -> bool:
    return bool(np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all())
