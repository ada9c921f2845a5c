"""report.html: one page, with its figures inside it."""

import base64
import re
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from usps_srm.common.storage import FORMAT_VERSION
from usps_srm.data.digits import load_test_images
from usps_srm.methods import built_in
from usps_srm.protocol import published
from usps_srm.protocol.scored import Scored
from usps_srm.protocol.statistics import ONE_SEED
from usps_srm.protocol.table_text import HEADINGS
from usps_srm.reporting.examples import local_changes
from usps_srm.reporting.method_figures import class_marks
from usps_srm.reporting.results import Results, mistakes
from usps_srm.reporting.study import load_study
from usps_srm.reporting.summary import all_findings
from usps_srm.reporting.terms import new_terms
from usps_srm.runs.folder import Run
from usps_srm.runs.paths import METHOD_FIGURES


def render_page(results: Results) -> str:
    run, environment = results.run, _environment()
    show: Any = environment.get_template("macros.html.j2").module
    shared = {
        "results": results,
        "data": results.data,
        "studies": results.studies,
        "config": run.config(),
        "published": published,
        "show": show,
    }
    method_figures, study_sections = METHOD_FIGURES if results.methods else (), []
    for name in results.study_ids:
        study = load_study(name)
        figure = show.figure(_pictures(run, study.figure), study.caption)
        template = environment.from_string(study.section)
        html = template.render(shared | study.variables(results), figure=figure)
        study_sections.append((name, study.title, Markup(html)))
    return environment.get_template("report.html.j2").render(
        shared,
        format_version=FORMAT_VERSION,
        table=_rows(results.table),
        figures={name: _pictures(run, name) for name in method_figures},
        findings=(findings := all_findings(results)),
        new_terms=new_terms(findings),
        marks=class_marks(results.data.classes),
        study_sections=study_sections,
        changes=list(local_changes(results, load_test_images(run.test_images_file))),
        commonest={name: _commonest_mistakes(own) for name, own in results.methods.items()},
        config_text=run.config_file.read_text(encoding="utf-8"),
        provenance=run.provenance(),
        about={
            name: method.about
            for name, own in results.methods.items()
            if (method := built_in(own.result))
        },
        headings=HEADINGS,
        one_seed=ONE_SEED,
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("usps_srm.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"embed": _embed, "ids": _ids_as_code, "number": _number, "rows": _rows}
    return environment


def _pictures(run: Run, name: str) -> dict[str, bytes]:
    wide = run.figure_file(name)
    return {"wide": wide.read_bytes(), "phone": run.figure_forms(name)[1].read_bytes()}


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
