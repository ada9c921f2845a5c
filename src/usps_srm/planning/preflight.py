"""The checks that need torch or scikit-learn: too slow for every start, but made before any job."""

from usps_srm.errors import UserError
from usps_srm.learners.stored import import_learner
from usps_srm.planning.plan import Plan


def check_device(plan: Plan) -> None:
    """For runs on this machine only: a cluster's submitting host needs no GPU."""
    if plan.config.device == "cuda":
        from usps_srm.learners.devices import resolve_device

        resolve_device("cuda")


def check_own_methods(plan: Plan) -> None:
    for name in plan.config.own_methods:
        method = plan.methods[name]
        for setting in plan.candidates(name):
            try:
                import_learner(method.learner).build(method.source, setting)
            except UserError as error:
                raise UserError(f"own_methods.{name}: {error}") from error
