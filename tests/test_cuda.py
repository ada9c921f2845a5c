"""CUDA against the CPU. It skips without a card.

It needs only torch, NumPy, SciPy, scikit-learn, pydantic, lazy_loader and pytest.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.base import clone

from usps_srm.estimators import (
    CommitteeClassifier,
    DeformationClassifier,
    LeNetClassifier,
    LocalRidgeClassifier,
    ModernCnnClassifier,
    ModuleClassifier,
    PointwiseRidgeClassifier,
    TangentDistanceClassifier,
)
from usps_srm.estimators.devices import cuda_fault, resolve_device
from usps_srm.estimators.local.pointwise import CRITERIA
from usps_srm.estimators.networks.distortions import distort
from usps_srm.estimators.networks.modern_cnn import Cnn
from usps_srm.estimators.networks.penalties import OwnPenalty, risks_and_gradient
from usps_srm.estimators.networks.side_by_side import LeNets
from usps_srm.estimators.networks.training import History
from usps_srm.estimators.torch_state import computing_on
from usps_srm.estimators.trial import Trial


def squared_features(network, images, losses):
    return 0.01 * network.features(images).square().sum(dim=1)


ROOT = Path(__file__).parents[1]
CLASSES = 4
TRAIN, HELD_OUT = np.arange(256), np.arange(256, 320)
PENALTIES = {
    "backprop": {},
    "weight_decay": {"gamma": 1e-2},
    "double_backprop": {"strength": 1.0},
    "own_penalty": {"own": OwnPenalty(squared_features, CLASSES)},
}
NETWORKS = {
    "backprop": LeNetClassifier(learning_rate=0.005),
    "weight_decay": LeNetClassifier(learning_rate=0.005, gamma=1e-4),
    "double_backprop": LeNetClassifier(learning_rate=0.005, strength=0.3),
    "smoothing": LeNetClassifier(learning_rate=0.005, sigma=0.75),
    "sgd_with_own_penalty": LeNetClassifier(optimizer="sgd", penalty=squared_features),
    "second_order": LeNetClassifier(optimizer="second_order"),
    "modern_cnn": ModernCnnClassifier(channels=8, distortion=0.5),
    "module": ModuleClassifier(),
}
LOCAL_FITS = {
    LocalRidgeClassifier: [{"neighbours": k, "decay": 0.1} for k in (100, 25)],
    PointwiseRidgeClassifier: [{"neighbours": 64, "decay": 0.1, "criterion": c} for c in CRITERIA],
}


def noisy_patterns():
    rng = np.random.default_rng(0)
    patterns = np.kron(rng.choice([-0.7, 0.7], (CLASSES, 4, 4)), np.ones((4, 4)))
    labels = np.arange(len(TRAIN) + len(HELD_OUT)) % CLASSES
    images = patterns[labels] + rng.normal(0, 0.4, (len(labels), 16, 16))
    return images.clip(-1, 1).astype(np.float32), labels


IMAGES, LABELS = noisy_patterns()
QUERIES = IMAGES[HELD_OUT]


@pytest.fixture
def device():
    if fault := cuda_fault():
        pytest.skip(fault)
    return "cuda"


def fit(name, device, epochs):
    network = clone(NETWORKS[name]).set_params(epochs=epochs, device=device)
    return network._fit_each(IMAGES, LABELS, [Trial(TRAIN, seed, HELD_OUT) for seed in (0, 1)])


def restored(model, device):
    blank = clone(model).set_params(device=device)
    return blank._restore(model._weights(), CLASSES, History(model.curves_, model.diverged_))


def derivatives(network, loss):
    loss.backward()
    return [loss.detach().cpu(), *(parameter.grad.cpu() for parameter in network.parameters())]


def test_auto_takes_the_card(device):
    assert resolve_device("auto").type == device


@pytest.mark.parametrize("name", PENALTIES)
def test_lenets_have_the_same_losses_and_gradients(name, device):
    def on(where):
        networks = LeNets(CLASSES, [0, 1, 2])
        # The output layer starts at zero, which would hide the gradients of all the others.
        networks.output_weights.data.normal_(std=0.1, generator=torch.Generator().manual_seed(0))
        networks.to(resolve_device(where))
        images = torch.tensor(IMAGES[:48], device=where).view(3, 16, 16, 16)
        labels = torch.tensor(LABELS[:48], device=where).view(3, 16)
        risks, gradient = risks_and_gradient(networks, images, labels, **PENALTIES[name])
        return [risks.cpu(), *gradient.cpu().split([p.numel() for p in networks.parameters()])]

    expected = on("cpu")
    assert all(values.abs().max() > 0 for values in expected)
    torch.testing.assert_close(on(device), expected, rtol=1e-3, atol=1e-5)


def test_the_modern_cnn_has_the_same_distortions_and_gradients(device):
    def on(where):
        with computing_on(where):
            network = Cnn(CLASSES, 8).to(where)
            images = torch.tensor(QUERIES, device=where)
            images = distort(images, 1.0, torch.Generator().manual_seed(0))
            return [images.cpu(), *derivatives(network, network(images[:, None]).square().mean())]

    torch.testing.assert_close(on(device), on("cpu"), rtol=1e-2, atol=1e-3)


@pytest.mark.parametrize("name", NETWORKS)
def test_training_takes_the_same_course_and_its_weights_load_on_a_cpu(name, device):
    for model, expected in zip(fit(name, device, 8), fit(name, "cpu", 8), strict=True):
        assert {parameter.device.type for parameter in model.network_.parameters()} == {device}
        # Rounding differences grow with every step, so only the first pass is held close.
        first, expected_first = (m.curves_["train_loss"][0] for m in (model, expected))
        assert first == pytest.approx(expected_first, rel=0.02)
        assert model.score(QUERIES, LABELS[HELD_OUT]) >= 0.9
        assert model.score(QUERIES, expected.predict(QUERIES)) >= 0.9
        on_cpu = restored(model, "cpu").decision_function(QUERIES)
        np.testing.assert_allclose(on_cpu, model.decision_function(QUERIES), atol=1e-3)


@pytest.mark.parametrize("local", LOCAL_FITS)
def test_local_fits_give_the_same_scores(local, device):
    network = fit("backprop", "cpu", 1)[0]
    rng = np.random.default_rng(1)  # with pure neighbourhoods, any fit would give the same answer
    labels = rng.permutation(LABELS)

    def on(where):
        features = restored(network, where).transform(IMAGES)
        model = local(device=where).fit(features[TRAIN], labels[TRAIN])
        assert next(model._neighbourhoods(features, 2)).gram.device.type == where
        return model._sweep(features[HELD_OUT], LOCAL_FITS[local])

    # A near tie, between neighbours or between elements, may fall the other way for a few digits.
    same = np.isclose(on(device), on("cpu"), atol=2e-3).all(axis=2)
    assert (same.mean(axis=1) >= 0.9).all()


@pytest.mark.parametrize("vote", [TangentDistanceClassifier, DeformationClassifier])
def test_distances_give_the_same_scores(vote, device):
    def on(where):
        model = vote(neighbours=20, device=where).fit(IMAGES[TRAIN], LABELS[TRAIN])
        return model.decision_function(QUERIES)

    np.testing.assert_allclose(on(device), on("cpu"), atol=1e-2)


def test_the_committee_gives_the_same_answers(device):
    def on(where):
        return CommitteeClassifier(folds=2, device=where).fit(IMAGES[:16], LABELS[:16])

    committee = on(device)
    assert {member.device for _, member in committee.estimators_} == {device}
    assert committee.score(QUERIES, on("cpu").predict(QUERIES)) >= 0.9


def test_the_same_seed_gives_the_same_network_and_torchs_state_is_left_alone(device):
    def state():
        cudnn = torch.backends.cudnn
        generator = torch.cuda.get_rng_state() if device == "cuda" else torch.get_rng_state()
        return cudnn.deterministic, cudnn.allow_tf32, generator.tolist()

    before = state()
    for name in ("modern_cnn", "module"):
        first, again = (fit(name, device, 1)[0].decision_function(QUERIES) for _ in range(2))
        np.testing.assert_array_equal(first, again)
    assert state() == before


@pytest.mark.slow
def test_the_comparisons_run_on_a_bare_machine():
    """With the CPU in the card's place, so that they stay runnable where they are skipped."""
    script = """
import sys
from importlib.machinery import PathFinder

class OnCpu:
    def pytest_generate_tests(self, metafunc):
        if "device" in metafunc.fixturenames:
            metafunc.parametrize("device", ["cpu"])

class Bare(PathFinder):
    absent = "yaml pandas PIL h5py requests matplotlib mlflow snakemake psutil".split()

    @classmethod
    def find_spec(cls, name, *rest):
        return None if name in cls.absent else super().find_spec(name, *rest)

sys.meta_path[sys.meta_path.index(PathFinder)] = Bare
import pytest

one_of_each_kind = "same and not (weight_decay or double_backprop or smoothing or second)"
status = pytest.main(["tests/test_cuda.py", "-q", "-k", one_of_each_kind], plugins=[OnCpu()])
assert not set(Bare.absent) & set(sys.modules)
sys.exit(status)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
