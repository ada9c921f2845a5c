"""Compare a method's predictions with the test labels."""

from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.data.digits import load_test_labels
from usps_srm.evaluation.statistics import wilson_interval
from usps_srm.provenance import FIT_FACTS
from usps_srm.storage import read_arrays, read_record, write_arrays, write_record


def run(
    row: dict[str, Any],
    seeds: int,
    selection: Path,
    fitted: list[Path],
    test_labels: Path,
    summary: Path,
    output_result: Path,
    output_predictions: Path,
) -> None:
    labels, choice, data = (
        load_test_labels(test_labels),
        read_record(selection),
        read_record(summary),
    )
    # A method with no randomness was fitted once, and that fit stands for every seed.
    fits = [dict(fit) for fit in islice(cycle(_read_fits(fitted, output_result.parent)), seeds)]
    scores = np.stack([fit.pop("scores") for fit in fits])  # (seeds, n, classes)
    predicted = scores.argmax(axis=2)
    runner_up, best = np.moveaxis(np.sort(scores, axis=2)[..., -2:], 2, 0)
    errors = (predicted != labels).sum(axis=1)
    rates = 100 * errors / len(labels)
    low, high = wilson_interval(errors.mean() / len(labels), len(labels))

    arrays = {"labels": labels, "predicted": predicted, "confidence": best - runner_up}
    write_arrays(output_predictions, arrays, {"method": row["method"], "classes": data["classes"]})
    result = {
        **row,
        "dataset": data["dataset"],
        "data_checksum": data["checksum"],
        "setting": choice["setting"],
        "label": choice["label"],
        "test_count": len(labels),
        "errors": errors.mean(),
        "error_pct": rates.mean(),
        "seed_sd_pct": rates.std(ddof=1) if seeds > 1 else None,
        "ci_low_pct": 100 * low,
        "ci_high_pct": 100 * high,
        "candidates": choice["candidates"],
        "seeds": [
            {"seed": seed, "errors": int(errors[seed]), "error_pct": rates[seed], **fit}
            for seed, fit in enumerate(fits)
        ],
    }
    write_record(output_result, result)


def _read_fits(paths: list[Path], folder: Path) -> list[dict[str, Any]]:
    fits = []
    for path in paths:
        arrays, job = read_arrays(path)
        for trial in job["trials"]:
            fits.append(
                {
                    "scores": arrays[f"scores/{trial['number']}"][0],
                    "file": path.relative_to(folder).as_posix(),
                    "curves": trial["curves"],
                    "seconds": job["seconds"] / len(job["trials"]),
                    **{key: job[key] for key in FIT_FACTS},
                }
            )
    return fits
