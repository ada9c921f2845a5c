# Which Python runs the jobs, and which copy of the source.

import os
import shlex
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

PYTHON = sys.executable
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method

# A checkout runs its own source, whichever copy of the package is installed.
SOURCE = Path(workflow.basedir, "src")
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))

# In a rule, `python` is the one that runs Snakemake, whether or not its environment is active.
PREFIX = ["set -euo pipefail;"]
if SOURCE.is_dir():
    PREFIX.append("export PYTHONPATH={SOURCE:q}${{PYTHONPATH:+:$PYTHONPATH}};")
if not USES_CONDA:
    PREFIX.append('python() {{ command {PYTHON:q} "$@"; }};')
shell.prefix(" ".join(PREFIX))

# Snakemake names the interpreter to a cluster without quotes. Jobs start in this folder.
if " " in sys.executable:
    sys.executable = os.path.relpath(sys.executable)
# It quotes --config values as Python would, not as the node's shell does, unless they come quoted.
workflow.config_settings.config_args = list(map(shlex.quote, workflow.config_settings.config_args))
