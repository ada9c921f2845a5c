# The figures and report.html. They only read results, so editing them trains nothing.

from usps_srm.common.pipeline_files import PACKAGE
from usps_srm.reporting.drawing import forms
from usps_srm.runs.paths import METHOD_FIGURES


report: "../report/workflow.rst"


SHOWN = [RUN.table_file, RUN.summary_file, *PLAN.result_files()]
METHOD_CODE = [f"usps_srm.methods.{name}" for name in registry.ids_in("methods")]
FIGURE_NAMES = [
    *(METHOD_FIGURES if CONFIG.methods else ()),
    *(STUDIES[name].figure for name in CONFIG.studies),
]


rule plot_methods:
    input:
        results=SHOWN,
    output:
        figures=[
            report(RUN.figure_file(name), f"../report/{name}.rst", "Methods")
            for name in METHOD_FIGURES
        ],
        forms=[path for name in METHOD_FIGURES for path in forms(RUN.figure_file(name))],
    log:
        RUN.log_file("plot_methods"),
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(400),
    params:
        job=call("report:plot_methods", code=METHOD_CODE),
    shell:
        DO_JOB


for ID, STUDY in STUDIES.items():

    rule:
        name:
            f"plot_{ID}"
        input:
            results=SHOWN,
            tables=STUDY_TABLES[ID],
        output:
            figure=report(RUN.figure_file(STUDY.figure), "../report/study.rst", "Studies"),
            forms=forms(RUN.figure_file(STUDY.figure)),
        log:
            RUN.log_file(f"plot_{ID}"),
        localrule: True
        threads: 1
        resources:
            mem_mb=memory_mb(400),
        params:
            job=call("report:plot_study", {"study": ID}, [f"usps_srm.studies.{ID}", *METHOD_CODE]),
            caption=later(str, STUDY.caption),
        shell:
            DO_JOB


rule write_report:
    input:
        results=[*SHOWN, *rules.describe_run.output, RUN.test_images_file],
        tables=STUDY_FILES,
        figures=[RUN.figure_file(name) for name in FIGURE_NAMES],
        forms=[path for name in FIGURE_NAMES for path in forms(RUN.figure_file(name))],
    output:
        page=report(RUN.report_file, "../report/report.rst", "Report"),
        findings=RUN.findings_file,
    log:
        RUN.log_file("write_report"),
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(300),
    params:
        job=call(
            "report:write_page",
            {"studies": CONFIG.studies},
            code=[*METHOD_CODE, *(f"usps_srm.studies.{name}" for name in CONFIG.studies)],
            outside=[PACKAGE / "reporting/templates"],
        ),
    shell:
        DO_JOB


REPORT_FILES = [*rules.write_report.input.figures, RUN.report_file]
