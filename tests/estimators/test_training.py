import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from usps_srm.common.errors import UserError
from usps_srm.estimators import LeNetClassifier, ModernCnnClassifier, ModuleClassifier
from usps_srm.estimators.devices import resolve_device
from usps_srm.estimators.networks.distortions import distort
from usps_srm.estimators.networks.optimisers import OPTIMISERS
from usps_srm.estimators.networks.smoothing import smooth
from usps_srm.estimators.networks.specification import LeNet, squared_error
from usps_srm.estimators.networks.training import History
from usps_srm.estimators.trial import Trial

TRAIN, HELD_OUT = np.arange(400), np.arange(400, 500)
NETWORKS = {
    "backprop": LeNetClassifier(),
    "weight_decay": LeNetClassifier(gamma=1e-3),
    "double_backprop": LeNetClassifier(strength=0.3),
    "smoothing": LeNetClassifier(sigma=0.75),
    "modern_cnn": ModernCnnClassifier(channels=8, distortion=0.5),
    "module": ModuleClassifier(),
}


def fit_each(name, X, y, seeds=(0,), **setting):
    network = clone(NETWORKS[name]).set_params(**{"learning_rate": 0.02, "epochs": 2} | setting)
    return network._fit_each(X, y, [Trial(TRAIN, seed, HELD_OUT) for seed in seeds])


@pytest.mark.parametrize("name", NETWORKS)
def test_each_network_learns_and_is_restored_exactly(X, y, name):
    (model,) = fit_each(name, X, y, epochs=12)
    assert model.score(X[HELD_OUT], y[HELD_OUT]) > 0.8
    assert not model.diverged_
    assert {len(curve) for curve in model.curves_.values()} == {12}
    restored = clone(model)._restore(model._weights(), 10, History(model.curves_, False))
    np.testing.assert_array_equal(restored.decision_function(X), model.decision_function(X))
    np.testing.assert_array_equal(restored.predict(X), model.predict(X))


def squared_weights(model, X, y):
    return sum(np.square(weights).sum() for weights in model._weights().values())


def squared_slopes(model, X, y):
    images = torch.tensor(X.reshape(1, -1, 16, 16), requires_grad=True)
    squared_error(model.network_(images), torch.tensor(y[None])).sum().backward()
    return images.grad.square().sum()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "penalty"), [({"gamma": 0.1}, squared_weights), ({"strength": 30}, squared_slopes)]
)
def test_a_penalty_shrinks_what_it_charges_for(X, y, setting, penalty):
    (plain,) = fit_each("backprop", X, y, epochs=6)
    (penalised,) = fit_each("backprop", X, y, epochs=6, **setting)
    assert penalty(penalised, X, y) < penalty(plain, X, y) / 2


def test_the_modern_network_trains_on_distorted_digits(X, y):
    (plain,), (distorted,) = (
        fit_each("modern_cnn", X, y, channels=4, distortion=d) for d in (0, 3)
    )
    assert distorted.curves_["train_loss"][-1] > 1.1 * plain.curves_["train_loss"][-1]


@pytest.mark.parametrize("name", ["backprop", "modern_cnn", "module"])
def test_a_network_learns_the_same_by_fit_as_in_a_group(X, y, name):
    other, grouped = fit_each(name, X, y, seeds=[3, 7], epochs=1)
    assert (other.random_state, grouped.random_state) == (3, 7)
    alone = clone(grouped).fit(X[TRAIN], y[TRAIN]).decision_function(X)
    np.testing.assert_allclose(grouped.decision_function(X), alone, atol=2e-3)
    assert np.abs(other.decision_function(X) - alone).max() > 0.05


@pytest.mark.parametrize("name", ["backprop", "modern_cnn"])
def test_held_out_digits_do_not_touch_the_weights(X, y, name):
    spoiled_X, spoiled_y = X.copy(), y.copy()
    spoiled_X[HELD_OUT], spoiled_y[HELD_OUT] = 1, 0
    (first,), (second,) = fit_each(name, X, y), fit_each(name, spoiled_X, spoiled_y)
    np.testing.assert_equal(first._weights(), second._weights())


def test_held_out_curves_count_each_digit_once_when_folds_differ_in_size(X, y):
    trials = [Trial(TRAIN, 0, HELD_OUT), Trial(TRAIN, 1, HELD_OUT[:37])]
    models = LeNetClassifier(learning_rate=0.02, epochs=1)._fit_each(X, y, trials)
    for model, trial in zip(models, trials, strict=True):
        error = 1 - model.score(X[trial.held_out], y[trial.held_out])
        assert model.curves_["held_out_error_pct"] == pytest.approx([100 * error])


