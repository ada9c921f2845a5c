# The plan, and the one way in which a rule calls Python.

from usps_srm.common.errors import UserError

from usps_srm.workflow.config import read_config
from usps_srm.workflow.plan import Plan

try:
    PLAN = Plan(read_config(config), lambda method: checkpoints.select_candidate.get(method=method))
except UserError as error:
    sys.exit(f"Error: {error}")

CONFIG, RUN = PLAN.config, PLAN.run
# On standard input, as a job can be longer than an argument may be.
DO_JOB = "python -m usps_srm.jobs {log:q} <<< {params.job:q} 2>&1 | tee {log:q}"


wildcard_constraints:
    method="|".join(PLAN.methods),
    candidate=r"[\w.-]+",
    folds=r"\d+-\d+",
    seeds=r"\d+-\d+",


def call(function, settings=None, code=(), own="", outside=(), **aside):
    """For `params`: a `Job` that hands `function` the rule's named files, and `settings`.

    `settings` may be a function of the wildcards. `code` names what is imported only as the job
    runs. A `function` with no package is in `usps_srm.jobs`.
    """
    if not function.startswith("usps_srm."):
        file, _, name = function.partition(":")
        function = f"usps_srm.jobs.{file}:{name or 'run'}"

    def as_json(wildcards, input, output):
        return Job(
            folder=RUN.folder,
            function=function,
            inputs=dict(input.items()),
            outputs=dict(output.items()),
            settings=settings(wildcards) if callable(settings) else settings or {},
            aside=aside,
            code=[function, *code],
            own=own,
            outside=outside,
        ).model_dump_json()

    return as_json


def call_learner(step, method, settings):
    learner, members = PLAN.learner(method), PLAN.members(method)

    def all_settings(wildcards):
        chosen = {"chosen": {m: PLAN.selection(m).setting for m in members}} if members else {}
        return {"learner": learner.model_dump(), **settings(method, wildcards), **chosen}

    return call(
        f"committee:{step}" if members else step,
        all_settings,
        code=[learner.estimator] if learner.estimator else [],
        own=learner.own,
    )


def validation_settings(method, wildcards):
    return {
        "candidates": PLAN.validation_jobs(method)[wildcards.candidate],
        "numbers": PLAN.fold_runs(method)[wildcards.folds],
    }


def fit_settings(method, wildcards):
    return {
        "method": method,
        "setting": PLAN.setting(method, wildcards.candidate),
        "seeds": PLAN.seed_runs(method)[wildcards.seeds],
    }


def later(function, *arguments):
    """For `input`: files that are known only once a candidate has been selected."""
    return lambda wildcards: function(*arguments)


def of_members(files, method):
    """For `input`: the `files` of each member of a committee. Other methods have none."""
    return lambda wildcards: [file for member in PLAN.members(method) for file in files(member)]


def after_selection(method):
    """For `input`: waits for it, but takes no file, so that a new selection alone refits nothing."""
    return lambda wildcards: PLAN.selection(method) and []
