"""The certificate of a kernel machine that needs few of the digits."""

from collections.abc import Iterator

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.studies.certificates.candidates import DELTA, KERNELS, MOST_PICKED
from usps_srm.studies.certificates.certified import Certified, independent_digits
from usps_srm.studies.certificates.pick_to_learn import KernelRidge, pick
from usps_srm.studies.edges import edge_features
from usps_srm.theory.certificates import compression_bound


def certify_compression(digits: Digits, test_images: np.ndarray) -> Iterator[Certified]:
    X, targets, n = (
        edge_features(digits.images),
        np.eye(len(digits.classes))[digits.labels],
        len(digits),
    )
    picks = {kernel: pick(KernelRidge(*kernel), X, targets, MOST_PICKED) for kernel in KERNELS}
    kernel, picked = min(picks.items(), key=lambda item: len(item[1]))
    machine = KernelRidge(*kernel)

    def predict(queries: np.ndarray) -> np.ndarray:
        return machine.scores(X[picked], targets[picked], queries).argmax(axis=1)

    needed = len(picked) if len(picked) < MOST_PICKED else n
    yield Certified(
        kind="compression",
        machine="kernel_ridge",
        setting=f"width={machine.width:g}, decay={machine.decay:g}",
        n=n,
        premise=independent_digits(digits),
        empirical=np.mean(predict(X) != digits.labels),
        complexity=needed,
        candidates=len(KERNELS),
        certificate=float(compression_bound(needed, n, DELTA / len(KERNELS))),
        answers=predict(edge_features(test_images))[None],
    )
