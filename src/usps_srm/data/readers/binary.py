"""The named arrays in a NumPy, HDF5, MATLAB or IDX file."""

import io
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.content import ZIP_MAGIC, decoding, read_content
from usps_srm.data.fellows import idx_fellows
from usps_srm.data.limits import check_bytes

Arrays = Mapping[str, Any]  # each has a shape, and may not be in memory yet

_IDX_MAGIC = re.compile(rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]")  # the type, and the number of axes
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def open_arrays(path: Path, content: bytes) -> tuple[str, Arrays] | None:
    """The form's name and the arrays, or None for any other form."""
    if content.startswith(ZIP_MAGIC):
        return "NumPy", np.load(io.BytesIO(content))
    if content.startswith(b"\x93NUMPY"):
        return "NumPy", {"images": np.atleast_2d(np.load(io.BytesIO(content)))}
    if any(content.startswith(b"\x89HDF", start) for start in (0, *(512 << np.arange(12)))):
        return "HDF5", _hdf5_arrays(str(path), content)  # it may follow a block of any content
    if content[124:128] in (b"\0\x01IM", b"\x01\0MI"):
        return "MATLAB", _matlab_arrays(str(path), content)
    return ("IDX", _idx_arrays(path, content)) if _IDX_MAGIC.match(content) else None


def _idx_arrays(path: Path, content: bytes) -> Arrays:
    """MNIST's own form: the magic, a 32-bit length for each axis, and the values, big-endian."""
    arrays = {}
    for file in [path, *idx_fellows(path)[:1]]:
        content = content if file == path else read_content(file)
        if _IDX_MAGIC.match(content):
            with decoding(str(file)):
                shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
                values = np.frombuffer(content, _IDX_TYPES[content[2]], offset=4 + shape.nbytes)
                arrays[file.name] = values.reshape(shape)
    if all(array.ndim == 1 for array in arrays.values()):
        raise UserError(f"{path} holds only IDX labels. Put the file of images beside it.")
    return arrays


def _hdf5_arrays(name: str, content: bytes) -> Arrays:
    import h5py

    file, keys = h5py.File(io.BytesIO(content)), list[str]()
    file.visit(keys.append)
    arrays = {key: file[key] for key in keys if getattr(file[key], "shape", None)}
    if not content.startswith(b"MATLAB"):
        return arrays
    check_bytes(name, sum(array.nbytes for array in arrays.values()))
    return {key: _from_matlab_7_3(array) for key, array in arrays.items()}


def _from_matlab_7_3(stored: Any) -> np.ndarray:
    """It reverses the axes, and holds text as codes: a row a label, or one row of them all."""
    if stored.attrs.get("MATLAB_class") not in (b"char", "char"):
        return stored[...].T
    rows = stored[...] if stored.shape[-1] == 1 else stored[...].T
    return np.array(["".join(map(chr, row)).strip() for row in rows])


def _matlab_arrays(name: str, content: bytes) -> Arrays:
    from pandas import json_normalize
    from scipy.io import loadmat, whosmat

    check_bytes(name, sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(content))))
    variables = loadmat(io.BytesIO(content), simplify_cells=True)
    flat = json_normalize(variables).iloc[0]  # a struct's fields become "train.images"
    return {key: value for key, value in flat.items() if getattr(value, "shape", None)}
