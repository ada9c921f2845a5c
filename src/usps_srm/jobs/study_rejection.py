from pathlib import Path

from usps_srm.evaluation.scored import Scored
from usps_srm.storage import write_text
from usps_srm.studies.rejection import rejection_tables


def run(results: list[Path], curves: Path, needed: Path) -> None:
    """Trade each method's test error against the share of digits that it refuses."""
    tables = rejection_tables([Scored.load(path) for path in results])
    for path, table in zip((curves, needed), tables, strict=True):
        write_text(path, table.to_csv(index=False, float_format="%.4f"))
