"""Fit the chosen candidate on all training digits, and score the test images."""

from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.data.digits import Digits, load_test_images
from usps_srm.errors import UserError
from usps_srm.evaluation.trials import run_trials
from usps_srm.learners.base import Trial
from usps_srm.learners.stored import pack_states
from usps_srm.storage import read_record, write_arrays


def run(
    train: Path,
    test_images: Path,
    selection: Path,
    base: list[Path],
    learner: dict[str, Any],
    seeds: list[int],
    output: Path,
) -> None:
    choice = read_record(selection)
    digits, images = Digits.load(train), load_test_images(test_images)
    trials = {seed: Trial(np.arange(len(digits)), seed) for seed in seeds}
    outcome = run_trials(
        learner, [choice["setting"]], digits, trials, dict.fromkeys(seeds, images), base
    )
    for seed, model in outcome.models.items():
        if model.diverged or not np.isfinite(outcome.scores[seed]).all():
            raise UserError(
                f"{choice['method']} with {choice['label']} diverged on seed {seed}. "
                "Take that candidate out of its grid."
            )
    scores = {f"scores/{seed}": values for seed, values in outcome.scores.items()}
    write_arrays(output, scores | pack_states(outcome.models), outcome.record)
