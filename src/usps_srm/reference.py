"""`python -m usps_srm.reference [full]`: copy a run into results/reference/ and the README."""

import re
import shutil
import sys
from pathlib import Path

import yaml

from usps_srm.errors import UserError
from usps_srm.planning.config import read_config
from usps_srm.runs.folder import Run
from usps_srm.storage import write_text

# Neither report.html nor any model: they hold USPS digits, which are not ours to give out.
KEPT = (
    "error_table.csv",
    "error_table.md",
    "findings.md",
    "structures.csv",
    "config.yaml",
    "provenance.json",
    "figures/*.png",
    "studies/*.csv",
)
# The README's findings: those of the reference whose claims hold these words.
HEADLINES = {
    "findings.md": (
        "on plain backpropagation",
        "best published",
        "on modern features",
        "says something about",
        "is a good choice",
    ),
    "full/findings.md": ("When does `double", "When does `smoothing", "Do local fits", "What best"),
}


def refresh(root: Path, is_full: bool = False) -> None:
    """Each of the two references leaves the other alone."""
    run, reference = (
        Run(root / "results" / ("full" if is_full else "usps")),
        root / "results/reference",
    )
    _check_config(run, [root / f"config/{name}.yaml" for name in ("config", "full")[: 1 + is_full]])
    target = reference / "full" if is_full else reference
    for old in _kept(target):
        old.unlink()
    for file in _kept(run.folder):
        copy = target / file.relative_to(run.folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    readme = root / "README.md"
    write_text(readme, with_results(readme.read_text(encoding="utf-8"), reference))


def with_results(readme: str, reference: Path) -> str:
    findings = [
        line
        for file, words in HEADLINES.items()
        if (reference / file).exists()
        for line in (reference / file).read_text(encoding="utf-8").splitlines(keepends=True)
        if any(word in line for word in words)
    ]
    table = (reference / "error_table.md").read_text(encoding="utf-8")
    for name, text in (("error table", table), ("findings", "".join(findings))):
        before, _, after = re.split(
            f"(?s)(?<=<!-- {name} -->\n)(.*)(?=<!-- end of {name} -->)", readme
        )
        readme = before + text + after
    return readme


def _kept(folder: Path) -> list[Path]:
    return [file for pattern in KEPT for file in folder.glob(pattern)]


def _check_config(run: Run, files: list[Path]) -> None:
    if not run.config_file.exists():
        raise UserError(f"{run.folder} holds no finished run.")
    used, *layers = (
        yaml.safe_load(f.read_text(encoding="utf-8")) for f in (run.config_file, *files)
    )
    expected = read_config({k: v for layer in layers for k, v in layer.items()}).model_dump()
    if changed := [key for key in used if used[key] != expected[key] and key != "device"]:
        raise UserError(
            f"{run.folder} is not {files[-1]}'s run: it differs in {', '.join(changed)}."
        )


if __name__ == "__main__":
    try:
        refresh(Path(), is_full=sys.argv[1:] == ["full"])
    except UserError as error:
        sys.exit(f"Error: {error}")
