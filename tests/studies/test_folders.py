"""What keeps planning quick, and a change to a figure from refitting anything."""

import importlib
import inspect
import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest
from projects import DEFAULTS

from usps_srm.reporting.study import load_study
from usps_srm.workflow.config import read_config, study_ids
from usps_srm.workflow.plan import Plan


def reached(modules):
    """With all of ours that they import, late or not."""
    found = set(modules)
    for module in (waiting := list(found)):
        source = inspect.getsource(importlib.import_module(module))
        new = set(re.findall(r"^ *from (usps_srm\S*) import", source, re.MULTILINE)) - found
        found |= new
        waiting += new
    return found


@pytest.mark.parametrize("name", study_ids())
def test_steps_are_offered_their_arguments_and_reach_no_code_of_the_report(name):
    study = load_study(name)
    steps = study.steps(Plan(read_config(DEFAULTS)))
    for step in steps:
        offered = {*step.inputs, *step.outputs, *step.settings}
        offered |= set() if step.seconds else {"folder"}  # a stored step belongs to no run
        assert set(inspect.signature(resolve_name(step.function)).parameters) <= offered
    modules = reached(step.function.partition(":")[0] for step in steps)
    drawing = [f.partition(":")[0] for f in (study.plot, study.findings, study.context)]
    assert not [m for m in modules if m in drawing or m.startswith("usps_srm.reporting")]
    assert all(callable(resolve_name(f)) for f in (study.plot, study.findings, study.context) if f)


def test_describing_the_studies_imports_no_slow_library():
    program = "".join(f"import usps_srm.studies.{name}\n" for name in study_ids())
    program += "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "usps_srm.studies.gains" in loaded
    assert not {"torch", "sklearn", "matplotlib", "mlflow"} & set(loaded)
