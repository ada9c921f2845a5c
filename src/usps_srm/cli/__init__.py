"""The `usps-srm` command."""

from usps_srm.cli.commands import main

__all__ = ["main"]
