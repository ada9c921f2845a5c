"""The platforms for which the locked versions have wheels. `make` runs this file first.

It must parse under any Python 3, and import only the standard library.
"""

import platform
import sys

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)  # as in pyproject.toml
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), (14,)
SUPPORTED = (
    "usps-srm needs Linux with glibc 2.28 or newer (x86-64 or ARM64), or macOS 14 or newer on "
    "Apple Silicon. Elsewhere, use a Linux container or WSL."
)


def fault() -> "str | None":
    python = tuple(sys.version_info[:2])
    if not OLDEST_PYTHON <= python <= NEWEST_PYTHON:
        return (
            f"this is Python {python[0]}.{python[1]}, and usps-srm needs 3.11 to 3.14. "
            "Name one, as in: make PYTHON=python3.12"
        )
    system, machine = platform.system(), platform.machine()
    if system == "Linux":
        library, release = platform.libc_ver()
        fits = machine in ("x86_64", "aarch64") and library == "glibc"
        fits, found = (
            fits and _numbers(release) >= OLDEST_GLIBC,
            f"{library or 'no glibc'} {release}",
        )
    elif system == "Darwin":
        release = platform.mac_ver()[0]
        fits, found = machine == "arm64" and _numbers(release) >= OLDEST_MACOS, f"macOS {release}"
    else:
        fits, found = False, system
    return None if fits else f"torch has no build for {found.strip()} on {machine}. {SUPPORTED}"


def _numbers(release: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in release.split(".") if part.isdecimal())


if __name__ == "__main__":
    sys.exit(fault() and f"Error: {fault()}")
