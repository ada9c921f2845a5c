from dataclasses import replace

import numpy as np
import pytest
import torch

from usps_srm.errors import UserError
from usps_srm.learners import backprop, double_backprop, modern_cnn, smoothing, weight_decay
from usps_srm.learners.base import Task, Trial
from usps_srm.learners.devices import resolve_device
from usps_srm.learners.distortions import distort
from usps_srm.learners.lenet import squared_error
from usps_srm.learners.training import _Adam

TRAIN, HELD_OUT = np.arange(400), np.arange(400, 500)
NETWORKS = [
    (backprop, {}),
    (weight_decay, {"gamma": 1e-3}),
    (double_backprop, {"strength": 0.3}),
    (smoothing, {"sigma": 0.75}),
    (modern_cnn, {"channels": 8, "distortion": 0.5}),
]


def task(digits, seeds=(0,), epochs=2, **setting):
    trials = [Trial(TRAIN, seed, HELD_OUT) for seed in seeds]
    return Task(digits, trials, {"learning_rate": 0.02} | setting, epochs)


@pytest.mark.parametrize(("learner", "setting"), NETWORKS)
def test_each_network_learns_and_is_restored_exactly(digits, learner, setting):
    job = task(digits, epochs=12, **setting)
    (model,) = learner.fit(job)
    scores = model.scores(digits.images[HELD_OUT])
    assert np.mean(scores.argmax(axis=1) != digits.labels[HELD_OUT]) < 0.2
    assert not model.diverged
    assert {len(curve) for curve in model.curves.values()} == {12}
    restored = learner.restore(model.state(), job.setting, "cpu")
    np.testing.assert_array_equal(restored.scores(digits.images[HELD_OUT]), scores)


def squared_weights(model, digits):
    return sum(np.square(weights).sum() for weights in model.state().values())


def squared_slopes(model, digits):
    images = torch.tensor(digits.images[None], requires_grad=True)
    squared_error(model.network(images), torch.tensor(digits.labels[None])).sum().backward()
    return images.grad.square().sum()


@pytest.mark.parametrize(
    ("learner", "setting", "penalty"),
    [
        (weight_decay, {"gamma": 0.1}, squared_weights),
        (double_backprop, {"strength": 30}, squared_slopes),
    ],
)
def test_a_penalty_shrinks_what_it_charges_for(digits, learner, setting, penalty):
    (plain,) = backprop.fit(task(digits, epochs=6))
    (penalised,) = learner.fit(task(digits, epochs=6, **setting))
    assert penalty(penalised, digits) < penalty(plain, digits) / 2


def test_the_modern_network_trains_on_distorted_digits(digits):
    plain, distorted = (modern_cnn.fit(task(digits, channels=4, distortion=d))[0] for d in (0, 3))
    assert distorted.curves["train_loss"][-1] > 1.1 * plain.curves["train_loss"][-1]


def test_a_network_learns_the_same_alone_as_in_a_group(digits):
    (alone,) = backprop.fit(task(digits, seeds=[7]))
    other, grouped = backprop.fit(task(digits, seeds=[3, 7]))
    np.testing.assert_allclose(
        grouped.scores(digits.images), alone.scores(digits.images), atol=2e-3
    )
    assert np.abs(other.scores(digits.images) - alone.scores(digits.images)).max() > 0.05


@pytest.mark.parametrize(("learner", "setting"), [NETWORKS[0], NETWORKS[-1]])
def test_held_out_digits_do_not_touch_the_weights(digits, learner, setting):
    spoiled = replace(digits, images=digits.images.copy(), labels=digits.labels.copy())
    spoiled.images[HELD_OUT], spoiled.labels[HELD_OUT] = 1, 0
    (first,), (second,) = (learner.fit(task(d, **setting)) for d in (digits, spoiled))
    np.testing.assert_equal(first.state(), second.state())


def test_held_out_curves_count_each_digit_once_when_folds_differ_in_size(digits):
    trials = [Trial(TRAIN, 0, HELD_OUT), Trial(TRAIN, 1, HELD_OUT[:37])]
    models = backprop.fit(Task(digits, trials, {"learning_rate": 0.02}, epochs=1))
    for model, trial in zip(models, trials, strict=True):
        own = digits.take(trial.held_out)
        error = np.mean(model.scores(own.images).argmax(axis=1) != own.labels)
        assert model.curves["held_out_error_pct"] == pytest.approx([100 * error])


@pytest.mark.parametrize("learning_rate", [1e3, 1e30])
def test_a_wild_learning_rate_is_marked_as_divergence(digits, learning_rate):
    (model,) = backprop.fit(task(digits, learning_rate=learning_rate))
    assert model.diverged


def test_our_adam_steps_like_torchs():
    torch.manual_seed(0)
    ours = torch.randn(5, requires_grad=True)
    theirs = ours.detach().clone().requires_grad_()
    optimiser = _Adam([ours], shrinkage=0.1)
    reference = torch.optim.AdamW([theirs], lr=0.05, betas=(0.9, 0.99), weight_decay=0.1)
    for _ in range(10):
        optimiser.step(ours.sin().sum(), 0.05)
        reference.zero_grad()
        theirs.sin().sum().backward()
        reference.step()
    torch.testing.assert_close(ours, theirs)


def test_smoothing_turns_a_dot_into_a_gaussian_and_keeps_images_apart():
    images = np.full((2, 16, 16), -1.0)
    images[0, 8, 8] = 0
    bell = np.exp(-((np.arange(16) - 8) ** 2) / (2 * 1.2**2))
    smoothed = smoothing.smooth(images, 1.2)
    np.testing.assert_allclose(smoothed[0] + 1, np.outer(bell, bell) / bell.sum() ** 2, atol=1e-5)
    np.testing.assert_allclose(smoothed[1], -1)


def test_distortions_stay_in_range_and_vanish_at_strength_zero(digits):
    images, generator = torch.tensor(digits.images), torch.Generator().manual_seed(0)
    torch.testing.assert_close(distort(images, 0, generator), images, atol=1e-5, rtol=0)
    distorted = distort(images, 2, generator)
    assert distorted.abs().max() <= 1 + 1e-4
    assert (distorted - images).abs().mean() > 0.1


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error():
    assert resolve_device("auto").type == "cpu"
    with pytest.raises(UserError, match="finds no CUDA device"):
        resolve_device("cuda")
