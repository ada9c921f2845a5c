"""What a user's code is given for `sys`, `os` and `importlib`: the same, but for a few names."""

import os
import re
from collections.abc import Iterator, MutableMapping
from types import ModuleType
from typing import Any

from usps_srm.own_code.reads import Reads
from usps_srm.own_code.seen import VARIABLE, assigned, given_value

# Snakemake, a scheduler or the shell sets these anew for each job.
OF_THE_JOB = re.compile(
    r"SLURM_.*|.*_(NUM|MAXIMUM)_THREADS|CUDA_VISIBLE_DEVICES|TMPDIR|TEMPDIR|TE?MP|HOSTNAME|PWD"
)


def stand_in(module: ModuleType, **replaced: Any) -> ModuleType:
    class StandIn(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            return replaced[name] if name in replaced else getattr(module, name)

        def __setattr__(self, name: str, value: Any) -> None:
            if name in replaced:
                replaced[name] = value
            else:
                setattr(module, name, value)

    return StandIn(module.__name__)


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
