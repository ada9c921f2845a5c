"""Whether `device: auto` will mean a GPU on this machine, without the seconds that torch takes."""

import os
import subprocess
from functools import cache
from importlib.metadata import version


@cache
def has_usable_card() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    except OSError:
        return False
    return "GPU 0" in listing and not version("torch").endswith("+cpu")
