# The studies of sections 4 to 8 and of the notes. docs/theory.md explains their files.


rule study_convergence:
    output:
        f"{STUDIES}/convergence.csv",
    log:
        f"{LOGS}/study_convergence.log",
    threads: 1
    resources:
        mem_mb=300,
        runtime=5,
    params:
        quick=QUICK,
        code=code_version("jobs.study_convergence"),
    shell:
        "python -m usps_srm.jobs study_convergence --quick {params.quick} --output {output:q}"
        " 2>&1 | tee {log:q}"


rule study_capacity:
    output:
        shattering=f"{STUDIES}/shattering.csv",
        measured_vc=f"{STUDIES}/measured_vc.csv",
    log:
        f"{LOGS}/study_capacity.log",
    threads: 1
    resources:
        mem_mb=300,
        runtime=5,
    params:
        quick=QUICK,
        code=code_version("jobs.study_capacity"),
    shell:
        "python -m usps_srm.jobs study_capacity --quick {params.quick}"
        " --shattering {output.shattering:q} --measured-vc {output.measured_vc:q}"
        " 2>&1 | tee {log:q}"


rule fit_structures:
    input:
        train=TRAIN,
        folds=FOLDS,
        test_images=TEST_IMAGES,
    output:
        f"{STUDIES}/fitted_structures.npz",
    log:
        f"{LOGS}/fit_structures.log",
    threads: 1
    resources:
        mem_mb=memory_mb(500),
        runtime=15,  # it fits on a capped number of digits
    params:
        quick=QUICK,
        code=code_version("jobs.fit_structures"),
    shell:
        "python -m usps_srm.jobs fit_structures --train {input.train:q} --folds {input.folds:q}"
        " --test-images {input.test_images:q} --quick {params.quick} --output {output:q}"
        " 2>&1 | tee {log:q}"


rule measure_network_structures:
    input:
        train=TRAIN,
        folds=FOLDS,
        test_images=TEST_IMAGES,
        weight_decay=structure_networks("weight_decay"),
        smoothing=structure_networks("smoothing"),
    output:
        f"{STUDIES}/network_structures.npz",
    log:
        f"{LOGS}/measure_network_structures.log",
    threads: 1
    resources:
        mem_mb=memory_mb(800),
        runtime=minutes(10),
    params:
        quick=QUICK,
        code=code_version("jobs.measure_network_structures"),
    shell:
        "python -m usps_srm.jobs measure_network_structures --train {input.train:q}"
        " --folds {input.folds:q} --test-images {input.test_images:q}"
        " --weight-decay {input.weight_decay:q} --smoothing {input.smoothing:q}"
        " --quick {params.quick} --output {output:q} 2>&1 | tee {log:q}"


rule score_structures:
    input:
        unscored=[*rules.fit_structures.output, *rules.measure_network_structures.output],
        test_labels=TEST_LABELS,
    output:
        f"{RESULTS}/structures.csv",
    log:
        f"{LOGS}/score_structures.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(200),
    params:
        code=code_version("jobs.score_structures"),
    shell:
        "python -m usps_srm.jobs score_structures --unscored {input.unscored:q}"
        " --test-labels {input.test_labels:q} --output {output:q} 2>&1 | tee {log:q}"


STUDY_OUTPUTS["convergence"] = [*rules.study_convergence.output]
STUDY_OUTPUTS["capacity"] = [*rules.study_capacity.output]
STUDY_OUTPUTS["structures"] = [*rules.score_structures.output]
