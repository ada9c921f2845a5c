# All that leans on how Snakemake 9.27 works inside, each with its reason.

import os
import shlex
import sys
from pathlib import Path

from snakemake.dag import DAG
from snakemake.jobs import Job as SnakemakeJob
from snakemake.settings.types import DeploymentMethod, RerunTrigger
from snakemake_interface_executor_plugins.executors.base import AbstractExecutor
from snakemake_interface_scheduler_plugins.registry import SchedulerPluginRegistry

# A checkout runs its own source, whichever copy of the package is installed.
SOURCE = Path(workflow.basedir, "src")
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))

from usps_srm.common.surroundings import settle

settle(workflow.basedir)  # which Snakemake puts first on the import path

from usps_srm.workflow.as_typed import as_typed
from usps_srm.runs.origins import Job
from usps_srm.tracking.store import without_passwords

# In a rule, `python` is the one that runs Snakemake, whether or not its environment is active.
PYTHON = sys.executable
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PREFIX = ["set -euo pipefail;"]
if SOURCE.is_dir():
    NEAR_SOURCE = os.path.relpath(SOURCE.resolve())  # the whole path may hold a colon
    PREFIX.append("export PYTHONPATH={NEAR_SOURCE:q}${{PYTHONPATH:+:$PYTHONPATH}};")
if not USES_CONDA:
    PREFIX.append('python() {{ command {PYTHON:q} "$@"; }};')
shell.prefix(" ".join(PREFIX))

# Snakemake names the interpreter to a cluster without quotes. Jobs start in this folder.
if " " in sys.executable:
    sys.executable = os.path.relpath(sys.executable)

# It reads name=1.10 as a number.
GIVEN, DEFAULTS = workflow.config_settings, Path(workflow.basedir, "config/config.yaml")
config.update(as_typed(config, [DEFAULTS, *GIVEN.configfiles], GIVEN.config_args))
# It quotes --config values as Python would, not as the node's shell does, unless they come quoted.
GIVEN.config_args = list(map(shlex.quote, GIVEN.config_args))

# The GPU profile speaks through a resource, as any --config would replace all of a profile's.
if config["device"] == "auto" and workflow.global_resources.get("gpu").value:
    config["device"] = "cuda"
    GIVEN.config_args.append("device=cuda")  # nodes do not see the profile
# Snakemake hands out counts, not cards: jobs that run side by side would all fill the first one.
if "gpu" not in workflow.global_resources:
    workflow.register_resource("gpu", 1)


@logger.addFilter
def hide_passwords(record):
    """Its logs open with the command line, which may hold a tracking server's password."""
    if isinstance(getattr(record, "cmd", None), str):
        record.cmd = without_passwords(record.cmd)
    return True


def use_one_environment():
    """Under `--sdm conda`, that of environment.yml. Else naming one would still call conda."""
    for each in workflow.rules:
        if each.is_shell:
            each.conda_env = lambda wildcards: "usps-srm" if USES_CONDA else None


def around_execution(function):
    """Its handlers miss all that comes before the first job, such as a lock or nothing to do."""
    execute = workflow.execute

    def wrapped(**options):
        # The default scheduler starts an x86 solver for every job, which Apple Silicon may not run.
        # With one thread a job and no temporary files, the greedy one chooses as well.
        if options["scheduler_plugin"].name == "ilp":
            options["scheduler_plugin"] = SchedulerPluginRegistry().get_plugin("greedy")
            options["scheduler_settings"] = options["greedy_scheduler_settings"]
        function(lambda: execute(**options), options["executor_plugin"])

    if workflow.is_main_process:
        workflow.execute = wrapped


def does_jobs_unobserved(executor):
    """Whether jobs will really run, and no flag of Snakemake's asks to see its output."""
    shown, execution = workflow.output_settings, workflow.execution_settings
    flags = shown.verbose, shown.printshellcmds, shown.debug_dag, shown.show_failed_logs
    flags += shown.log_handler_settings, execution.debug, execution.no_hooks
    return executor.name not in ("dryrun", "touch") and not any(flags)


