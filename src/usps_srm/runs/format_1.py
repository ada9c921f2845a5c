"""Folders of format 1, which do not say what their files were made from. Their times tell."""

from pathlib import Path

from usps_srm.common.errors import UserError
from usps_srm.common.storage import MEND
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.records import Result, SeedResult


def base_seeds(result: Result, seed: int) -> str:
    """Those that shared a file with `seed`, among the networks under a local fit."""
    together = 1 if result.base == "modern_cnn" else 5
    first = seed - seed % together
    return f"{first}-{min(first + together, len(result.seeds)) - 1}"


def check_fit(result: Result, seed: SeedResult, fit: Path, base: Path | None) -> None:
    record = Fits.load(fit).record
    if record.started != seed.started or record.settings[0] != result.setting:
        raise UserError(f"{fit} is not the fit that was scored for {result.method}. {MEND}")
    if base and Fits.load(base).record.started > record.started:
        raise UserError(
            f"{fit} was made on an earlier network than {base}: a run was stopped halfway. {MEND}"
        )
