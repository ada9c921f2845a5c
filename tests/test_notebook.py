"""examples/tutorial.ipynb, run as a student would run it."""

import json
import os
import shutil
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
NOTEBOOK = ROOT / "examples/tutorial.ipynb"
REPORT = """
import json
import sys

found = {
    "python": sys.prefix,
    "network_pct": 100 * network_wrong.mean(),
    "local_pct": 100 * local_wrong.mean(),
    "curves": {line.get_label(): np.array(line.get_data()).tolist() for line in axis.lines},
}
for name in "network_train_error network_bound h train_errors test_errors bounds chosen".split():
    found[name] = np.asarray(globals()[name]).tolist()
print(json.dumps(found))
"""


@pytest.fixture(scope="module")
def executed(usps_folder, tmp_path_factory):
    """The notebook with its outputs, and with one more cell that prints what it computed."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient

    folder = tmp_path_factory.mktemp("tutorial")
    (folder / "resources/usps").mkdir(parents=True)
    for name in ("zip.train.gz", "zip.test.gz"):
        shutil.copy(usps_folder / name, folder / "resources/usps")

    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(REPORT))
    # With no installed kernel in sight, "python3" is this interpreter.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src"), "IPYTHONDIR": str(folder)}
    environment.pop("MPLBACKEND", None)
    client = NotebookClient(notebook, km=kernel, timeout=120)
    return client.execute(cwd=folder, env=environment, cleanup_kc=True)


@pytest.fixture(scope="module")
def found(executed):
    return json.loads("".join(output.text for output in executed.cells[-1].outputs))


def test_the_notebook_holds_no_outputs_and_no_pictures():
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbformat.validate(notebook)
    for cell in notebook.cells:
        assert not any(cell.get(part) for part in ("outputs", "execution_count", "attachments"))
    assert "base64" not in NOTEBOOK.read_text()


@pytest.mark.slow
def test_it_draws_two_figures_and_no_warning(executed, found):
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert found["python"] == sys.prefix


@pytest.mark.slow
def test_the_network_and_the_local_fit_do_what_its_text_says(found):
    assert found["network_pct"] == pytest.approx(4.1, abs=0.8)
    assert found["network_pct"] > 3 * 100 * found["network_train_error"]
    assert 2.5 < found["local_pct"] < found["network_pct"]
    assert found["network_bound"] > 0.9


@pytest.mark.slow
def test_the_bound_is_inequality_6_and_does_what_its_text_says(found):
    h, train, test, bounds = (
        np.array(found[name]) for name in ("h", "train_errors", "test_errors", "bounds")
    )
    n, eta, chosen = 7291, 0.05 / 16, found["chosen"]
    assert h.tolist() == [k**2 + 1 for k in range(1, 17)]
    expected = train + np.sqrt((h * (np.log(2 * n / h) + 1) - np.log(eta)) / n)
    np.testing.assert_allclose(bounds, expected)
    assert 0 < chosen == expected.argmin() < 15
    assert test[chosen] + 0.1 < bounds[chosen] < 0.5
    assert (test < bounds).all()
    assert test[chosen + 1 :].min() < test[chosen]


@pytest.mark.slow
def test_the_plot_sets_the_bound_beside_the_test_error(found):
    for label, name in [
        ("guaranteed risk (inequality 6)", "bounds"),
        ("test error", "test_errors"),
        ("training error", "train_errors"),
    ]:
        percent = 100 * np.array(found[name])
        np.testing.assert_allclose(found["curves"][label], [found["h"], percent])
