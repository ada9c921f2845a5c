"""Section 8, first structure: a fully connected network with ever more hidden units."""

import warnings
from collections.abc import Sequence

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from usps_srm.data.digits import SIDE
from usps_srm.studies.structures.classifiers import fit_machine
from usps_srm.studies.structures.elements import Machine, Split, Structure

HIDDEN_UNITS = (1, 2, 4, 8, 16, 32, 64)
BATCH = 128
LEARNING_RATE = 0.003


def architecture_structure(splits: Sequence[Split], epochs: int) -> Structure:
    return Structure(
        name="architecture",
        parameter="hidden units",
        h_kind="proxy",
        h_method="number of weights and biases",
        classes=range(len(splits[0].fit.classes)),
        elements={units: [_fit(units, s, epochs) for s in splits] for units in HIDDEN_UNITS},
    )


def _fit(units: int, split: Split, epochs: int) -> Machine:
    classes = len(set(split.fit.labels))
    outputs = classes if classes > 2 else 1  # as scikit-learn builds it
    network = MLPClassifier(
        (units,),
        activation="tanh",
        alpha=0,  # no weight decay: only the architecture limits the capacity
        batch_size=min(BATCH, len(split.fit)),
        learning_rate_init=LEARNING_RATE,
        max_iter=epochs,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return fit_machine(network, split, h=(SIDE**2 + 1) * units + (units + 1) * outputs)
