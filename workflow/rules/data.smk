# Get the digits, and keep the test labels apart from everything else.


rule fetch_usps:
    output:
        train=f"{RESULTS}/data/zip.train.gz",
        test=f"{RESULTS}/data/zip.test.gz",
    log:
        f"{LOGS}/fetch_usps.log",
    localrule: True  # compute nodes often have no internet
    threads: 1
    resources:
        mem_mb=300,
    params:
        # All sources give the same digits. A function of `output` is a change that reruns nothing.
        sources=lambda wildcards, output: CONFIG.usps_sources,
    shell:
        "python -m usps_srm.jobs fetch --sources {params.sources:q} --cache resources/usps"
        " --train {output.train:q} --test {output.test:q} 2>&1 | tee {log:q}"


rule prepare_digits:
    input:
        rules.fetch_usps.output if CONFIG.dataset == "usps" else [],
    output:
        train=TRAIN,
        test_images=TEST_IMAGES,
        test_labels=TEST_LABELS,
        summary=DATA_SUMMARY,
    log:
        f"{LOGS}/prepare_digits.log",
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: attempt * (4000 if CONFIG.train else 900),
        runtime=lambda wildcards, attempt: attempt * (30 if CONFIG.train else 5),
    params:
        dataset=CONFIG.dataset,
        # A user's files are no inputs: Snakemake would read braces in their names as wildcards.
        train=verbatim(data_files("train")),
        test=verbatim(data_files("test")),
        pixel_range=as_json(CONFIG.pixel_range),
        content=[content_version(Path(path)) for path in (CONFIG.train, CONFIG.test) if path],
        code=code_version("jobs.prepare"),
    shell:
        "python -m usps_srm.jobs prepare --dataset {params.dataset:q}"
        " --pixel-range {params.pixel_range:q} --train {params.train:q} --test {params.test:q}"
        " --output-train {output.train:q} --output-test-images {output.test_images:q}"
        " --output-test-labels {output.test_labels:q} --output-summary {output.summary:q}"
        " 2>&1 | tee {log:q}"


rule split_folds:
    input:
        TRAIN,
    output:
        FOLDS,
    log:
        f"{LOGS}/split_folds.log",
    threads: 1
    resources:
        mem_mb=memory_mb(400),
        runtime=minutes(0),
    params:
        folds=CONFIG.folds,
        code=code_version("jobs.split_folds"),
    shell:
        "python -m usps_srm.jobs split_folds --train {input:q} --folds {params.folds}"
        " --output {output:q} 2>&1 | tee {log:q}"
