"""What a user's code is given in place of a few modules: the same, but for a few names."""

import functools
import importlib
import os
import re
from collections.abc import Callable, Iterator, MutableMapping
from types import ModuleType
from typing import Any

from usps_srm.own_code.reads import Reads, absolute, unwatched
from usps_srm.own_code.seen import VARIABLE, assigned, given_value

# Snakemake, a scheduler or the shell sets these anew for each job.
OF_THE_JOB = re.compile(
    r"SLURM_.*|.*_(NUM|MAXIMUM)_THREADS|CUDA_VISIBLE_DEVICES|TMPDIR|TEMPDIR|TE?MP|HOSTNAME|PWD"
)
# These open the file that is their first argument from compiled code, with no audit event.
COMPILED_READERS = (
    "h5py.File",
    "cv2.imread",
    "pandas.read_parquet",
    "pyarrow.parquet.read_table",
    "safetensors.numpy.load_file",
    "safetensors.torch.load_file",
)


def stand_in(module: ModuleType, **replaced: Any) -> ModuleType:
    def get(name: str) -> Any:
        return replaced[name] if name in replaced else getattr(module, name)

    def put(name: str, value: Any) -> None:
        (replaced if name in replaced else vars(module))[name] = value

    return _view(module, get, put)


def with_readers_noted(value: Any, name: str, reads: Reads) -> Any:
    """`value`, which has the dotted `name`. It is changed only if it is or holds such a reader."""
    if name in COMPILED_READERS:
        return _noting(value, reads)
    if not any(reader.startswith(f"{name}.") for reader in COMPILED_READERS):
        return value

    def get(attribute: str) -> Any:
        return with_readers_noted(getattr(value, attribute), f"{name}.{attribute}", reads)

    return _view(value, get, vars(value).__setitem__)


def _view(
    module: ModuleType, get: Callable[[str], Any], put: Callable[[str, Any], None]
) -> ModuleType:
    class View(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            if name == "__reduce_ex__":  # joblib pickles the modules that a lambda uses
                return lambda _: (importlib.import_module, (module.__name__,))
            return get(name)

        def __setattr__(self, name: str, value: Any) -> None:
            put(name, value)

    return View(module.__name__)


def _noting(reader: Any, reads: Reads) -> Any:
    def note(arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
        names = ("name", "filename", "path", "source")
        file, mode, *_ = *arguments, *(named[n] for n in names if n in named), None, None
        if isinstance(file, str | os.PathLike):
            with unwatched():
                if named.get("mode", mode) in ("w", "w-", "x"):
                    reads.note_written(absolute(file))
                else:
                    reads.note_path(absolute(file))

    def call(*arguments: Any, **named: Any) -> Any:
        note(arguments, named)
        return reader(*arguments, **named)

    class Class(type):
        """Makes and recognises the reader's own instances."""

        __call__ = staticmethod(call)

        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, reader)

    if isinstance(reader, type):
        return Class(reader.__name__, (), {})
    return functools.wraps(reader)(call)


class _Listed(str):
    """A name from going through the whole environment, as a copy for a subprocess does."""


class Environment(MutableMapping[str, str]):
    """`os.environ`, noting what is read by name, for which Python has no audit event."""

    def __init__(self, reads: Reads) -> None:
        self._reads = reads

    def __getitem__(self, name: str) -> str:
        if not isinstance(name, _Listed) and not OF_THE_JOB.fullmatch(name):
            self._reads.note(VARIABLE + name)
        return os.environ[name]

    def __setitem__(self, name: str, value: str) -> None:
        assigned[name] = given_value(name), value
        os.environ[name] = value

    def __delitem__(self, name: str) -> None:
        assigned[name] = given_value(name), None
        del os.environ[name]

    def __iter__(self) -> Iterator[str]:
        return map(_Listed, os.environ)

    def __len__(self) -> int:
        return len(os.environ)

    def __or__(self, other: dict[str, str]) -> dict[str, str]:
        return os.environ | other

    def copy(self) -> dict[str, str]:
        return os.environ.copy()
