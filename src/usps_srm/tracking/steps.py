"""The steps that log a run to MLflow. docs/mlflow.md says what is logged."""

from pathlib import Path

from usps_srm.tracking.choice import check_server_aside, note_choice
from usps_srm.tracking.receipts import is_honoured
from usps_srm.tracking.store import Store
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step
from usps_srm.workflow.steps import AT_ONCE


def tracking_steps(plan: Plan, results: list[Path]) -> list[Step]:
    """The last one logs all that is left of `results`."""
    run, config = plan.run, plan.config
    store = Store.choose(run.folder.parent, config.tracking_uri)
    receipt = run.tracking_folder / "logged.json"
    early = [
        Step(
            "usps_srm.tracking.track_methods:run",
            name="track_method",
            wildcards={"method": method},
            inputs={"result": run.result_file(method)},
            outputs={"offered": run.tracking_folder / "{method}.offered"},
            aside={"tracking_uri": config.tracking_uri, "methods": config.methods},
            code=None,
            memory_mb=400,
            urgency=AT_ONCE,
        )
        for method in config.methods
    ]
    last = Step(
        "usps_srm.tracking.track_results:run",
        name="track_results",
        inputs={"results": results, "offered": [file for step in early for file in step.files]},
        settings={"store": store.identity},
        outputs={"receipt": receipt},
        aside={"tracking_uri": config.tracking_uri},
        code=("usps_srm.tracking.digit_reader",),
        is_due=not is_honoured(receipt, store),
        memory_mb=400,
    )
    return [*early, last]


def check_store(plan: Plan, will_log: bool) -> None:
    """As a run starts. Then `track` and `dashboard` are told where it logs."""
    store = Store.choose(plan.run.folder.parent, plan.config.tracking_uri)
    store.check()
    if store.is_server and will_log:
        check_server_aside(store)
    note_choice(plan.run, plan.config.tracking_uri)
