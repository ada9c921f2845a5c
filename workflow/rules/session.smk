# Reads the config, and connects a run's start and end to Snakemake's.

import os
import sys
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod
from snakemake.utils import update_config

# A checkout runs its own source, whichever copy of the package is installed.
SOURCE = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1] / "src"
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))

from usps_srm.common.surroundings import name_the_user, put_libraries_first

put_libraries_first(workflow.basedir)
name_the_user()

from usps_srm.cli.screen import SCREEN
from usps_srm.cli.session import Session, refusals
from usps_srm.common.pipeline_files import PIPELINE, default_config
from usps_srm.tracking.store import without_passwords
from usps_srm.workflow import handover
from usps_srm.workflow.as_typed import as_typed

USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
handover.name_python(USES_CONDA)
if workflow.remote_exec:  # on a SLURM node, Snakemake starts itself once more
    handover.name_python_for_nodes()
if workflow.is_main_process:  # a cluster's nodes read this file too, with other flags
    handover.force()
    # The GPU profile speaks through a resource, as any --config would replace all of a profile's.
    os.environ[handover.AUTO_DEVICE] = (
        "cuda" if workflow.global_resources.get("gpu").value else "auto"
    )


envvars:
    handover.FORCED,
    handover.AUTO_DEVICE,


def our_config():
    values, given = default_config(), workflow.config_settings
    update_config(values, config)  # a module that is given a config reads no `configfile`
    files = [PIPELINE / "config/config.yaml", *given.configfiles]
    values = as_typed(values, files, given.config_args)
    return values | (
        {"device": os.environ[handover.AUTO_DEVICE]} if values["device"] == "auto" else {}
    )


with refusals():
    SESSION = Session(our_config())
    if workflow.is_main_process:
        SESSION.safeguard()


@cache
def hand_over_forced():
    """Once the flags are known, which is after this file has been read."""
    asked = workflow.dag_settings
    named = {*map(str, asked.forcerun), *(map(str, asked.targets) if asked.forcetargets else ())}
    forced = [rule for rule in workflow.rules if asked.forceall or rule.name in named]
    # By our own names, since a module's rules may have been renamed.
    handover.force(named, {str(rule.params.get("rule")) for rule in forced})


def steps_of(jobs):
    return SESSION.steps_writing(file for job in jobs for file in job.output)


def start_run():
    due = steps_of(workflow.dag.needrun_jobs())
    with refusals():
        if not workflow.local_exec:
            handover.check_reaches_nodes(workflow.config_settings.config_args or [])
        SESSION.start(due, workflow.cores if workflow.local_exec else None, workflow.touch)
    # Snakemake hands out counts, not GPUs: jobs side by side would all fill the first one.
    if workflow.local_exec and "gpu" not in workflow.global_resources:
        if any(SESSION.resources.gpus(step, is_local=True) for step in due):
            workflow.register_resource("gpu", 1)


def finish_run():
    SESSION.succeed(steps_of(workflow.dag.jobs))


SCREEN.if_idle = lambda: SESSION.idle(steps_of(workflow.dag.jobs))


@logger.addFilter
def overhear(record):
    SCREEN.overhear(record)
    # Snakemake's log opens with the command line, which may hold a server's password.
    if isinstance(getattr(record, "cmd", None), str):
        record.cmd = without_passwords(record.cmd)
    return True
