"""Compare a method's predictions with the test labels."""

from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.common.storage import write_arrays
from usps_srm.data.digits import load_test_files, load_test_groups, load_test_labels
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.measures import mean_squared_error
from usps_srm.protocol.records import DataSummary, Result, SeedResult, Selection
from usps_srm.protocol.statistics import error_interval


def run(
    row: dict[str, Any],
    seeds: int,
    selection: Path,
    fitted: list[Path],
    test_labels: Path,
    summary: Path,
    result: Path,
    answers: Path,
) -> None:
    labels, data = load_test_labels(test_labels), DataSummary.load(summary)
    choice, files = Selection.load(selection), {path: Fits.load(path) for path in fitted}
    assert all(fits.record.settings == [choice.setting] for fits in files.values())
    trials = [(path, fits, t) for path, fits in files.items() for t in fits.record.trials]
    trials *= seeds // len(trials)  # with no randomness, one fit stands for every seed

    scores = np.stack([fits.scores[t.number][0] for _, fits, t in trials])  # (seeds, n, classes)
    predicted = scores.argmax(axis=2)
    runner_up, best = np.moveaxis(np.sort(scores, axis=2)[..., -2:], 2, 0)
    errors = (predicted != labels).sum(axis=1)
    rates = 100 * errors / len(labels)
    groups = load_test_groups(test_labels)
    low, high = error_interval(predicted != labels, groups=groups)

    arrays = {"labels": labels, "predicted": predicted, "confidence": best - runner_up}
    known = {"groups": groups, "files": load_test_files(test_labels)}
    arrays |= {name: array for name, array in known.items() if array is not None}
    write_arrays(answers, arrays, {"method": choice.method, "classes": data.classes})
    Result(
        **dict(choice),
        **row,
        dataset=data.dataset,
        data_checksum=data.checksum,
        test_count=len(labels),
        errors=errors.mean(),
        error_pct=rates.mean(),
        seed_sd_pct=rates.std(ddof=1) if seeds > 1 else None,
        ci_low_pct=100 * low,
        ci_high_pct=100 * high,
        seeds=[
            SeedResult(
                seed=seed,
                errors=int(errors[seed]),
                error_pct=rates[seed],
                file=path.relative_to(result.parent).as_posix(),
                curves=trial.curves,
                diverged=trial.diverged,
                train_error_pct=trial.train_error_pct,
                train_mse=trial.train_mse,
                test_mse=mean_squared_error(scores[seed], labels) if trial.train_mse else None,
                **fits.record.share(fits.record.seconds / len(fits.trials)),
            )
            for seed, (path, fits, trial) in enumerate(trials)
        ],
    ).save(result)
