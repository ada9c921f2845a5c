"""A model is not loaded over a data file that has changed since its fit."""

import pytest
from projects import Project

from usps_srm import UserError, load_model
from usps_srm.runs.folder import Run
from usps_srm.runs.logged import load_reader
from usps_srm.tracking.packing import pack

CODE = """
import torch
from sklearn.linear_model import RidgeClassifier

def ridge():
    return RidgeClassifier(alpha=float(open("factor.txt").read()))

class Net(torch.nn.Linear):
    def __init__(self, classes):
        super().__init__(256, classes)
        self.factor = float(open("factor.txt").read())

    def forward(self, images):
        return super().forward(self.factor * images.flatten(1))
"""


def test_a_changed_data_file_is_refused(tmp_path, monkeypatch):
    own = {"ridge": {"sklearn": "mine.py:ridge"}, "net": {"torch": "mine.py:Net"}}
    project = Project.create(tmp_path, methods=[], own_methods=own, seeds=1, epochs=1)
    (tmp_path / "mine.py").write_text(CODE)
    (tmp_path / "factor.txt").write_text("1")
    project.run_here()
    monkeypatch.chdir(tmp_path)
    pack(Run(project.results), "net", tmp_path / "packed")
    load_reader(tmp_path / "packed")

    (tmp_path / "factor.txt").write_text("1.00001")  # too little to change a test answer
    for method in own:
        with pytest.raises(UserError, match=r"factor\.txt has changed"):
            load_model(project.results, method)
    project.run_here()
    assert load_model(project.results, "ridge").predict(project.test_images()).shape == (100,)

    (tmp_path / "factor.txt").write_text("-1")
    with pytest.raises(UserError, match="differs from its stored answers"):
        load_reader(tmp_path / "packed")
