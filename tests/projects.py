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
import yaml

ROOT = Path(__file__).parents[1]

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
    def create(cls, folder, **config):
        from sklearn.datasets import load_digits

        for name in ("src", "workflow", "config", "examples"):
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy(ROOT / "Snakefile", folder)
        digits = load_digits()
        for name, rows in (("train", slice(300)), ("test", slice(300, 400))):
            np.savez(folder / f"{name}.npz", x=digits.images[rows], y=digits.target[rows])
        project = cls(folder)
        (folder / "test.yaml").write_text(yaml.safe_dump(TINY | config))
        return project

    def copy(self, folder):
        """With its results and their time stamps, so that nothing needs to run again."""
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        return Project(folder)

    @property
    def results(self):
        return self.folder / "results/tiny"

    def configure(self, **changes):
        path = self.folder / "test.yaml"
        path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | changes))

    def command(self, *arguments, cores=2):
        """Targets come first among `arguments`."""
        configs = ["--configfile", "config/quick.yaml", "test.yaml"]
        return [sys.executable, "-m", "snakemake", *arguments, *configs, "--cores", str(cores)]

    def run(self, *arguments, cores=2, check=True):
        return self.execute(self.command(*arguments, cores=cores), check=check)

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
        own = {k: v for k, v in os.environ.items() if k != "MLFLOW_TRACKING_URI"}
        return own | {"PYTHONPATH": str(self.folder / "src")}
