"""The table's machines, trained on half of the digits and certified on the others.

They have their estimators' defaults. The table's winners would not do: all digits chose those.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from usps_srm.certification.candidates import MODERN_LOCAL, SEED
from usps_srm.certification.certified import Certified, by_held_out, halves, paper_bound
from usps_srm.data.digits import Digits, as_rows
from usps_srm.estimators import LeNetClassifier, LocalRidgeClassifier, ModernCnnClassifier


def certify_backprop(digits: Digits, test_images: np.ndarray, epochs: int) -> Iterator[Certified]:
    seen, unseen = halves(digits)
    network = LeNetClassifier(epochs=epochs, random_state=SEED).fit(seen.rows, seen.labels)
    yield _certify("backprop", network, network.predict, seen, unseen, test_images)


def certify_modern_local(
    digits: Digits, test_images: np.ndarray, epochs: int
) -> Iterator[Certified]:
    seen, unseen = halves(digits)
    network = ModernCnnClassifier(epochs=epochs, random_state=SEED).fit(seen.rows, seen.labels)
    local = LocalRidgeClassifier().set_params(**MODERN_LOCAL)
    local.fit(network.transform(seen.rows), seen.labels)

    def predict(X: np.ndarray) -> np.ndarray:
        return local.predict(network.transform(X))

    yield _certify("modern_local", network, predict, seen, unseen, test_images)


def _certify(
    machine: str, network: Any, predict: Any, seen: Digits, unseen: Digits, test_images: np.ndarray
) -> Certified:
    weights = sum(weight.numel() for weight in network.network_.parameters())
    return by_held_out(
        machine,
        predict(unseen.rows) != unseen.labels,
        predict(as_rows(test_images)),
        setting=f"epochs={network.epochs}",
        paper_bound=paper_bound(weights, network.predict(seen.rows) != seen.labels),
    )
