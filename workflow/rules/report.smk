# The figures and report.html. They only read results, so editing them trains nothing.

from usps_srm.planning import figures
from usps_srm.planning.versions import PACKAGE


report: "../report/workflow.rst"


STUDY_FILES = [path for study in CONFIG.studies for path in STUDY_OUTPUTS[study]]
METHOD_FIGURES = [figure(name, "Methods") for name in figures.METHOD_FIGURES]
STUDY_FIGURES = [figure(figures.STUDY_FIGURES[study], "Studies") for study in CONFIG.studies]


rule plot_methods:
    input:
        METHOD_PREDICTIONS,
        table=rules.tabulate_errors.output.table,
        results=METHOD_RESULTS,
        summary=DATA_SUMMARY,
    output:
        METHOD_FIGURES,
    log:
        f"{LOGS}/plot_methods.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(400),
    params:
        code=code_version("jobs.plot_methods"),
    shell:
        "python -m usps_srm.jobs plot_methods --table {input.table:q} --results {input.results:q}"
        " --summary {input.summary:q} --figures {output:q} 2>&1 | tee {log:q}"


if CONFIG.studies:

    rule plot_studies:
        input:
            METHOD_PREDICTIONS,
            table=rules.tabulate_errors.output.table,
            results=METHOD_RESULTS,
            summary=DATA_SUMMARY,
            studies=STUDY_FILES,
        output:
            STUDY_FIGURES,
        log:
            f"{LOGS}/plot_studies.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=memory_mb(400),
        params:
            code=code_version("jobs.plot_studies"),
        shell:
            "python -m usps_srm.jobs plot_studies --table {input.table:q}"
            " --results {input.results:q} --summary {input.summary:q} --studies {input.studies:q}"
            " --figures {output:q} 2>&1 | tee {log:q}"


FIGURE_FILES = [str(path) for path in (*METHOD_FIGURES, *STUDY_FIGURES)]


rule write_report:
    input:
        METHOD_PREDICTIONS,
        table=rules.tabulate_errors.output.table,
        results=METHOD_RESULTS,
        summary=DATA_SUMMARY,
        studies=STUDY_FILES,
        figures=FIGURE_FILES,
        test_images=TEST_IMAGES,
        config=rules.describe_run.output.config,
        provenance=rules.describe_run.output.provenance,
    output:
        report(f"{RESULTS}/report.html", caption="../report/report.rst", category="Report"),
    log:
        f"{LOGS}/write_report.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(300),
    params:
        code=code_version("jobs.write_report"),
        templates=content_version(PACKAGE / "reporting/templates"),
    shell:
        "python -m usps_srm.jobs write_report --table {input.table:q} --results {input.results:q}"
        " --summary {input.summary:q} --studies {input.studies:q} --figures {input.figures:q}"
        " --test-images {input.test_images:q} --config {input.config:q}"
        " --provenance {input.provenance:q} --output {output:q} 2>&1 | tee {log:q}"


REPORT_FILES = [*FIGURE_FILES, *rules.write_report.output]
