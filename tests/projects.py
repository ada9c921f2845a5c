"""Scratch projects in which tests run the real workflow."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[1]
DEFAULTS = yaml.safe_load((ROOT / "config/config.yaml").read_text())
TABLE = "results/tiny/error_table.csv"

# Two training jobs on 300 small digits: the least that takes every step of the protocol.
TINY = {
    "dataset": "tiny",
    "name": "tiny",
    "train": "train.npz",
    "test": "test.npz",
    "usps_sources": [],
    "methods": ["backprop"],
    "studies": [],
    "epochs": 5,
}


@dataclass(frozen=True)
class Run:
    returncode: int
    output: str

    @property
    def jobs(self):
        """How often each rule finished."""
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.output))

    @property
    def training_jobs(self):
        return {rule: n for rule, n in self.jobs.items() if rule.startswith(("validate_", "fit_"))}


@dataclass(frozen=True)
class Project:
    """A copy of the checkout, which runs its own source and may be edited."""

    folder: Path

    @classmethod
    def create(cls, folder, source=ROOT, **config):
        from sklearn.datasets import load_digits

        for name in ("src", "workflow", "config", "examples"):
            shutil.copytree(source / name, folder / name)
        shutil.copy(source / "Snakefile", folder)
        digits = load_digits()
        for name, rows in (("train", slice(300)), ("test", slice(300, 400))):
            np.savez(folder / f"{name}.npz", x=digits.images[rows], y=digits.target[rows])
        project = cls(folder)
        (folder / "test.yaml").write_text(yaml.safe_dump(TINY | config))
        return project

    def copy(self, folder):
        """With its results, so that nothing needs to run again."""
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        return Project(folder)

    @property
    def results(self):
        return self.folder / "results/tiny"

    def predictions(self, name="tiny"):
        return pd.read_csv(self.folder / "results" / name / "predictions.csv")

    def test_images(self):
        return np.load(self.results / "data/test_images.npz")["images"].reshape(-1, 256)

    def edit(self, file, old, new):
        """Without a newer time stamp, as when an older branch is checked out."""
        path = self.folder / file
        before = path.stat()
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, (before.st_atime, before.st_mtime - 10))

    def rewrite_record(self, file, **changes):
        """As if its job had written this: every note of its content follows."""
        from usps_srm.common.digests import content_version
        from usps_srm.common.storage import read_record, write_record

        path = self.results / file
        old = content_version(path)
        write_record(path, read_record(path) | changes)
        for origin in self.results.glob("made_from/**/*.json"):
            origin.write_text(origin.read_text().replace(old, content_version(path)))

    def configure(self, **changes):
        path = self.folder / "test.yaml"
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | changes))

    def command(self, *arguments, cores=2):
        """Targets come first among `arguments`."""
        configs = ["--configfile", "config/quick.yaml", "test.yaml"]
        return [sys.executable, "-m", "snakemake", *arguments, *configs, "--cores", str(cores)]

    def run(self, *arguments, cores=2, check=True):
        return self.execute(self.command(*arguments, cores=cores), check=check)

    def python(self, *arguments, check=True):
        return self.execute([sys.executable, *arguments], check)

    def execute(self, command, check=True):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0 or not check, done.stdout[-6000:]
        return Run(done.returncode, done.stdout)

    @property
    def environment(self):
        unwanted = "MLFLOW_TRACKING_URI", "PYTHONDONTWRITEBYTECODE"
        own = {k: v for k, v in os.environ.items() if k not in unwanted}
        return own | {"PYTHONPATH": str(self.folder / "src")}
