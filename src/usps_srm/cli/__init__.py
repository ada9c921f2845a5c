"""The `usps-srm` command, and what a run of the workflow says and does around its jobs."""

from usps_srm.cli.commands import main

__all__ = ["main"]
