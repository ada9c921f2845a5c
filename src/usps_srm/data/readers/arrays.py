"""Which of a file's named arrays are the images and labels, for one part or for both."""

import math
import re

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.examples import Examples, Part, is_square
from usps_srm.data.limits import MAX_IMAGES, check_limit, check_size
from usps_srm.data.numerals import is_missing
from usps_srm.data.pixels import as_squares
from usps_srm.data.readers.binary import Arrays

_IMAGE_WORDS = {"x", "images", "image", "imgs", "data", "pixels", "features", "inputs", "fea"}
_LABEL_WORDS = {"y", "labels", "label", "target", "targets", "gnd"}
_PARTS = {  # the short forms stand alone or beside x and y, as in Xtr
    "train": re.compile("train(ing)?|(?<![a-wz])trn?(?![a-wz])"),
    "test": re.compile("test(ing)?|(?<![a-wz])(te|tst?)(?![a-wz])"),
}
_POSITIONAL = {"arr_0": "images", "arr_1": "labels"}  # from np.savez(file, images, labels)


def pair_arrays(name: str, form: str, arrays: Arrays, part: Part) -> Examples:
    parts = _find_parts(name, arrays)
    training, test = parts.get("train") or parts.get(""), parts.get("test", [])
    has_both = training is not None and len(test) == 2
    keys = (test if part == "test" else training) or training or test
    used = [*(training or []), *test] if has_both or part == "test" else keys
    unused = [key for key in _twins(arrays, keys[0]) if key not in used]
    if unused and len(keys) < 2:
        raise UserError(
            f"{name} has several arrays of images ({', '.join([keys[0], *unused])}) and no labels, "
            "as if one for each class. Stack them into one array, beside an array of their labels."
        )
    notes = [f"{name}: left out the images in {', '.join(unused)}."] if unused else []
    name = f"{name} ({part} part)" if has_both else name
    pixels, labels = arrays[keys[0]], []
    count = pixels.shape[0]
    if len(keys) > 1:  # MATLAB's habit is to count the images along the last axis
        written = arrays[keys[1]]
        is_turned = written.shape[0] != count and written.shape[-1] in (count, pixels.shape[-1])
        check_limit(name, max(written.shape), MAX_IMAGES, "labels")
        labels = as_labels(name, _loaded(written).T if is_turned else _loaded(written))
        count = len(labels) if len(labels) == pixels.shape[-1] else count
    check_size(name, count, math.prod(pixels.shape) // max(count, 1))
    if pixels.dtype.kind not in "biuf":
        raise UserError(f"{name}: {keys[0]} holds {pixels.dtype}, not numbers.")
    if len(keys) > 1 and len(labels) != count:
        raise UserError(f"{name} has {count} images but {len(labels)} labels.")
    pixels = _loaded(pixels) if pixels.shape[0] == count else np.moveaxis(_loaded(pixels), -1, 0)
    pixels = as_squares(name, pixels if pixels.dtype == np.uint8 else pixels.astype(np.float32))
    form = f"{form} arrays {' and '.join(keys)}"
    return Examples(name, form, pixels, labels, range(1, count + 1), notes, has_test_part=has_both)


def as_labels(name: str, array: np.ndarray) -> list[str]:
    if array.ndim == 2 and array.shape[1] > 1 and is_one_hot(array):
        array = array.argmax(axis=1)
    if array.size != len(array):
        raise UserError(f"{name}: labels of shape {array.shape} are not one-hot or one an image.")
    labels = [
        label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)
        for label in array.flat
    ]
    for row, label in enumerate(labels, start=1):
        if is_missing(label):
            raise UserError(f"{name}, row {row}: the label is missing.")
    return labels


def is_one_hot(array: np.ndarray) -> bool:
    return bool(np.isin(array, (-1, 0, 1)).all() and ((array == 1).sum(axis=1) == 1).all())


def _loaded(array: np.ndarray) -> np.ndarray:
    return array.toarray() if hasattr(array, "toarray") else array[...]  # MATLAB's may be sparse


def _find_parts(name: str, arrays: Arrays) -> dict[str, list[str]]:
    """The keys of the images and any labels, for "train", "test" and "", the part with no name."""
    words: dict[str, dict[str, set[str]]] = {}
    for key in arrays:
        text = _POSITIONAL.get(key, key).lower()
        part = next((part for part in _PARTS if _PARTS[part].search(text)), "")
        rest = _PARTS[part].sub(" ", text) if part else text
        words.setdefault(part, {})[key] = set(re.findall("[a-z]+", rest))
    parts = {part: keys for part in words if (keys := _by_name(arrays, words[part]))}
    if not parts or any(len(keys) < 2 for keys in parts.values()):
        parts = {part: keys for part in words if (keys := _by_shape(arrays, words[part]))}
    if not parts or any(len(keys) > 2 for keys in parts.values()):
        raise UserError(
            f"{name}: cannot pair images with labels among its arrays ({', '.join(arrays)}). "
            "Name them images and labels, x and y, or x_train, y_train, x_test and y_test."
        )
    return parts


def _by_name(arrays: Arrays, words: dict[str, set[str]]) -> list[str]:
    named = [key for key in words if len(words[key]) == 1]
    images = [key for key in named if words[key] <= _IMAGE_WORDS and arrays[key].shape]
    labels = [key for key in named if words[key] <= _LABEL_WORDS and arrays[key].shape]
    return images[:1] + labels[:1]


def _by_shape(arrays: Arrays, words: dict[str, set[str]]) -> list[str]:
    """The largest array, and those that could label it: by their names, or else their lengths."""
    shapes = {key: np.shape(arrays[key]) for key in words}
    images = max(shapes, key=lambda key: math.prod(shapes[key]))
    others, shape = [key for key in shapes if key != images and shapes[key]], shapes[images]
    fitting = [key for key in others if {*shape[:1], *shape[-1:]} - {1} & {*shapes[key]}]
    fitting = [key for key in fitting if key not in _twins(arrays, images)]
    labels = [key for key in others if words[key] & _LABEL_WORDS] or fitting
    return [images, *labels] if sum(length > 1 for length in shape[1:]) else []


def _twins(arrays: Arrays, images: str) -> list[str]:
    """The other arrays that hold images of the same size."""
    ends = slice(1, None), slice(-1)  # images are counted along the first axis or the last
    shape = np.shape(arrays[images])
    return [
        key
        for key, array in arrays.items()
        if key != images and sum(length > 1 for length in np.shape(array)) > 1
        if any(array.shape[end] == shape[end] and is_square(math.prod(shape[end])) for end in ends)
        if not any(is_one_hot(turned) for turned in (_loaded(array), _loaded(array).T))
    ]
