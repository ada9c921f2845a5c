"""report.html: one page, with its figures inside it."""

import base64
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from usps_srm.evaluation.scored import Scored
from usps_srm.evaluation.table_text import HEADINGS, PAPER_TRAIN_COUNT
from usps_srm.planning.methods import BASELINE, BUILT_IN, HUMAN_PCT
from usps_srm.reporting.examples import local_changes
from usps_srm.reporting.method_findings import local_findings, modern_findings, paper_findings
from usps_srm.reporting.results import PUBLISHED_REJECTION_PCT, Results, mistakes
from usps_srm.reporting.study_findings import structure_picks, theory_findings
from usps_srm.storage import FORMAT_VERSION
from usps_srm.theory.bounds import c0

PAPER_EPOCHS, PAPER_PARAMETERS = 30, 2578  # LeCun et al., NIPS 2


def render_page(
    results: Results,
    figures: list[Path],
    test_images: np.ndarray,
    config_text: str,
    provenance: dict[str, Any],
) -> str:
    environment = Environment(
        loader=PackageLoader("usps_srm.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"embed": _embed, "ids": _ids_as_code, "number": _number, "rows": _rows}
    structures = results.studies.get("structures")
    return environment.get_template("report.html.j2").render(
        format_version=FORMAT_VERSION,
        results=results,
        data=results.data,
        table=_rows(results.table),
        studies=results.studies,
        figures={path.stem: path.read_bytes() for path in figures},
        findings={
            "The paper's error rates": list(paper_findings(results)),
            "Beyond 1991": list(modern_findings(results)),
            "Local against global": list(local_findings(results)),
            "The theory": list(theory_findings(results)),
        },
        picks=[] if structures is None else structure_picks(structures),
        changes=list(local_changes(results, test_images)),
        commonest={name: _commonest_mistakes(own) for name, own in results.methods.items()},
        config=yaml.safe_load(config_text),
        config_text=config_text,
        provenance=provenance,
        about={name: method.about for name, method in BUILT_IN.items()},
        network_c0=c0(PAPER_PARAMETERS, results.data["train_count"]),
        headings=HEADINGS,
        baseline=BASELINE,
        published={
            "train_count": PAPER_TRAIN_COUNT,
            "epochs": PAPER_EPOCHS,
            "parameters": PAPER_PARAMETERS,
            "human_pct": HUMAN_PCT,
            "rejection_pct": PUBLISHED_REJECTION_PCT,
        },
    )


def _commonest_mistakes(scored: Scored, most: int = 3) -> list[tuple[str, str, int]]:
    counts = mistakes(scored)
    pairs = sorted(np.argwhere(counts).tolist(), key=lambda pair: -counts[*pair])[:most]
    return [(scored.classes[a], scored.classes[b], int(counts[a, b])) for a, b in pairs]


def _embed(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _ids_as_code(text: str) -> Markup:
    return Markup(re.sub(r"`(\w+)`", r"<code>\1</code>", str(escape(text))))


def _number(value: float | None, form: str = ".2f") -> str:
    return "" if pd.isna(value) else format(value, form)


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """With None for an empty cell."""
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))
