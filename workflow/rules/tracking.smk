# MLflow, as a view of the result files. docs/mlflow.md says what is logged.

from usps_srm.tracking.receipts import store_generation
from usps_srm.tracking.store import Store

STORE = Store.choose(Path(RESULTS).parent, CONFIG.tracking_uri)
RECEIPT = f"{RESULTS}/tracking/logged.json"

# The URI may hold a password, and Snakemake prints and stores commands.
if CONFIG.tracking_uri:
    os.environ.update(MLFLOW_TRACKING_URI=CONFIG.tracking_uri)


rule track_method:
    input:
        f"{METHODS}/{{method}}/result.json",
    output:
        touch(f"{RESULTS}/tracking/{{method}}.offered"),
    log:
        f"{LOGS}/{{method}}/track.log",
    priority: 2000
    localrule: True
    threads: 1
    resources:
        mem_mb=400,
    params:
        folder=folder_of_results,
        methods=lambda wildcards, output: CONFIG.methods,  # by way of `output`, it reruns nothing
        code=code_version("jobs.track_methods"),
    shell:
        # Not even a crash may stop training: track_results logs whatever is left out here.
        "python -m usps_srm.jobs track_methods --folder {params.folder:q}"
        " --methods {params.methods:q} 2>&1 | tee {log:q} || true"


rule track_results:
    input:
        TABLE_FILES,
        STUDY_FILES,
        REPORT_FILES,
        expand(rules.track_method.output, method=CONFIG.methods),
    output:
        RECEIPT,
    log:
        f"{LOGS}/track_results.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=400,
    params:
        folder=folder_of_results,
        store=verbatim(STORE.identity),
        generation=store_generation(STORE, Path(RECEIPT)),
        code=code_version("jobs.track_results", "tracking.digit_reader"),
    shell:
        "python -m usps_srm.jobs track_results --folder {params.folder:q}"
        " --generation {params.generation} --output {output:q} 2>&1 | tee {log:q}"


TRACKING_FILES = [RECEIPT]
