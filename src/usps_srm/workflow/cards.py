"""What `device` will mean on this machine, by the very test that the jobs make.

It is made in a process of its own: one that has touched a card holds on to its memory, and on some
machines to the whole card.
"""

import os
import subprocess
import sys
from functools import cache
from importlib.metadata import version

from usps_srm.common.errors import UserError
from usps_srm.common.pipeline_files import PACKAGE

_PROBE = """
import sys
sys.path.insert(0, sys.argv[1])
from usps_srm.common.errors import UserError
from usps_srm.estimators.devices import resolve_device
try:
    resolve_device("cuda")
except UserError as error:
    sys.exit(str(error))
"""


def has_usable_card() -> bool:
    is_ruled_out = version("torch").endswith("+cpu") or os.environ.get("CUDA_VISIBLE_DEVICES") == ""
    return not (is_ruled_out or _fault())  # which spares the seconds that torch takes to import


def require_card() -> None:
    if fault := _fault():
        raise UserError(fault)


@cache
def _fault() -> str | None:
    command = [sys.executable, "-P", "-c", _PROBE, str(PACKAGE.parent)]
    probe = subprocess.run(command, capture_output=True, errors="replace")
    last_words = probe.stderr.strip().rpartition("\n")[2]
    return (last_words or "a first operation on the GPU crashed.") if probe.returncode else None
