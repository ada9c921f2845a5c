# The SLURM plugin 2.8 waits for ever for a job that its one status command does not list. `squeue`
# misses hidden partitions and other clusters, and `sacct` fails where there is no accounting. So
# both are asked, and a job that neither lists for a long while stops the run.

import time
from contextlib import suppress

import snakemake_executor_plugin_slurm as slurm
from snakemake.exceptions import WorkflowError

UNSEEN_SECONDS = 15 * 60  # a controller's restart takes less
CHECK_ACTIVE_JOBS, QUERY_JOB_STATUS = slurm.Executor.check_active_jobs, slurm.query_job_status


async def check_active_jobs(executor, active_jobs):
    def listed(statuses):
        return [
            j for j in active_jobs if {*slurm._status_lookup_ids(j.external_jobid)} & {*statuses}
        ]

    async def query_both(first, logger):
        started, statuses = time.time(), {}
        squeue = f"{slurm.query_job_status_squeue(executor.run_uuid)} --all"
        for command in dict.fromkeys(
            [first, squeue, slurm.query_job_status_sacct(executor.run_uuid)]
        ):
            if len(listed(statuses)) < len(active_jobs):
                statuses = ((await QUERY_JOB_STATUS(command, logger))[0] or {}) | statuses
        for job in listed(statuses):
            job.aux["seen"] = time.monotonic()
        return statuses, time.time() - started  # never None, on which the plugin forgets its jobs

    slurm.query_job_status = query_both
    async for job in CHECK_ACTIVE_JOBS(executor, active_jobs):
        if time.monotonic() - job.aux.setdefault("seen", time.monotonic()) > UNSEEN_SECONDS:
            with suppress(WorkflowError):
                executor.cancel_jobs(active_jobs)
            raise WorkflowError(
                f"neither squeue nor sacct has listed the SLURM job {job.external_jobid} for "
                f"{UNSEEN_SECONDS} seconds, so scancel was called on this run's jobs. Check that one "
                "of them lists your jobs on this host, and that no SQUEUE_ variable hides them."
            )
        yield job


if workflow.is_main_process:
    slurm.Executor.check_active_jobs = check_active_jobs
