"""Copy or download the two USPS files from the first source that has them intact."""

from pathlib import Path

from usps_srm.common.storage import replacing
from usps_srm.data.sources import fetch_usps


def run(sources: list[str], files: list[Path]) -> None:
    for path, payload in zip(files, fetch_usps(sources), strict=True):
        with replacing(path) as scratch:
            scratch.write_bytes(payload)
