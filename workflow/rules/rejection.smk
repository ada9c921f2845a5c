# Error against the share of digits rejected. docs/report.md explains the files.


rule study_rejection:
    input:
        METHOD_PREDICTIONS,
        results=METHOD_RESULTS,
    output:
        curves=f"{STUDIES}/rejection.csv",
        needed=f"{STUDIES}/rejection_needed.csv",
    log:
        f"{LOGS}/study_rejection.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(200),
    params:
        order=CONFIG.methods,
        code=code_version("jobs.study_rejection"),
    shell:
        "python -m usps_srm.jobs study_rejection --results {input.results:q}"
        " --curves {output.curves:q} --needed {output.needed:q} 2>&1 | tee {log:q}"


STUDY_OUTPUTS["rejection"] = [*rules.study_rejection.output]
