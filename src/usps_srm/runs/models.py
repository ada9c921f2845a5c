"""A row's model, rebuilt from its files and held against the answers that they store."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from usps_srm.common.errors import UserError
from usps_srm.data.appearance import Appearance, unchecked_images
from usps_srm.data.digits import Digits
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.records import DataSummary
from usps_srm.protocol.trials import refit, restore

NEAR_TIE = 0.02  # of the usual lead of the best score over the second


@dataclass(frozen=True)
class Part:
    """One seed of a `fit` job."""

    fits: Fits
    seed: int
    root: Path = Path()  # from where a user's code is found
    bases: dict[str, "Part"] = field(default_factory=dict)  # what it builds on, by method

    @property
    def has_weights(self) -> bool:
        return bool(self.fits.weights[self.seed])


def rebuild(part: Part, train: Path | None) -> Any:
    """With classes numbered from 0. Only a part with no weights needs the training digits."""
    bases = {name: rebuild(base, train) for name, base in part.bases.items()}
    if part.has_weights:
        model = restore(part.fits, part.seed, root=part.root)
    else:
        assert train is not None
        digits = Digits.load(train)
        with threadpool_limits(1), unchecked_images():  # as in the job: sums depend on the threads
            features = [network.transform(digits.rows) for network in bases.values()]
            X = np.hstack(features or [digits.rows])
            model = refit(part.fits, part.seed, X, digits.labels, part.root)
    return model._on_top_of(bases) if bases else model


def class_scores(model: Any, X: np.ndarray) -> np.ndarray:
    """(n, classes), rounded as the stored ones, which settles near ties as they were."""
    with unchecked_images():  # callers check the pixels as they were given, before any clipping
        if isinstance(model, Pipeline):
            model, X = model["classifier"], model["network"].transform(X)
        return model._scores(X).astype(np.float32)


def guard(model: Any, train: Path) -> Any:
    """Make it refuse rows that are unlike the training images."""
    digits = Digits.load(train)
    entrance = model[0] if isinstance(model, Pipeline) else model
    entrance._appearance = Appearance.of(digits.images, digits.labels)
    return model


def raw_appearance(data: DataSummary, train: Path) -> Appearance | None:
    """On the scale of the run's own files. The summary of an earlier release has none."""
    if data.appearance or not train.exists():
        return data.appearance
    digits = Digits.load(train)
    return Appearance.of(np.interp(digits.images, (-1, 1), data.pixel_range), digits.labels)


def check_answers(model: Any, part: Part, test_rows: np.ndarray, name: str) -> None:
    """Another processor rounds differently, which may turn a near tie and nothing else."""
    stored = part.fits.scores[part.seed][0]
    with threadpool_limits(1):
        answers = class_scores(model, test_rows).argmax(axis=1)
    runner_up, best = np.sort(stored, axis=1)[:, -2:].T
    behind = best - stored[np.arange(len(stored)), answers]
    is_near_tie = (behind <= NEAR_TIE * np.median(best - runner_up)) & stored.any(axis=1)
    if misses := int(np.sum((answers != stored.argmax(axis=1)) & ~is_near_tie)):
        raise UserError(
            f"{name}, once rebuilt, differs from its stored answers on {misses} of {len(stored)} "
            "test digits, which rounding does not explain. Its fit is not repeatable, or something "
            "that it depends on has changed. To refit it, run the workflow with the same config "
            f"and `--forcerun validate_{name} fit_{name}`."
        )


def name_classes(model: Any, names: list[str]) -> Any:
    """Whole numbers become ints, as `load_usps` gives them."""
    are_whole = all(n.removeprefix("-").isdecimal() and str(int(n)) == n for n in names)
    for step in model.named_steps.values() if isinstance(model, Pipeline) else [model]:
        step.classes_ = np.array([int(name) for name in names] if are_whole else names)
    for _, member in getattr(model, "estimators_", []):
        name_classes(member, names)
    return model
