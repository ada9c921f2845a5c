"""`python -m usps_srm.reference`: copy the default run into results/reference/ and the README."""

import re
import shutil
import sys
from pathlib import Path

import yaml

from usps_srm.errors import UserError
from usps_srm.planning.config import read_config
from usps_srm.storage import write_text

# Neither report.html nor any model: they hold USPS digits, which are not ours to give out.
KEPT = (
    "error_table.csv",
    "error_table.md",
    "structures.csv",
    "config.yaml",
    "provenance.json",
    "figures/*.png",
    "studies/*.csv",
)
README_TABLE = re.compile(
    r"(?<=<!-- error table -->\n).*(?=<!-- end of error table -->)", re.DOTALL
)


def refresh(root: Path) -> None:
    run, reference = root / "results/usps", root / "results/reference"
    _check_default(run, root / "config/config.yaml")
    shutil.rmtree(reference, ignore_errors=True)
    for file in (file for pattern in KEPT for file in run.glob(pattern)):
        copy = reference / file.relative_to(run)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    table = (run / "error_table.md").read_text(encoding="utf-8")
    readme = (root / "README.md").read_text(encoding="utf-8")
    write_text(root / "README.md", README_TABLE.sub(lambda _: table, readme))


def _check_default(run: Path, default: Path) -> None:
    if not (run / "config.yaml").exists():
        raise UserError(f"{run} holds no finished run. Use `make reference`.")
    used = yaml.safe_load((run / "config.yaml").read_text(encoding="utf-8"))
    expected = read_config(yaml.safe_load(default.read_text(encoding="utf-8"))).model_dump()
    if changed := [key for key in used if used[key] != expected[key] and key != "device"]:
        raise UserError(f"{run} is not the default run: it differs in {', '.join(changed)}.")


if __name__ == "__main__":
    try:
        refresh(Path())
    except UserError as error:
        sys.exit(f"Error: {error}")
