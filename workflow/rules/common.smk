# The plan, the paths and the helpers that the rules share.

import json

from usps_srm.errors import UserError
from usps_srm.planning.config import read_config
from usps_srm.planning.plan import Plan
from usps_srm.planning.versions import code_version, content_version
from usps_srm.storage import read_record

# The GPU profile speaks through a resource, as any --config would replace all of a profile's.
if config["device"] == "auto" and workflow.global_resources.get("gpu").value:
    config["device"] = "cuda"
    workflow.config_settings.config_args.append("device=cuda")  # nodes do not see the profile

try:
    PLAN = Plan(read_config(config))
except UserError as error:
    sys.exit(f"Error: {error}")

CONFIG = PLAN.config

RESULTS = f"results/{CONFIG.name}"
LOGS = f"{RESULTS}/logs"
METHODS = f"{RESULTS}/methods"
TRAIN = f"{RESULTS}/data/train.npz"
FOLDS = f"{RESULTS}/data/folds.npz"
TEST_IMAGES = f"{RESULTS}/data/test_images.npz"
TEST_LABELS = f"{RESULTS}/data/test_labels.npz"
DATA_SUMMARY = f"{RESULTS}/data/summary.json"
METHOD_RESULTS = [f"{METHODS}/{method}/result.json" for method in CONFIG.methods]
METHOD_PREDICTIONS = [f"{METHODS}/{method}/predictions.npz" for method in CONFIG.methods]

STUDIES = f"{RESULTS}/studies"
QUICK = int(CONFIG.study_size == "small")
# What each study in the config's `studies` makes. The files of rules add their own.
STUDY_OUTPUTS = {}


wildcard_constraints:
    method="|".join(PLAN.methods),
    candidate=r"[\w.-]+",
    folds=r"\d+-\d+",
    seeds=r"\d+-\d+",


def verbatim(value):
    """For `params`: keeps Snakemake from reading braces in it as wildcards."""
    return lambda wildcards: value


def as_json(value):
    return verbatim(json.dumps(value))


def validation_files(method, jobs=None):
    """The outputs of a method's `validate` jobs: held-out scores, and networks by fold."""
    return [
        f"{METHODS}/{method}/validate/{job}/folds{folds}.npz"
        for job in jobs or PLAN.validation_jobs(method)
        for folds in PLAN.fold_runs(method)
    ]


def choice(method):
    """Waits for a method's selection."""
    return read_record(Path(checkpoints.select_candidate.get(method=method).output[0]))


def fit_files(method):
    """Named after the winner, so that a new candidate that loses refits nothing."""
    winner = choice(method)["key"]
    return [f"{METHODS}/{method}/fit/{winner}/seeds{seeds}.npz" for seeds in PLAN.seed_runs(method)]


def base_fold_networks(method):
    """The base method's networks, none of which saw its own fold."""
    base = PLAN.methods[method].base
    return lambda wildcards: validation_files(base, [choice(base)["job"]]) if base else []


def base_seed_networks(method):
    base = PLAN.methods[method].base
    return lambda wildcards: fit_files(base) if base else []


def validation_job(method):
    def job(wildcards):
        settings = PLAN.validation_jobs(method)[wildcards.candidate]
        return json.dumps({"settings": settings, "folds": PLAN.fold_runs(method)[wildcards.folds]})

    return job


def seed_numbers(method):
    return lambda wildcards: PLAN.seed_runs(method)[wildcards.seeds]


def data_files(key):
    """The training or test file, as a list that is empty if there is none."""
    if CONFIG.dataset == "usps":
        return [f"{RESULTS}/data/zip.{key}.gz"]
    path = getattr(CONFIG, key)
    return [path] if path else []


def structure_networks(method):
    """The method's fold networks at one learning rate, and backprop's as its largest element."""
    rates = PLAN.grids[method]["learning_rate"]
    rate = next(
        (rate for rate in rates if rate in PLAN.grids["backprop"]["learning_rate"]), rates[0]
    )
    return [
        path
        for name in ("backprop", method)
        for job, settings in PLAN.validation_jobs(name).items()
        if settings[0]["learning_rate"] == rate
        for path in validation_files(name, [job])
    ]


def figure(name, category):
    """With the caption that `snakemake --report` shows."""
    return report(f"{RESULTS}/figures/{name}.png", f"../report/{name}.rst", category)


def folder_of_results(wildcards, output):
    return Path(output[0]).parents[1]
