# MLflow, as a view of the result files. docs/mlflow.md says what is logged.

from usps_srm.tracking.receipts import is_honoured
from usps_srm.tracking.store import Store

STORE = Store.choose(RUN.folder.parent, CONFIG.tracking_uri)
RECEIPT = RUN.tracking_folder / "logged.json"
if not is_honoured(RECEIPT, STORE):
    IS_CURRENT[RECEIPT] = False

# The URI may hold a password, and Snakemake prints and stores commands.
if CONFIG.tracking_uri:
    os.environ.update(MLFLOW_TRACKING_URI=CONFIG.tracking_uri)


rule track_method:
    input:
        result=RUN.result_file("{method}"),
    output:
        offered=touch(RUN.tracking_folder / "{method}.offered"),
    log:
        RUN.log_file("{method}/track"),
    priority: 2000
    localrule: True
    threads: 1
    resources:
        mem_mb=400,
    params:
        job=call("track_methods", methods=CONFIG.methods),
    shell:
        # Not even a crash may stop training: track_results logs whatever is left out here.
        f"{DO_JOB} || true"


rule track_results:
    input:
        results=[*TABLE_FILES, *STUDY_FILES, *REPORT_FILES],
        offered=expand(rules.track_method.output.offered, method=CONFIG.methods),
    output:
        receipt=RECEIPT,
    log:
        RUN.log_file("track_results"),
    localrule: True
    threads: 1
    resources:
        mem_mb=400,
    params:
        job=call("track_results", {"store": STORE.identity}, ["usps_srm.tracking.digit_reader"]),
    shell:
        DO_JOB
