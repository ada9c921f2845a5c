"""Fit a candidate on all training digits, and score the test images."""

from pathlib import Path

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits, load_test_images
from usps_srm.estimators.trial import Trial
from usps_srm.protocol.candidates import describe
from usps_srm.protocol.fits import by_trial
from usps_srm.protocol.records import Learner, Setting
from usps_srm.protocol.trials import run_trials


def run(
    train: Path,
    test_images: Path,
    base: list[Path],
    method: str,
    learner: Learner,
    setting: Setting,
    seeds: list[int],
    fitted: Path,
) -> None:
    digits, images = Digits.load(train), dict.fromkeys(seeds, load_test_images(test_images))
    trials = {seed: Trial(np.arange(len(digits)), seed) for seed in seeds}
    fits = run_trials(learner, [setting], digits, trials, images, by_trial(base))
    for seed in seeds:
        if fits.has_diverged(seed):
            raise UserError(
                f"{method} with {describe(setting)} diverged on seed {seed}. "
                "Take that candidate out of its grid."
            )
    fits.save(fitted)
