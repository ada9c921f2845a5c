"""Users' own penalties, and mixes of penalties."""

import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter

from usps_srm.estimators import LeNetClassifier
from usps_srm.estimators.trial import Trial

ROWS = np.arange(64)
GAMMA, STRENGTH = 0.5, 100.0


def weight_decay(network, images, losses):
    return GAMMA * sum(parameter.square().sum() for parameter in network.parameters())


def double_backprop(network, images, losses):
    (slopes,) = torch.autograd.grad(losses.sum(), images, create_graph=True)
    return STRENGTH * slopes.square().sum(dim=(1, 2, 3))


def both(*arguments):
    return weight_decay(*arguments) + double_backprop(*arguments)


def weights(X, y, seeds=(0,), **setting):
    """(seeds, 2578). Unlike Adam, plain descent shows a gradient of the wrong size."""
    network = LeNetClassifier(**{"epochs": 1, "learning_rate": 0.05, "optimizer": "sgd"} | setting)
    fitted = network._fit_each(X, y, [Trial(ROWS, seed) for seed in seeds])
    return np.stack([np.concatenate([w.ravel() for w in f._weights().values()]) for f in fitted])


@pytest.mark.parametrize("seeds", [[0], [3, 4]], ids=["alone", "in a group"])
@pytest.mark.parametrize(
    "zero",
    [
        pytest.param(lambda network, images, losses: 0, id="number"),
        pytest.param(lambda network, images, losses: torch.zeros(len(images)), id="tensor"),
        pytest.param(lambda network, images, losses: 0 * losses, id="times the losses"),
        pytest.param(lambda *arguments: 0 * both(*arguments), id="times a penalty"),
    ],
)
def test_a_penalty_of_zero_is_plain_backprop_bit_for_bit(X, y, zero, seeds):
    setting = {"optimizer": "adam", "epochs": 2}
    np.testing.assert_array_equal(
        weights(X, y, seeds, penalty=zero, **setting), weights(X, y, seeds, **setting)
    )


@pytest.mark.parametrize(
    ("own", "built_in"),
    [
        ({"penalty": weight_decay}, {"gamma": GAMMA}),
        ({"penalty": double_backprop}, {"strength": STRENGTH}),
        ({"penalty": both}, {"gamma": GAMMA, "strength": STRENGTH}),
        ({"penalty": double_backprop, "gamma": GAMMA}, {"gamma": GAMMA, "strength": STRENGTH}),
        ({"penalty": weight_decay, "strength": STRENGTH}, {"gamma": GAMMA, "strength": STRENGTH}),
    ],
)
def test_own_penalties_that_restate_ours_train_the_same_networks(X, y, own, built_in):
    expected = weights(X, y, [0, 1], **built_in)
    np.testing.assert_allclose(weights(X, y, [0, 1], **own), expected, atol=1e-5)
    for name in built_in:
        assert np.abs(weights(X, y, [0, 1], **built_in | {name: 0}) - expected).max() > 1e-3


def test_smoothing_mixes_with_the_penalties_as_blurring_the_images_first(X, y):
    X = X[:80]
    blurred = gaussian_filter(X.reshape(-1, 16, 16), (0, 0.75, 0.75), mode="constant", cval=-1)
    setting = {"gamma": 1e-3, "strength": 0.3, "epochs": 2}
    mixed = LeNetClassifier(sigma=0.75, **setting).fit(X[ROWS], y[ROWS])
    expected = LeNetClassifier(**setting).fit(blurred[ROWS], y[ROWS])
    np.testing.assert_array_equal(mixed.decision_function(X), expected.decision_function(blurred))
    np.testing.assert_array_equal(mixed.transform(X), expected.transform(blurred))


def test_a_penalty_is_shown_one_network_its_images_and_their_losses(X, y):
    seen = []

    def look(network, images, losses):
        size = sum(parameter.numel() for parameter in network.parameters())
        seen.append((size, network(images).shape, images.shape, images.requires_grad, losses.shape))
        return 0

    weights(X, y, [0, 1], penalty=look)
    assert seen == [(2578, (32, 10), (32, 1, 16, 16), True, (32,))] * 4  # 2 steps, 2 networks


def test_a_penalty_that_draws_noise_is_seeded(X, y):
    def noisy(network, images, losses):
        return network(images + torch.randn_like(images)).square().sum(dim=1)

    first = weights(X, y, penalty=noisy)
    torch.rand(1)
    np.testing.assert_array_equal(weights(X, y, penalty=noisy), first)


@pytest.mark.parametrize(
    ("penalty", "cause"),
    [
        (lambda network, images, losses: None, "must return a tensor, but gave NoneType"),
        (lambda network, images, losses: np.zeros(32), "must return a tensor, but gave ndarray"),
        (lambda network, images, losses: losses[:, None], r"32 digits.*shape \(32, 1\)"),
        (lambda network, images, losses: losses[:5], r"32 digits.*shape \(5,\)"),
        ("penalty.py:function", "'penalty' parameter of LeNetClassifier .* should be callable"),
    ],
)
def test_a_bad_penalty_is_refused_by_cause(X, y, penalty, cause):
    with pytest.raises(ValueError, match=cause):
        LeNetClassifier(penalty=penalty).fit(X[ROWS], y[ROWS])
