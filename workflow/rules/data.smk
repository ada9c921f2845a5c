# Get the digits, and keep the test labels apart from everything else.

from usps_srm.data.sources import USPS_FILES, holds_usps

DATA_KEYS = {"dataset", "pixel_range", "label_column", "split", "train_size"}
USPS = [RUN.data_folder / file.name for file in USPS_FILES]
if CONFIG.dataset == "usps":
    SOURCES, OWN_FILES = list(map(str, USPS)), []
    IS_CURRENT[USPS[0]] = holds_usps(RUN.data_folder)  # their checksums are known
else:
    from usps_srm.data.readers.binary import idx_fellows  # late, as it loads every reader

    # A user's files are no inputs: Snakemake would read braces in their names as wildcards.
    SOURCES = [CONFIG.train, CONFIG.test]
    OWN_FILES = list(filter(None, SOURCES))
    OWN_FILES += [str(fellow) for file in OWN_FILES for fellow in idx_fellows(Path(file))]


rule fetch_usps:
    output:
        files=USPS,
    log:
        RUN.log_file("fetch_usps"),
    localrule: True  # compute nodes often have no internet
    threads: 1
    resources:
        mem_mb=300,
    params:
        job=call("fetch", sources=CONFIG.usps_sources),
    shell:
        DO_JOB


rule prepare_digits:
    input:
        fetched=USPS if CONFIG.dataset == "usps" else [],
    output:
        train=RUN.train_file,
        test_images=RUN.test_images_file,
        test_labels=RUN.test_labels_file,
        summary=RUN.summary_file,
    log:
        RUN.log_file("prepare_digits"),
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: attempt * (4000 if CONFIG.train else 900),
        runtime=lambda wildcards, attempt: attempt * (30 if CONFIG.train else 5),
    params:
        job=call(
            "prepare",
            CONFIG.model_dump(include=DATA_KEYS) | {"files": OWN_FILES},
            outside=OWN_FILES,
            sources=SOURCES,
        ),
    shell:
        DO_JOB


rule split_folds:
    input:
        train=RUN.train_file,
    output:
        folds=RUN.folds_file,
    log:
        RUN.log_file("split_folds"),
    threads: 1
    resources:
        mem_mb=memory_mb(400),
        runtime=minutes(0),
    params:
        job=call("split_folds", {"count": CONFIG.folds}),
    shell:
        DO_JOB
