"""CUDA against the CPU. Needs only torch, NumPy, SciPy and pytest, and skips without a card."""

import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch

from usps_srm.data.digits import Digits
from usps_srm.learners import backprop, double_backprop, modern_cnn, weight_decay
from usps_srm.learners.base import Task, Trial
from usps_srm.learners.devices import resolve_device
from usps_srm.learners.distortions import distort
from usps_srm.learners.lenet import LeNets, squared_error
from usps_srm.learners.local_srm_pointwise import CRITERIA
from usps_srm.learners.stored import import_learner

ROOT = Path(__file__).parents[1]
TRAIN, HELD_OUT = np.arange(256), np.arange(256, 320)
OBJECTIVES = {
    "backprop": lambda networks, images, labels: squared_error(networks(images), labels),
    "weight_decay": partial(weight_decay.objective, gamma=1e-2),
    "double_backprop": partial(double_backprop.objective, strength=1.0),
}
NETWORKS = {
    "backprop": {"learning_rate": 0.005},
    "weight_decay": {"learning_rate": 0.005, "gamma": 1e-4},
    "double_backprop": {"learning_rate": 0.005, "strength": 0.3},
    "smoothing": {"learning_rate": 0.005, "sigma": 0.75},
    "modern_cnn": {"learning_rate": 0.02, "channels": 8, "distortion": 0.5},
}
LOCAL_FITS = {
    "local_srm": [{"neighbours": k, "decay": 0.1} for k in (100, 25)],
    "local_srm_pointwise": [{"neighbours": 64, "decay": 0.1, "criterion": c} for c in CRITERIA],
}


def noisy_patterns():
    rng = np.random.default_rng(0)
    patterns = np.kron(rng.choice([-0.7, 0.7], (4, 4, 4)), np.ones((4, 4)))
    labels = np.arange(len(TRAIN) + len(HELD_OUT)) % len(patterns)
    images = patterns[labels] + rng.normal(0, 0.4, (len(labels), 16, 16))
    return Digits(images.clip(-1, 1).astype(np.float32), labels, tuple("abcd"))


DIGITS = noisy_patterns()
QUERIES = DIGITS.images[HELD_OUT]


@pytest.fixture
def device():
    if not torch.cuda.is_available():
        pytest.skip("torch finds no CUDA device")
    return "cuda"


def fit(name, device, epochs):
    trials = [Trial(TRAIN, seed, HELD_OUT) for seed in (0, 1)]
    return import_learner(name).fit(Task(DIGITS, trials, NETWORKS[name], epochs, device))


def derivatives(network, loss):
    loss.backward()
    return [loss.detach().cpu(), *(parameter.grad.cpu() for parameter in network.parameters())]


def test_auto_takes_the_card(device):
    assert resolve_device("auto").type == device


@pytest.mark.parametrize("name", OBJECTIVES)
def test_lenets_have_the_same_losses_and_gradients(name, device):
    def on(where):
        networks = LeNets(len(DIGITS.classes), [0, 1, 2])
        # The output layer starts at zero, which would hide the gradients of all the others.
        networks.output_weights.data.normal_(std=0.1, generator=torch.Generator().manual_seed(0))
        networks.to(resolve_device(where))
        images = torch.tensor(DIGITS.images[:48], device=where).view(3, 16, 16, 16)
        labels = torch.tensor(DIGITS.labels[:48], device=where).view(3, 16)
        return derivatives(networks, OBJECTIVES[name](networks, images, labels).mean())

    expected = on("cpu")
    assert all(values.abs().max() > 0 for values in expected)
    torch.testing.assert_close(on(device), expected, rtol=1e-3, atol=1e-5)


def test_the_modern_cnn_has_the_same_distortions_and_gradients(device):
    def on(where):
        torch.manual_seed(0)
        network = modern_cnn.Cnn(len(DIGITS.classes), 8).to(resolve_device(where))
        images = torch.tensor(QUERIES, device=where)
        images = distort(images, 1.0, torch.Generator().manual_seed(0))
        return [images.cpu(), *derivatives(network, network(images[:, None]).square().mean())]

    torch.testing.assert_close(on(device), on("cpu"), rtol=1e-2, atol=1e-3)


@pytest.mark.parametrize("name", NETWORKS)
def test_training_takes_the_same_course_and_its_weights_load_on_a_cpu(name, device):
    for model, expected in zip(fit(name, device, 8), fit(name, "cpu", 8), strict=True):
        network = getattr(model.network, "network", model.network)  # smoothing wraps its model
        assert {parameter.device.type for parameter in network.parameters()} == {device}
        # Rounding differences grow with every step, so only the first pass is held close.
        first, expected_first = (m.curves["train_loss"][0] for m in (model, expected))
        assert first == pytest.approx(expected_first, rel=0.02)
        scores = model.scores(QUERIES)
        assert (scores.argmax(1) == DIGITS.labels[HELD_OUT]).mean() >= 0.9
        assert (scores.argmax(1) == expected.scores(QUERIES).argmax(1)).mean() >= 0.9
        restored = import_learner(name).restore(model.state(), NETWORKS[name], "cpu")
        np.testing.assert_allclose(restored.scores(QUERIES), scores, atol=1e-3)


@pytest.mark.parametrize("name", LOCAL_FITS)
def test_local_fits_give_the_same_scores(name, device):
    state, settings = fit("backprop", "cpu", 1)[0].state(), LOCAL_FITS[name]
    rng = np.random.default_rng(1)  # with pure neighbourhoods, any fit would give the same answer
    digits = replace(DIGITS, labels=rng.permutation(DIGITS.labels))

    def on(where):
        trial = Trial(TRAIN, 0, base=backprop.restore(state, {}, where))
        (model,) = import_learner(name).fit(Task(digits, [trial], settings[0], device=where))
        assert model.points.device.type == where
        return model.sweep(QUERIES, settings)

    # A near tie, between neighbours or between elements, may fall the other way for a few digits.
    same = np.isclose(on(device), on("cpu"), atol=2e-3).all(axis=2)
    assert (same.mean(axis=1) >= 0.9).all()


def test_the_comparisons_run_on_a_bare_machine():
    """With the CPU in the card's place, so that they stay runnable where they are skipped."""
    script = """
import sys
import pytest

class OnCpu:
    def pytest_generate_tests(self, metafunc):
        if "device" in metafunc.fixturenames:
            metafunc.parametrize("device", ["cpu"])

absent = "yaml pandas sklearn PIL h5py pydantic requests matplotlib mlflow snakemake psutil"
sys.modules.update(dict.fromkeys(absent.split()))
sys.exit(pytest.main(["tests/test_cuda.py", "-q", "-k", "same"], plugins=[OnCpu()]))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
