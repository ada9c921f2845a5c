"""The `certificates` study's machines on MNIST's digits, where their recipes were developed.

python benchmarks/certificates.py FOLDER_WITH_THE_T10K_FILES
"""

import sys
from pathlib import Path

import numpy as np
import torch
from mnist import load_mnist

from usps_srm.studies.certificates.candidates import STEPS
from usps_srm.studies.certificates.certified import at_random
from usps_srm.studies.certificates.compression import certify_compression
from usps_srm.studies.certificates.pac_bayes import certify_learnt_prior, certify_structures

TRAIN_COUNT = 7291


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    digits = at_random(load_mnist(folder))
    train, test = map(digits.take, np.split(np.arange(len(digits)), [TRAIN_COUNT]))
    for found in (
        *certify_structures(train, test.images, STEPS),
        *certify_learnt_prior(train, test.images, STEPS),
        *certify_compression(train, test.images),
    ):
        element = "{parameter}={element:g}".format(**found.more) if found.more else found.setting
        print(
            f"{found.machine:27}{element:20}"
            f"certificate {found.certificate:6.2%}, "
            f"test error {np.mean(found.answers != test.labels):6.2%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
