# The error table, and the record of how it was made.


rule tabulate_errors:
    input:
        METHOD_PREDICTIONS,
        results=METHOD_RESULTS,
        summary=DATA_SUMMARY,
    output:
        table=f"{RESULTS}/error_table.csv",
        markdown=f"{RESULTS}/error_table.md",
        predictions=f"{RESULTS}/predictions.csv",
    log:
        f"{LOGS}/tabulate_errors.log",
    priority: 2000
    threads: 1
    resources:
        mem_mb=memory_mb(400),
        runtime=minutes(0),
    params:
        order=CONFIG.methods,
        code=code_version("jobs.tabulate"),
    shell:
        "python -m usps_srm.jobs tabulate --results {input.results:q} --summary {input.summary:q}"
        " --table {output.table:q} --markdown {output.markdown:q}"
        " --predictions {output.predictions:q} 2>&1 | tee {log:q}"


rule describe_run:
    input:
        results=METHOD_RESULTS,
        summary=DATA_SUMMARY,
    output:
        config=f"{RESULTS}/config.yaml",
        provenance=f"{RESULTS}/provenance.json",
    log:
        f"{LOGS}/describe_run.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=200,
    params:
        # Where files come from and where runs are logged changes no result, and may hold a password.
        config=as_json(CONFIG.model_dump(exclude={"usps_sources", "tracking_uri"})),
        code=code_version("jobs.describe_run"),
    shell:
        "python -m usps_srm.jobs describe_run --config {params.config:q}"
        " --summary {input.summary:q} --results {input.results:q} --output-config {output.config:q}"
        " --output-provenance {output.provenance:q} 2>&1 | tee {log:q}"


TABLE_FILES = [*rules.tabulate_errors.output, *rules.describe_run.output]
