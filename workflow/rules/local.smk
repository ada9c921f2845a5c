# The study of section 11. docs/report.md explains its files.

LOCAL_GRIDS = {
    method: {key: PLAN.grids[method][key] for key in ("neighbours", "decay")}
    for method in ("local_srm", "local_srm_pointwise")
}


rule study_local:
    input:
        train=TRAIN,
        folds=FOLDS,
        test_images=TEST_IMAGES,
        networks=lambda wildcards: fit_files("backprop")[0],
    output:
        f"{STUDIES}/fitted_local.npz",
    log:
        f"{LOGS}/study_local.log",
    threads: 1
    resources:
        mem_mb=memory_mb(800),
        runtime=minutes(20),
    params:
        grids=as_json(LOCAL_GRIDS),
        quick=QUICK,
        code=code_version("jobs.study_local"),
    shell:
        "python -m usps_srm.jobs study_local --train {input.train:q} --folds {input.folds:q}"
        " --test-images {input.test_images:q} --networks {input.networks:q}"
        " --grids {params.grids:q} --quick {params.quick} --output {output:q} 2>&1 | tee {log:q}"


rule score_local:
    input:
        unscored=rules.study_local.output,
        test_labels=TEST_LABELS,
    output:
        tradeoff=f"{STUDIES}/local_tradeoff.csv",
        criteria=f"{STUDIES}/local_criteria.csv",
    log:
        f"{LOGS}/score_local.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(200),
    params:
        code=code_version("jobs.score_local"),
    shell:
        "python -m usps_srm.jobs score_local --unscored {input.unscored:q}"
        " --test-labels {input.test_labels:q} --tradeoff {output.tradeoff:q}"
        " --criteria {output.criteria:q} 2>&1 | tee {log:q}"


STUDY_OUTPUTS["local"] = [*rules.score_local.output]
