# The protocol, the same for every method: validate its candidates, select, fit seeds, score.
# Long jobs start first, so that short ones fill the cores at the end. resources.smk then moves
# the paper's rows ahead of the rest.

for ID, METHOD in PLAN.methods.items():

    rule:
        name:
            f"validate_{ID}"
        input:
            train=RUN.train_file,
            folds=RUN.folds_file,
            base=later(PLAN.fold_files, METHOD.base),
            held_out=of_members(PLAN.fold_files, ID),
        output:
            validated=RUN.validation_file(ID, "{candidate}", "{folds}"),
        log:
            RUN.log_file(f"{ID}/validate/{{candidate}}/folds{{folds}}"),
        priority: 1000 + int(2 * METHOD.seconds)
        threads: 1
        resources:
            mem_mb=memory_mb(1000),
            runtime=method_minutes(ID),
            gpu=gpus(ID),
        params:
            job=call_learner("validate", ID, validation_settings),
        shell:
            DO_JOB

    rule:
        name:
            f"fit_{ID}"
        input:
            after_selection(ID),
            train=RUN.train_file,
            folds=RUN.folds_file if METHOD.is_committee else [],
            test_images=RUN.test_images_file,
            base=later(PLAN.fit_files, METHOD.base),
            held_out=of_members(PLAN.fold_files, ID),
            member_fits=of_members(PLAN.fit_files, ID),
        output:
            fitted=RUN.fit_file(ID, "{candidate}", "{seeds}"),
        log:
            RUN.log_file(f"{ID}/fit/{{candidate}}/seeds{{seeds}}"),
        priority: 1000 + int(METHOD.seconds)
        threads: 1
        resources:
            mem_mb=memory_mb(1000),
            runtime=method_minutes(ID),
            gpu=gpus(ID),
        params:
            job=call_learner("fit", ID, fit_settings),
        shell:
            DO_JOB


checkpoint select_candidate:
    input:
        train=RUN.train_file,
        folds=RUN.folds_file,
        validated=lambda wildcards: PLAN.validation_files(wildcards.method),
    output:
        selection=RUN.selection_file("{method}"),
    log:
        RUN.log_file("{method}/select"),
    priority: 2000
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(200),
    params:
        job=call("select", lambda w: {"method": w.method, "order": PLAN.candidates(w.method)}),
    shell:
        DO_JOB


rule score_method:
    input:
        selection=RUN.selection_file("{method}"),
        fitted=lambda wildcards: PLAN.fit_files(wildcards.method),
        test_labels=RUN.test_labels_file,
        summary=RUN.summary_file,
    output:
        result=RUN.result_file("{method}"),
        answers=RUN.answers_file("{method}"),
    log:
        RUN.log_file("{method}/score"),
    priority: 2000
    localrule: True
    threads: 1
    resources:
        mem_mb=memory_mb(200),
    params:
        job=call("score", lambda w: {"row": PLAN.row(w.method), "seeds": CONFIG.seeds}),
    shell:
        DO_JOB
