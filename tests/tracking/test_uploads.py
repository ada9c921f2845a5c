"""The list of files that any server may have follows the studies."""

from pathlib import Path

from usps_srm.reporting.study import load_study
from usps_srm.runs.paths import METHOD_FIGURES
from usps_srm.tracking.uploads import FILES
from usps_srm.workflow.config import study_ids

ABOUT_SINGLE_DIGITS = {"record_missed"}


def test_every_table_and_figure_has_been_judged():
    studies = list(map(load_study, study_ids()))
    made = {Path(file).stem for study in studies for file in (study.figure, *study.tables)}
    assert {*made, *METHOD_FIGURES, "provenance"} - ABOUT_SINGLE_DIGITS == FILES
