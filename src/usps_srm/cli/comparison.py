"""What `usps-srm compare` prints: two runs or rows, how they differ, and the paired gains."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from tabulate import tabulate

from usps_srm.common.errors import UserError
from usps_srm.data.digits import load_test_images
from usps_srm.protocol.scored import Scored
from usps_srm.protocol.statistics import ONE_SEED, gain_columns
from usps_srm.runs.folder import Run

KEYS = ("dataset", "groups", "split", "train_size", "seeds", "epochs", "folds", "device")


@dataclass(frozen=True)
class Side:
    run: Run
    method: str | None

    @classmethod
    def parse(cls, text: str, results: Path) -> Self:
        """RUN[:METHOD], where RUN is a folder or a name in `results`."""
        place, colon, method = text.rpartition(":")
        if not colon or Path(text).is_dir():
            place, method = text, ""
        folder = Path(os.path.expanduser(place))  # noqa: PTH111 (Path raises on ~name)
        return cls(Run.find(folder, results), method or None)

    def scored(self, method: str) -> Scored:
        self.run.row(method)
        self.run.check(
            self.run.answers_file(method), self.run.test_images_file, self.run.config_file
        )
        return self.run.scored(method)

    def settings(self, scored: Scored) -> dict[str, Any]:
        """Of the row, and of the network under it."""
        config, result = self.run.config(), scored.result
        values = {key: getattr(config, key) for key in KEYS}
        values["digits' checksum"] = result.data_checksum[:12]
        values["commit"] = ", ".join(
            sorted({seed.commit[:7] + seed.commit[40:] for seed in result.seeds})
        )
        own = config.own_methods.get(result.method, {})
        values |= {key: value for key, value in own.items() if key != "grid" and value}
        grid = own.get("grid") or config.grids.get(result.method, {})
        values |= {f"grid of {name}": offered for name, offered in grid.items()}
        if result.family != "own" and (members := result.setting.get("members")):
            values["members"] = ", ".join(members)
        if result.base:
            values["network"] = f"{result.base}: {self.run.selection(result.base).label}"
        return values


def compare(first: Side, second: Side) -> str:
    pairs = [(first.scored(a), second.scored(b)) for a, b in _rows(first, second)]
    _check_same_test_digits(first.run, second.run, *pairs[0])
    differences: dict[tuple[str, str, str], list[str]] = {}
    for a, b in pairs:
        ours, theirs = first.settings(a), second.settings(b)
        for key in ours | theirs:
            if ours.get(key) != theirs.get(key):
                shown = (key, str(ours.get(key, "")), str(theirs.get(key, "")))
                differences.setdefault(shown, []).append(b.method)
    lines = [
        (key if len(rows) == len(pairs) else f"{key} ({', '.join(rows)})", *values)
        for (key, *values), rows in differences.items()
    ]
    return "\n\n".join(
        [
            f"A is {first.run.folder}, and B is {second.run.folder}.",
            _table(lines, "Differs", "A", "B") if lines else "Their settings are the same.",
            _table([_gain(a, b) for a, b in pairs], "A", "Error", "B", "Error", "B's gain"),
            f"Test error in percent on the same {len(pairs[0][0].labels)} digits. "
            "A gain is A's error less B's, with a paired 95% interval.",
            *([ONE_SEED] if any(len(side.wrong) == 1 for side in pairs[0]) else []),
        ]
    )


def _rows(first: Side, second: Side) -> list[tuple[str, str]]:
    if named := first.method or second.method:
        return [(first.method or named, second.method or named)]
    ours, theirs = first.run.rows(), second.run.rows()
    if not (shared := [(method, method) for method in ours if method in theirs]):
        raise UserError("these runs have no row in common. Name one of each, as RUN:METHOD.")
    return shared


def _check_same_test_digits(first: Run, second: Run, a: Scored, b: Scored) -> None:
    images = [load_test_images(run.test_images_file) for run in (first, second)]
    labels = [np.array(scored.classes)[scored.labels] for scored in (a, b)]
    if not (np.array_equal(images[0], images[1]) and np.array_equal(labels[0], labels[1])):
        raise UserError(
            f"{first.folder} and {second.folder} were tested on different digits, so their errors "
            "cannot be paired. Give both the same test file and `split`."
        )


def _gain(a: Scored, b: Scored) -> list[str]:
    # The test digits are the same, but a run may know nothing of their groups, or only finer ones.
    known = [scored.groups for scored in (a, b) if scored.groups is not None]
    groups = min(known, key=lambda ids: len(np.unique(ids)), default=None)
    columns = gain_columns(a.wrong, b.wrong, groups=groups)
    gain = "{:+.2f} ({:+.2f} to {:+.2f}): {}".format(*columns.values())
    sides = [(f"{s.method}: {s.result.label}", f"{s.result.error_pct:.2f}") for s in (a, b)]
    return [*sides[0], *sides[1], gain]


def _table(rows: list[Any], *headers: str) -> str:
    return str(tabulate(rows, headers, disable_numparse=True))
