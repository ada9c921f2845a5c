"""`python -m usps_srm.jobs < JOB` does a `Job`, and records what its outputs were made from.

Its function gets, by name, those of the job's files and settings that it asks for, as the types
that it asks for. `folder` is the run's. An argument only names the process.
"""

import gc
import inspect
import pkgutil
import sys
import warnings

from pydantic import validate_call

from usps_srm.common.errors import UserError
from usps_srm.runs.origins import Job


def do(job: Job) -> None:
    origin = job.origin()  # first, so that an edit while it runs is noticed
    function = pkgutil.resolve_name(job.function)
    offered = {"folder": job.folder, **job.inputs, **job.outputs, **job.settings, **job.aside}
    wanted = inspect.signature(function).parameters
    validate_call(function)(**{name: offered[name] for name in wanted})
    job.record(origin)


if __name__ == "__main__":
    gc.set_threshold(50_000)  # else a fifth of the time to import torch goes on collecting
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        do(Job.model_validate_json(sys.stdin.buffer.read()))
    except UserError as error:
        sys.exit(f"\nError: {error}\n")
    gc.freeze()  # spares the last collection
