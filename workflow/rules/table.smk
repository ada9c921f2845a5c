# The error table, and the record of how it was made.


rule tabulate_errors:
    input:
        results=PLAN.result_files(),
        summary=RUN.summary_file,
    output:
        table=report(RUN.table_file, "../report/table.rst", "Report"),
        markdown=RUN.markdown_file,
        latex=RUN.table_file.with_suffix(".tex"),
        predictions=RUN.predictions_file,
    log:
        RUN.log_file("tabulate_errors"),
    priority: 2000
    threads: 1
    resources:
        mem_mb=memory_mb(400),
        runtime=minutes(0),
    params:
        job=call("tabulate", {"methods": CONFIG.methods, "baseline": CONFIG.baseline}),
    shell:
        DO_JOB


rule describe_run:
    input:
        results=[RUN.result_file(method) for method in CONFIG.methods],
        summary=RUN.summary_file,
    output:
        config=RUN.config_file,
        provenance=RUN.provenance_file,
    log:
        RUN.log_file("describe_run"),
    localrule: True
    threads: 1
    resources:
        mem_mb=200,
    params:
        # Where files come from and where runs are logged changes no result, and may hold a password.
        job=call(
            "describe_run", {"values": CONFIG.model_dump(exclude={"usps_sources", "tracking_uri"})}
        ),
    shell:
        DO_JOB


TABLE_FILES = [*rules.tabulate_errors.output, *rules.describe_run.output]
