"""The table's machines, trained on half of the digits and certified on the others.

They have their estimators' defaults. The table's winners would not do: all digits chose those.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline

from usps_srm.data.digits import Digits, as_rows
from usps_srm.estimators import LeNetClassifier, LocalRidgeClassifier, ModernCnnClassifier
from usps_srm.studies.certificates.candidates import MODERN_LOCAL, SEED
from usps_srm.studies.certificates.certified import Certified, by_held_out, halves, paper_bound


def certify_backprop(digits: Digits, test_images: np.ndarray, epochs: int) -> Iterator[Certified]:
    network = LeNetClassifier(epochs=epochs, random_state=SEED)
    yield _certify("backprop", [network], digits, test_images)


def certify_modern_local(
    digits: Digits, test_images: np.ndarray, epochs: int
) -> Iterator[Certified]:
    network = ModernCnnClassifier(epochs=epochs, random_state=SEED)
    local = LocalRidgeClassifier().set_params(**MODERN_LOCAL)
    yield _certify("modern_local", [network, local], digits, test_images)


def _certify(name: str, stages: list[Any], digits: Digits, test_images: np.ndarray) -> Certified:
    """`stages` are a network, and any fit on its features."""
    seen, unseen = halves(digits)
    if len(classes := np.unique(seen.labels)) == 1:  # drawing again would look at the labels
        answers = classes.repeat(len(test_images))
        return by_held_out(name, classes != unseen.labels, answers, setting="saw one class only")
    machine, network = make_pipeline(*stages).fit(seen.rows, seen.labels), stages[0]
    weights = sum(weight.numel() for weight in network.network_.parameters())
    return by_held_out(
        name,
        machine.predict(unseen.rows) != unseen.labels,
        machine.predict(as_rows(test_images)),
        setting=f"epochs={network.epochs}",
        paper_bound=paper_bound(weights, network.predict(seen.rows) != seen.labels),
    )