def hush_preamble():
    """This line comes before any hook."""
    logger.addFilter(lambda record: not str(record.msg).startswith("Assuming unrestricted shared"))


def ungrouped(jobs):
    return [job for some in jobs for job in (some if some.is_group() else [some])]


def job_states():
    """Its log messages would tell this too, but not under --quiet. Any thread may ask."""
    from usps_srm.cli.forecast import Task

    scheduler, dag = workflow.scheduler, workflow.dag
    with scheduler._lock:
        states = dict.fromkeys(dag.jobs, "done") | dict.fromkeys(dag.needrun_jobs(), "waiting")
        states |= dict.fromkeys(ungrouped(scheduler.running), "running")
        states |= dict.fromkeys(ungrouped(scheduler.failed), "failed")
        return {
            Task(job.rule.name, tuple(job.wildcards_dict.items()), Path(job.log[0])): state
            for job, state in states.items()
            if job.log
        }


def collect_remarks():
    """By rule, as they come: why the executor says that a job failed. A group's log omits that."""
    remarks, original = {}, AbstractExecutor.report_job_error

    def report_job_error(executor, job_info, msg=None, **details):
        remark = (msg or "").partition("sbatch call:")[0]  # the command may hold a password
        remarks.update({job.rule.name: remark for job in ungrouped([job_info.job])})
        original(executor, job_info, msg, **details)

    AbstractExecutor.report_job_error = report_job_error
    return remarks


def is_schedulers_verdict(error):
    """It raises the same error after a failed job, a failed executor and Ctrl-C."""
    return str(error).startswith("At least one job did not complete")


def executor_error():
    return workflow.scheduler._executor_error


# Snakemake decides what to redo by time stamps and by its notes in .snakemake/. Neither survives a
# copy or a rename, and it has no hook for another judge. Ours is the run's folder itself.
IS_CURRENT = {}  # by output: verdicts that overrule what the folder says
UPDATE_NEEDRUN, UPDATE_CHECKPOINTS = DAG.update_needrun, DAG.update_checkpoint_dependencies
OUTPUT_MINTIME = SnakemakeJob.output_mintime


def is_ours(job):
    return "job" in job.rule.params.keys()


def is_waiting(job):
    return any(file.flags.get("checkpoint_target") for file in job.input)


def is_current(job):
    verdict = IS_CURRENT.get(Path(job.output[0]))
    return Job.model_validate_json(job.params.job).is_current() if verdict is None else verdict


async def update_needrun(dag, **options):
    workflow.dag_settings.rerun_triggers = frozenset({RerunTrigger.MTIME})  # see output_mintime
    for job in filter(is_ours, dag.jobs):
        is_settled = dag.finished(job) or job.output[0] in dag.forcefiles
        if not (is_settled or is_waiting(job) or is_current(job)):
            dag.forcefiles.update(job.output)
    await UPDATE_NEEDRUN(dag, **options)


async def output_mintime(job):
    return None if is_ours(job) else await OUTPUT_MINTIME.fget(job)


async def update_checkpoints(dag, jobs=None):
    """At the start it trusts all selections at once, even those whose inputs it has yet to judge."""
    if jobs is not None:
        return await UPDATE_CHECKPOINTS(dag, jobs)
    trusted = set()
    while sound := [
        job
        for job in dag.jobs
        if job.is_checkpoint and job not in trusted and not dag.needrun(job)
        if not any(map(is_waiting, dag.dependencies[job]))
    ]:
        trusted.update(sound)
        await UPDATE_CHECKPOINTS(dag, sound)
    return bool(trusted)


if workflow.is_main_process:
    DAG.update_needrun, DAG.update_checkpoint_dependencies = update_needrun, update_checkpoints
    SnakemakeJob.output_mintime = property(output_mintime)
