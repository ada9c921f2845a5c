"""`python -m usps_srm.cli.reference [full]`: copy a run into results/reference/ and the README."""

import re
import shutil
import sys
from pathlib import Path

import yaml

from usps_srm.common.errors import UserError
from usps_srm.common.storage import write_text
from usps_srm.protocol.table_text import to_brief_markdown
from usps_srm.reporting.results import read_table
from usps_srm.reporting.study import load_study
from usps_srm.runs.folder import Run
from usps_srm.runs.paths import METHOD_FIGURES
from usps_srm.workflow.config import read_config

# Neither report.html nor any model: they hold USPS digits, which are not ours to give out.
OF_THE_TABLE = ("error_table.csv", "error_table.md", "config.yaml", "provenance.json")
# The README's findings: those of the reference whose claims hold these words.
HEADLINES = {
    "findings.md": ("on plain backpropagation", "best published", "official split's"),
    "full/findings.md": ("What best explains", "Do local fits beat the mean", "Can later bounds"),
}


def refresh(root: Path, is_full: bool = False) -> None:
    """Each reference leaves the other alone. A full run may hold only the table, or one study."""
    run = Run(root / "results" / ("full" if is_full else "usps"))
    reference = root / "results/reference"
    _check_config(run, [root / f"config/{name}.yaml" for name in ("config", "full")[: 1 + is_full]])
    files, target = _kept(run), reference / "full" if is_full else reference
    if missing := [str(file) for file in (*files, run.findings_file) if not file.exists()]:
        raise UserError(f"the run is not finished: it lacks {', '.join(missing)}.")
    if not is_full:
        for old in [*target.glob("*.*"), *target.glob("figures/*"), *target.glob("studies/*")]:
            old.unlink()
    for file in files:
        copy = target / file.relative_to(run.folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    findings = _by_heading(target / "findings.md") | _by_heading(run.findings_file)
    write_text(target / "findings.md", "\n".join(findings.values()))
    readme = root / "README.md"
    write_text(readme, with_results(readme.read_text(encoding="utf-8"), reference))


def with_results(readme: str, reference: Path) -> str:
    findings = [
        line
        for file, words in HEADLINES.items()
        for group in _by_heading(reference / file).values()
        for line in group.splitlines(keepends=True)
        if any(word in line for word in words)
    ]
    parts = {"findings": "".join(findings)}
    if (file := reference / "error_table.csv").exists():
        parts["error table"] = to_brief_markdown(read_table(file))
    for name, text in parts.items():
        before, _, after = re.split(
            f"(?s)(?<=<!-- {name} -->\n)(.*)(?=<!-- end of {name} -->)", readme
        )
        readme = before + text + after
    return readme


def _kept(run: Run) -> list[Path]:
    config, files = run.config(), []
    if config.methods:
        files += [
            *(run.folder / name for name in OF_THE_TABLE),
            *map(run.figure_file, METHOD_FIGURES),
        ]
    for study in map(load_study, config.studies):
        files += [*(run.folder / table for table in study.tables), run.figure_file(study.figure)]
    return files


def _by_heading(findings: Path) -> dict[str, str]:
    text = findings.read_text(encoding="utf-8") if findings.exists() else ""
    return {group.partition("\n")[0]: group for group in re.findall(r"## .*\n\n(?:- .*\n)+", text)}


def _check_config(run: Run, files: list[Path]) -> None:
    if not run.config_file.exists():
        raise UserError(f"{run.folder} holds no finished run.")
    used, *layers = (
        yaml.safe_load(f.read_text(encoding="utf-8")) for f in (run.config_file, *files)
    )
    expected = read_config({k: v for layer in layers for k, v in layer.items()}).model_dump()
    expected["device"] = used["device"]
    expected["grids"] = {method: expected["grids"].get(method) for method in used["grids"]}
    if len(files) > 1:  # the full reference is refreshed part by part
        expected["studies"] = [study for study in used["studies"] if study in expected["studies"]]
        expected["methods"] = used["methods"] and expected["methods"]
    if changed := [key for key in used if used[key] != expected[key]]:
        raise UserError(
            f"{run.folder} is not {files[-1]}'s run: it differs in {', '.join(changed)}."
        )


if __name__ == "__main__":
    try:
        refresh(Path(), is_full=sys.argv[1:] == ["full"])
    except UserError as error:
        sys.exit(f"Error: {error}")
