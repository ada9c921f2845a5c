"""`python -m usps_srm.workflow.jobs RULE < JOB` does a `Job`."""

import gc
import sys
import warnings

from usps_srm.common.errors import UserError, plain_os_errors
from usps_srm.common.surroundings import settle
from usps_srm.workflow import handover
from usps_srm.workflow.job import Job, flat

if __name__ == "__main__":
    settle()
    gc.set_threshold(50_000)  # else a fifth of the time to import torch goes on collecting
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    job = Job.model_validate_json(sys.stdin.buffer.read())
    outputs = flat(job.outputs)
    try:
        with plain_os_errors():
            job.do(handover.aside(outputs[0]), handover.is_forced(sys.argv[1], outputs))
    except UserError as error:
        sys.exit(f"\nError: {error}\n")
    gc.freeze()  # spares the last collection
