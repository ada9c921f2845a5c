"""A run's first words."""

import textwrap
from contextlib import suppress

from usps_srm.common.errors import UserError
from usps_srm.reporting import WIDTH
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step


def intention(plan: Plan, due: list[Step], table: Step) -> str:
    config, rules, parts = plan.config, [step.rule for step in due], []
    if methods := rules.count("score_method"):
        parts.append(f"test {counted(methods, 'method')} with {counted(config.seeds, 'seed')}")
    if studies := sum(f"plot_{study}" in rules for study in config.studies):
        parts.append(f"do {counted(studies, 'study', 'studies')}")
    if "write_report" in rules:
        parts.append("write the report")
    *others, last = parts or [f"do {counted(len(rules), 'job')}"]
    lines = [
        f"This run will {', '.join(others) + ' and ' if others else ''}{last}.",
        f"Data set: {config.dataset}. Results: {plan.run.folder}/",
    ]
    if table in due and plan.run.table_file.exists():
        lines.append(
            f"It will replace the table in {plan.run.folder}/{_differences(plan, table)}. No model "
            "is lost: it reuses the fits that it can, and going back trains nothing. To keep both "
            "tables, stop it and add name=NAME to --config."
        )
    return "\n".join(textwrap.fill(line, WIDTH, break_on_hyphens=False) for line in lines)


def _differences(plan: Plan, table: Step) -> str:
    with suppress(UserError):
        old, new = plan.run.config().model_dump(), table.settings["values"]
        as_stored = {key: list(v) if isinstance(v, tuple) else v for key, v in new.items()}
        if changed := [key for key in new if old.get(key) != as_stored[key]]:
            return f", whose config differs in {', '.join(changed)}"
    return ""


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count} {one if count == 1 else several or one + 's'}"
