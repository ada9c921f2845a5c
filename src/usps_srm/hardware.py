"""What this machine is."""

import platform
import re
from pathlib import Path


def processor() -> str:
    listing = Path("/proc/cpuinfo")  # on Linux, `platform.processor` names no model
    name = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    return name[1] if name else platform.processor() or platform.machine()