@pytest.mark.parametrize("learning_rate", [1e3, 1e30])
def test_a_wild_learning_rate_is_marked_as_divergence(X, y, learning_rate):
    (model,) = fit_each("backprop", X, y, learning_rate=learning_rate)
    assert model.diverged_
    with pytest.warns(ConvergenceWarning, match="lower learning_rate"):
        clone(model).fit(X[TRAIN], y[TRAIN])


def test_a_network_whose_scores_are_not_numbers_names_no_class(X, y):
    (model,) = fit_each("backprop", X, y, epochs=1, penalty=lambda _, __, losses: losses / 0)
    with pytest.raises(ValueError, match="diverged"):
        model.predict(X)


@pytest.mark.parametrize(
    ("name", "theirs", "options"),
    [("adam", torch.optim.AdamW, {"betas": (0.9, 0.99)}), ("sgd", torch.optim.SGD, {})],
)
def test_our_optimisers_step_like_torchs(name, theirs, options):
    ours, expected = (torch.linspace(-2, 3, 5, requires_grad=True) for _ in range(2))
    optimiser = OPTIMISERS[name]([ours], shrinkage=0.1)
    reference = theirs([expected], lr=0.05, weight_decay=0.1, **options)
    for _ in range(10):
        optimiser.step(ours.sin().sum(), 0.05)
        reference.zero_grad()
        expected.sin().sum().backward()
        reference.step()
    torch.testing.assert_close(ours, expected)


def test_a_fit_by_sgd_is_torchs_sgd_on_the_specification(X, y):
    """32 digits are one batch, so their order does not matter."""

    def fitted_weights(learning_rate):
        model = LeNetClassifier(optimizer="sgd", learning_rate=learning_rate, epochs=10)
        weights = model.fit(X[:32], y[:32])._weights()
        return {name: torch.tensor(values[0]) for name, values in weights.items()}

    plain = LeNet()
    plain.load_state_dict(fitted_weights(1e-30))  # as they were drawn
    images, labels = torch.tensor(X[:32]).view(32, 1, 16, 16), torch.tensor(y[:32])
    for step in range(10):
        rate = 0.02 * (1 - (step + 0.5) / 10) / 0.95  # the warm-up is over within the first step
        plain.zero_grad()
        squared_error(plain(images), labels).mean().backward()
        torch.optim.SGD(plain.parameters(), lr=rate).step()
    torch.testing.assert_close(fitted_weights(0.02), dict(plain.state_dict()))


def test_smoothing_turns_a_dot_into_a_gaussian_and_keeps_images_apart():
    images = np.full((2, 16, 16), -1.0)
    images[0, 8, 8] = 0
    bell = np.exp(-((np.arange(16) - 8) ** 2) / (2 * 1.2**2))
    smoothed = smooth(images, 1.2)
    np.testing.assert_allclose(smoothed[0] + 1, np.outer(bell, bell) / bell.sum() ** 2, atol=1e-5)
    np.testing.assert_allclose(smoothed[1], -1)


def test_distortions_stay_in_range_and_vanish_at_strength_zero(X):
    images, generator = torch.tensor(X).view(-1, 16, 16), torch.Generator().manual_seed(0)
    torch.testing.assert_close(distort(images, 0, generator), images, atol=1e-5, rtol=0)
    distorted = distort(images, 2, generator)
    assert distorted.abs().max() <= 1 + 1e-4
    assert (distorted - images).abs().mean() > 0.1


class Squeezing(torch.nn.Identity):
    def forward(self, images):
        return images.flatten(1)[:, :10].squeeze()


@pytest.mark.parametrize(
    ("module", "cause"),
    [(lambda classes: torch.nn.Flatten(), r"gave \(3, 256\)"), (Squeezing, r"gave \(10,\)")],
)
def test_a_module_with_outputs_of_another_shape_is_refused(X, y, module, cause):
    with pytest.raises(ValueError, match=cause):
        ModuleClassifier(module).fit(X, y)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error(X, y):
    assert resolve_device("auto").type == "cpu"
    with pytest.raises(UserError, match="finds no CUDA device"):
        LeNetClassifier(device="cuda").fit(X, y)
