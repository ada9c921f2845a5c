# The protocol, the same for every method: validate its candidates, select, fit seeds, score.
# The job with the most work ahead of it starts first, so that short jobs fill the cores at the end.

for METHOD in PLAN.methods.values():

    rule:
        name:
            f"validate_{METHOD.id}"
        input:
            train=TRAIN,
            folds=FOLDS,
            base=base_fold_networks(METHOD.id),
        output:
            f"{METHODS}/{METHOD.id}/validate/{{candidate}}/folds{{folds}}.npz",
        log:
            f"{LOGS}/{METHOD.id}/validate/{{candidate}}/folds{{folds}}.log",
        priority: 1000 + int(2 * METHOD.seconds)
        threads: 1
        resources:
            mem_mb=memory_mb(1000),
            runtime=method_minutes(METHOD.id),
            gpu=gpus(METHOD.id),
        params:
            learner=as_json(PLAN.learner(METHOD.id, "validate")),
            job=validation_job(METHOD.id),
        shell:
            "python -m usps_srm.jobs validate --train {input.train:q} --folds {input.folds:q}"
            " --base {input.base:q} --learner {params.learner:q} --job {params.job:q}"
            " --output {output:q} 2>&1 | tee {log:q}"

    rule:
        name:
            f"fit_{METHOD.id}"
        input:
            train=TRAIN,
            test_images=TEST_IMAGES,
            # The output's name holds the winner, so a newer selection alone is no reason to rerun.
            selection=ancient(f"{METHODS}/{METHOD.id}/selection.json"),
            base=base_seed_networks(METHOD.id),
        output:
            f"{METHODS}/{METHOD.id}/fit/{{candidate}}/seeds{{seeds}}.npz",
        log:
            f"{LOGS}/{METHOD.id}/fit/{{candidate}}/seeds{{seeds}}.log",
        priority: 1000 + int(METHOD.seconds)
        threads: 1
        resources:
            mem_mb=memory_mb(1000),
            runtime=method_minutes(METHOD.id),
            gpu=gpus(METHOD.id),
        params:
            learner=as_json(PLAN.learner(METHOD.id, "fit")),
            seeds=seed_numbers(METHOD.id),
        shell:
            "python -m usps_srm.jobs fit --train {input.train:q}"
            " --test-images {input.test_images:q} --selection {input.selection:q}"
            " --base {input.base:q} --learner {params.learner:q} --seeds {params.seeds}"
            " --output {output:q} 2>&1 | tee {log:q}"


checkpoint select_candidate:
    input:
        train=TRAIN,
        folds=FOLDS,
        validated=lambda wildcards: validation_files(wildcards.method),
    output:
        f"{METHODS}/{{method}}/selection.json",
    log:
        f"{LOGS}/{{method}}/select.log",
    priority: 2000
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(200),
    params:
        order=lambda wildcards: json.dumps({"candidates": PLAN.candidates(wildcards.method)}),
        code=code_version("jobs.select"),
    shell:
        "python -m usps_srm.jobs select --method {wildcards.method} --train {input.train:q}"
        " --folds {input.folds:q} --validated {input.validated:q} --order {params.order:q}"
        " --output {output:q} 2>&1 | tee {log:q}"


rule score_method:
    input:
        selection=f"{METHODS}/{{method}}/selection.json",
        fitted=lambda wildcards: fit_files(wildcards.method),
        test_labels=TEST_LABELS,
        summary=DATA_SUMMARY,
    output:
        result=f"{METHODS}/{{method}}/result.json",
        predictions=f"{METHODS}/{{method}}/predictions.npz",
    log:
        f"{LOGS}/{{method}}/score.log",
    priority: 2000
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(200),
    params:
        row=lambda wildcards: json.dumps(PLAN.row(wildcards.method)),
        seeds=CONFIG.seeds,
        code=code_version("jobs.score"),
    shell:
        "python -m usps_srm.jobs score --row {params.row:q} --seeds {params.seeds}"
        " --selection {input.selection:q} --fitted {input.fitted:q}"
        " --test-labels {input.test_labels:q} --summary {input.summary:q}"
        " --output-result {output.result:q} --output-predictions {output.predictions:q}"
        " 2>&1 | tee {log:q}"
