"""Names and paths as the user typed them. YAML and Snakemake read 1.10 as 1.1, and 007 as 7."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

OPTIONAL = {"name", "train", "test", "tracking_uri", "pixel_range", "label_column", "train_size"}
OPTIONAL |= {"groups"}
TEXT = ("dataset", "name", "train", "test", "label_column")
NOTHING = ("", "~", "null", "Null", "NULL", "None")


def as_typed(config: Mapping[str, Any], files: Iterable[Path], words: Iterable[str]) -> dict:
    """`config` is the merger of `files` and then of `words`, which are `key=value`."""
    typed: dict[str, Any] = {}
    for file in files:
        typed |= _as_text(Path(file).read_bytes()) or {}
    typed |= dict(word.partition("=")[::2] for word in words)
    mended = dict(config)
    for key in TEXT:
        if isinstance(typed.get(key), str) and not isinstance(config[key], str | None):
            mended[key] = typed[key]
    return mended | {key: None for key in OPTIONAL if mended.get(key) in NOTHING}


def _as_text(content: bytes) -> Any:
    """JSON first, as Snakemake does: YAML allows no tabs."""
    try:
        return json.loads(content, parse_float=str, parse_int=str)
    except ValueError:
        return yaml.load(content, yaml.BaseLoader)
