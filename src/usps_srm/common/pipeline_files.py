"""Where the workflow and its configs are."""

from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at the top.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]


def default_config() -> dict[str, Any]:
    import yaml

    return dict(yaml.safe_load((PIPELINE / "config/config.yaml").read_text(encoding="utf-8")))
