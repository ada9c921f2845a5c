"""What a reader should know before trusting a row's comparison."""

from usps_srm.published import PAPER_EPOCHS
from usps_srm.runs.records import DataSummary, Result, Selection

EFFORT = ("learning_rate", "epochs", "optimizer")


def edges(selection: Selection) -> str | None:
    """The winner's settings that are the least or greatest on offer: better may lie beyond."""
    found = []
    for name, value in selection.setting.items():
        offered = {
            candidate.setting[name]
            for candidate in selection.candidates
            if _is_number(candidate.setting[name])
        }
        is_a_limit = value == 0 or (name, value) == ("neighbours", 1)
        if _is_number(value) and len(offered) > 1 and not is_a_limit:
            side = {min(offered): "least", max(offered): "greatest"}.get(value)
            found += [f"{name} ({side})"] if side else []
    return ", ".join(found) or None


def handicaps(result: Result, epochs: int, data: DataSummary) -> list[str]:
    """Why it may fall short of the paper's figure. `epochs` are those of its network."""
    found = []
    if result.paper_pct is not None and epochs < PAPER_EPOCHS:
        found.append(f"trained for only {epochs} of the paper's {PAPER_EPOCHS} passes")
    if result.paper_pct is not None and data.unused_count:
        available = data.train_count + data.unused_count
        found.append(f"trained on only {data.train_count} of the {available} digits")
    return found


def unequal_offers(result: Result, baseline: Result) -> list[str]:
    """Between rows of the 1991 network: effort that the baseline won with, and its rival lacked."""
    if not all(row.family == "paper" and row.base is None for row in (result, baseline)):
        return []
    offers = [{"epochs": c.epochs, "optimizer": "adam"} | c.setting for c in result.candidates]
    won = {"epochs": baseline.chosen.epochs, "optimizer": "adam"} | baseline.setting
    return [
        f"never offered the baseline's {name}={won[name]}"
        for name in EFFORT
        if name in won and won[name] not in [offer.get(name) for offer in offers]
    ]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
