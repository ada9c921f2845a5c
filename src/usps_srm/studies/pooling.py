"""A study's own copy of the digits, pooled and split anew."""

from pathlib import Path

from usps_srm.data.digits import Digits, load_test_groups, load_test_images, load_test_labels
from usps_srm.protocol.splits import pool
from usps_srm.runs.paths import Paths
from usps_srm.workflow.step import Step


def pooled_split(run: Paths, study: str) -> tuple[Paths, Step]:
    """Where it lies, and the step that makes it."""
    pooled = Paths(run.folder / f"studies/{study}/pooled")
    outputs = {"pooled": _parts(pooled)}
    return pooled, Step(
        f"{__name__}:pool_digits", part=study, inputs={"parts": _parts(run)}, outputs=outputs
    )


def pool_digits(parts: list[Path], pooled: list[Path]) -> None:
    train = Digits.load(parts[0])
    labels, groups = load_test_labels(parts[2]), load_test_groups(parts[2])
    test = Digits(load_test_images(parts[1]), labels, train.classes, groups)
    train, test = pool(train, test)
    train.save(pooled[0])
    test.save_as_test(pooled[1], pooled[2])


def _parts(data: Paths) -> list[Path]:
    return [data.train_file, data.test_images_file, data.test_labels_file]
