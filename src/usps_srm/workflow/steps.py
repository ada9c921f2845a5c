"""The steps that every run has.

fetch -> prepare -> split -> validate -> select -> fit -> score -> tabulate
                             (training digits only)       (the first to read the test labels)
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from usps_srm.data.fellows import ids_file, idx_fellows
from usps_srm.data.sources import USPS_FILES
from usps_srm.protocol.method import SECOND_ORDER_COST
from usps_srm.protocol.published import PAPER_BASELINE
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

JOBS = "usps_srm.workflow.jobs"
DATA_KEYS = {"dataset", "pixel_range", "label_column", "split", "train_size"}
DATA_KEYS |= {"transpose", "check_images", "groups"}
LIBRARY = ("usps_srm.estimators", "usps_srm.guarantees", "usps_srm.theory")  # for users' code
USUAL_EPOCHS = 30
AT_ONCE = 4  # the urgency of short steps that others wait for


def data_steps(plan: Plan) -> Iterator[Step]:
    config, run = plan.config, plan.run
    usps = [plan.home.data_folder / f.name for f in USPS_FILES] if config.dataset == "usps" else []
    own = [Path(file) for file in (config.train, config.test) if file]
    own += [fellow for file in own for fellow in idx_fellows(file)]
    own += filter(None, map(ids_file, config.groups))
    if usps and run == plan.home:
        yield Step(
            f"{JOBS}.fetch:run",
            name="fetch_usps",
            outputs={"files": usps},
            code=None,  # their checksums are known
            aside={"sources": config.usps_sources},
        )
    yield Step(
        f"{JOBS}.prepare:run",
        name="prepare_digits",
        inputs={"fetched": usps},
        outside=tuple(own),  # no inputs: Snakemake would read braces in their names as wildcards
        settings=config.model_dump(include=DATA_KEYS) | {"files": list(map(str, own))},
        aside={"sources": list(map(str, usps)) or [config.train, config.test]},
        outputs={
            "train": run.train_file,
            "test_images": run.test_images_file,
            "test_labels": run.test_labels_file,
            "summary": run.summary_file,
        },
        seconds=300 if own else 2,  # an allowance: the size of a user's digits is not known yet
        growth=0,
        memory_mb=4000 if own else 900,
        is_fit=False,
    )
    yield Step(
        f"{JOBS}.split_folds:run",
        name="split_folds",
        inputs={"train": run.train_file},
        settings={"count": config.folds},
        outputs={"folds": run.folds_file},
        seconds=1,
        memory_mb=400,
        urgency=AT_ONCE,
        is_fit=False,
    )


def method_steps(plan: Plan, name: str) -> Iterator[Step]:
    yield from _validation_steps(plan, name)
    run = plan.run
    yield Step(
        f"{JOBS}.select:run",
        name="select_candidate",
        wildcards={"method": name},
        inputs={
            "train": run.train_file,
            "folds": run.folds_file,
            "validated": plan.validation_files(name),
        },
        settings={"method": name, "order": plan.candidates(name)},
        outputs={"selection": run.selection_file("{method}")},
        urgency=AT_ONCE,
    )
    yield from _fit_steps(plan, name)
    yield Step(
        f"{JOBS}.score:run",
        name="score_method",
        wildcards={"method": name},
        inputs={
            "selection": run.selection_file(name),
            "fitted": plan.fit_files(name),
            "test_labels": run.test_labels_file,
            "summary": run.summary_file,
        },
        settings={"row": plan.row(name), "seeds": plan.config.seeds},
        outputs={"result": run.result_file("{method}"), "answers": run.answers_file("{method}")},
        urgency=AT_ONCE,
    )


def table_step(plan: Plan) -> Step:
    run = plan.run
    # Where files come from and where runs are logged changes no result, and may hold a password.
    values = plan.config.model_dump(exclude={"usps_sources", "tracking_uri", "upload_data"})
    return Step(
        f"{JOBS}.tabulate:run",
        name="tabulate_errors",
        inputs={"results": plan.result_files(), "summary": run.summary_file},
        settings={"values": values, "continues": plan.config.continuations()},
        outputs={
            "table": run.table_file,
            "markdown": run.markdown_file,
            "latex": run.table_file.with_suffix(".tex"),
            "predictions": run.predictions_file,
            "config": run.config_file,
            "provenance": run.provenance_file,
        },
        memory_mb=400,
        urgency=AT_ONCE,
    )


def _validation_steps(plan: Plan, name: str) -> Iterator[Step]:
    method, run, folds = plan.methods[name], plan.run, plan.config.folds
    shared = _training(plan, name, "validate")
    usual = math.prod(len(method.grid.get(key, [None])) for key in method.shared)
    for key, candidates in plan.validation_jobs(name).items():
        seconds = (
            shared.seconds * (1 - 1 / folds) ** shared.growth * max(1, len(candidates) / usual)
        )
        for span, numbers in plan.fold_runs(name).items():
            yield replace(
                shared,
                wildcards={"candidate": key, "folds": span},
                inputs={
                    "train": run.train_file,
                    "folds": run.folds_file,
                    "selections": [run.selection_file(base) for base in method.bases],
                    "validation": [f for base in method.bases for f in plan.validation_files(base)],
                },
                settings={**shared.settings, "candidates": candidates, "numbers": numbers},
                outputs={"validated": run.validation_file(name, "{candidate}", "{folds}")},
                seconds=seconds * len(numbers),
            )


def _fit_steps(plan: Plan, name: str) -> Iterator[Step]:
    method, run = plan.methods[name], plan.run
    shared = _training(plan, name, "fit")
    # Scores on a base's own training digits would be too good, so the held-out ones are taken.
    scored = method.bases if method.takes == "scores" else ()
    base_fits = [file for base in method.bases for file in plan.fit_files(base)]
    for span, seeds in plan.seed_runs(name).items():
        under = {file for seed in seeds for file in run.fits_of_seed(base_fits, seed).values()}
        yield replace(
            shared,
            wildcards={"seeds": span},
            inputs={
                "train": run.train_file,
                "test_images": run.test_images_file,
                "selections": [run.selection_file(each) for each in (name, *method.bases)],
                "base_fits": sorted(under),
                "validation": [file for base in scored for file in plan.validation_files(base)],
                **({"folds": run.folds_file} if scored else {}),
            },
            settings={**shared.settings, "method": name, "seeds": seeds},
            outputs={"fitted": run.fit_file(name, "{seeds}")},
            seconds=shared.seconds * len(seeds),
        )


def _training(plan: Plan, name: str, function: str) -> Step:
    """What a method's `validate` and `fit` steps share, with the cost of one fold or seed."""
    method, learner, grid = plan.methods[name], plan.learner(name), plan.grids[name]
    seconds = method.seconds  # at the costliest setting of the grid:
    if method.is_network:
        seconds *= plan.most_epochs(name) / USUAL_EPOCHS
    if "second_order" in grid.get("optimizer", []):
        seconds *= SECOND_ORDER_COST
    if method.family != "own" and "channels" in method.grid:
        seconds *= max(1, max(grid["channels"]) / max(method.grid["channels"])) ** 2
    return Step(
        f"{JOBS}.train:{function}",
        part=name,
        outputs={},
        settings={"learner": learner.model_dump(), "takes": method.takes},
        code=(learner.estimator, *(LIBRARY if learner.own else ())),
        runs_own_code=bool({name, method.base} & set(plan.config.own_methods)),
        seconds=seconds,
        # A network meets each digit once an epoch. Neighbours and kernels compare all pairs. An own
        # method's allowance is so ample that, grown linearly, it still covers an SVM on MNIST.
        growth=1 if method.is_network or method.family == "own" else 2,
        memory_mb=1000,
        uses_gpu=method.uses_torch,
        # The paper's methods first, and the baseline ahead of them: the local fits wait for it.
        urgency=3 if name == PAPER_BASELINE else 2 if method.family == "paper" else 1,
    )
