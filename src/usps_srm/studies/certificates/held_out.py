"""The table's machines, trained on half of the digits and certified on the others.

They have their estimators' defaults. The table's winners would not do: all digits chose those.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline

from usps_srm.data.digits import Digits, as_rows
from usps_srm.estimators import LeNetClassifier, LocalRidgeClassifier, ModernCnnClassifier
from usps_srm.studies.certificates.candidates import MODERN_LOCAL, SEED
from usps_srm.studies.certificates.certified import Certified, by_held_out, halves, paper_bound


def certify_backprop(digits: Digits, test_images: np.ndarray, epochs: int) -> Iterator[Certified]:
    network = LeNetClassifier(epochs=epochs, random_state=SEED)
    model, found = _certify("backprop", [network], digits, test_images)
    unseen = halves(digits)[1]  # the test of the premise compares its errors there
    yield replace(found, more={"wrong": (model.predict(unseen.rows) != unseen.labels).tolist()})


def certify_modern_local(
    digits: Digits, test_images: np.ndarray, epochs: int
) -> Iterator[Certified]:
    network = ModernCnnClassifier(epochs=epochs, random_state=SEED)
    local = LocalRidgeClassifier().set_params(**MODERN_LOCAL)
    yield _certify("modern_local", [network, local], digits, test_images)[1]


def _certify(
    name: str, stages: list[Any], digits: Digits, test_images: np.ndarray
) -> tuple[Any, Certified]:
    """`stages` are a network, and any fit on its features."""
    seen, unseen = halves(digits)
    row: dict[str, Any] = {"setting": "saw one class only"}
    if len(np.unique(seen.labels)) == 1:  # drawing again would look at the labels
        model = DummyClassifier().fit(seen.rows, seen.labels)
    else:
        model, network = make_pipeline(*stages).fit(seen.rows, seen.labels), stages[0]
        weights = sum(weight.numel() for weight in network.network_.parameters())
        row["setting"] = f"epochs={network.epochs}"
        row["paper_bound"] = paper_bound(weights, network.predict(seen.rows) != seen.labels)
    return model, by_held_out(name, model, unseen.rows, unseen, as_rows(test_images), **row)
