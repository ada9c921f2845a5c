from functools import partial

import numpy as np
import pytest
import torch
from sklearn.exceptions import ConvergenceWarning
from torch.nn.functional import pad, unfold

from usps_srm.estimators.networks.lenet import LeNetClassifier
from usps_srm.estimators.networks.penalties import risks_and_gradient
from usps_srm.estimators.networks.second_order import SecondOrder, curvature
from usps_srm.estimators.networks.side_by_side import LeNets
from usps_srm.estimators.networks.specification import H3_LINKS, LeNet, squared_error
from usps_srm.estimators.trial import Trial

classifier = partial(LeNetClassifier, optimizer="second_order")


def noise(*shape):
    return 2 * torch.rand(shape, generator=torch.Generator().manual_seed(sum(shape))) - 1


def scrambled(network):
    for weight in network.parameters():
        weight.data = 0.5 * noise(*weight.shape)
    return network


def plain(networks, i):
    network = LeNet()
    network.load_state_dict({name: all_[i] for name, all_ in networks.state_dict().items()})
    return network


def strokes(count):
    """Noisy upright, flat and slanted strokes."""
    images, labels = np.full((3, 16, 16), -0.9), np.arange(count) % 3
    images[0, :, 7:9] = images[1, 7:9] = images[2, range(16), range(16)] = 0.9
    return images[labels].reshape(count, 256) + 0.1 * noise(count, 256).numpy(), labels


def unshared(weights, image):
    """The network, with each weight's copies along a last axis: one for each connection."""

    def subsampled(maps, layer):
        quarters = unfold(maps[:, None], 2, stride=2) / 4  # (maps, 4, units)
        sums = (weights[f"{layer}.coefficient"].view_as(quarters) * quarters).sum(1)
        return (sums + weights[f"{layer}.bias"].view_as(sums)).tanh()

    windows = unfold(pad(image, (6,) * 4, value=-1), 5)
    h1 = ((weights["h1.kernels"].flatten(1, 2) * windows).sum(1) + weights["h1.bias"]).tanh()
    windows = unfold(subsampled(h1.view(4, 24, 24), "h2").view(4, 1, 12, 12), 5)
    maps, sources = torch.tensor(H3_LINKS).T
    links = (weights["h3.kernels"].flatten(1, 2) * windows[sources]).sum(1)
    h3 = weights["h3.bias"].index_add(0, maps, links).tanh()
    h4 = subsampled(h3.view(12, 8, 8), "h4").flatten()
    sums = weights["output_weights"][..., 0] @ h4 + weights["output_bias"].flatten()
    return 1.7159 * torch.tanh(2 / 3 * sums)


def test_curvature_is_that_of_the_unshared_network(monkeypatch):
    monkeypatch.setattr("usps_srm.estimators.networks.second_order.CHUNK", 2)
    network, images = scrambled(LeNet()).double(), noise(3, 1, 16, 16).double()
    counts = {"h1": 576, "h2.coefficient": 576, "h2": 144, "h3": 64, "h4.coefficient": 64, "h4": 16}
    copies = {
        name: w.detach()[..., None].repeat_interleave(counts.get(name, counts.get(name[:2], 1)), -1)
        for name, w in network.named_parameters()
    }
    assert sum(w.numel() for w in copies.values()) == 98442  # the paper's connections
    torch.testing.assert_close(unshared(copies, images[0]), network(images)[0])

    jacobians = [torch.func.jacrev(unshared)(copies, image) for image in images]
    for name, h in curvature(network, images).items():
        expected = sum(2 * j[name].square().sum(dim=(0, -1)) for j in jacobians) / 3
        torch.testing.assert_close(h, expected, rtol=1e-9, atol=0)


def test_an_update_is_the_formula():
    networks, images, labels = scrambled(LeNets(10, [0, 1])), noise(2, 16, 16), torch.tensor([3, 8])
    before = [plain(networks, i) for i in range(2)]
    descent = SecondOrder(networks, partial(risks_and_gradient, gamma=0.1))
    descent.one_pass(images, labels, torch.tensor([[0], [1]]), np.array([0.01]))

    for i, network in enumerate(before):
        image = images[i].view(1, 1, 16, 16)
        h = curvature(network, image)  # without gamma
        squared_error(network(image), labels[[i]]).backward()
        for name, w in network.named_parameters():
            expected = w - 0.01 / (0.02 + h[name]) * (w.grad + 2 * 0.1 * w)
            actual = networks.state_dict()[name][i]
            torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-5)


def test_a_pass_takes_each_digit_in_turn_with_its_own_rate(monkeypatch):
    monkeypatch.setattr("usps_srm.estimators.networks.second_order.CHUNK", 2)
    networks, seen = LeNets(10, [0, 1]), []

    def gradient(networks, images, labels):
        seen.append((images, labels, descent.w.clone()))
        return torch.ones(2), torch.ones_like(descent.w)

    images, labels, order = noise(10, 16, 16), torch.arange(10), torch.arange(10).flip(0).view(2, 5)
    descent = SecondOrder(networks, gradient)
    assert descent.one_pass(images, labels, order, np.arange(1.0, 6)).tolist() == [5, 5]
    shown, answers, w = zip(*seen, strict=True)
    assert torch.equal(torch.cat(shown, 1), images[order])
    assert torch.equal(torch.cat(answers, 1), order)
    steps = torch.stack(w).diff(dim=0).sum(dim=1)
    assert (steps / steps[0]).tolist() == pytest.approx([1, 2, 3, 4], rel=1e-4)


@pytest.mark.parametrize("steps", [20, 30, 218730])
def test_eta_falls_in_steps_to_a_fiftieth(steps):
    eta = 0.01 * SecondOrder.schedule(steps)
    assert len(eta) == steps and (np.diff(eta) <= 0).all()
    np.testing.assert_allclose(np.unique(eta), [1e-5, 5e-5, 1e-4, 2e-4, 5e-4])


def test_each_network_of_a_group_learns_as_it_would_alone():
    X, y = strokes(60)
    trials = [Trial(np.arange(30), 1, np.arange(30, 60)), Trial(np.arange(30, 60), 2, np.arange(9))]
    estimator = classifier(learning_rate=0.02, epochs=3, sigma=0.5)
    first, second = estimator._fit_each(X, y, trials)
    assert set(first.curves_) == {"train_loss", "held_out_loss", "held_out_error_pct"}
    assert len(first.curves_["train_loss"]) == 3
    assert first.curves_["held_out_error_pct"][-1] == 0 and not first.diverged_

    alone = estimator.set_params(random_state=2).fit(X[30:], y[30:])
    np.testing.assert_allclose(alone.decision_function(X), second.decision_function(X), atol=1e-4)


def test_a_users_penalty_is_called_at_every_step():
    seen = []

    def decay(network, images, losses):
        seen.append(losses.item())
        return 0.1 * sum(w.square().sum() for w in network.parameters())

    X, y = strokes(6)
    own = classifier(epochs=2, penalty=decay).fit(X, y)
    assert len(seen) == 12
    built_in = classifier(epochs=2, gamma=0.1).fit(X, y)
    np.testing.assert_allclose(own.decision_function(X), built_in.decision_function(X), atol=1e-5)


def test_divergence_is_flagged():
    with pytest.warns(ConvergenceWarning):
        assert classifier(learning_rate=1e4, epochs=1).fit(*strokes(6)).diverged_


def test_a_fit_that_blows_up_and_recovers_is_flagged(monkeypatch):
    monkeypatch.setattr("usps_srm.estimators.networks.second_order.CHUNK", 10)
    one_pass, passes = SecondOrder.one_pass, []

    def with_a_bad_second_pass(self, images, labels, order, rates):
        passes.append(rates)
        if len(passes) != 2:
            return one_pass(self, images, labels, order, rates)
        self.networks.output_bias.data[0] += 50  # saturates the first network's outputs
        total = one_pass(self, images, labels, order, rates)
        self.networks.output_bias.data[0] -= 50
        return total

    monkeypatch.setattr(SecondOrder, "one_pass", with_a_bad_second_pass)
    X, y = strokes(30)
    trials = [Trial(np.arange(30), seed) for seed in range(2)]
    upset, sound = classifier(learning_rate=0.02, epochs=4)._fit_each(X, y, trials)
    assert upset.curves_["train_loss"][-1] < upset.curves_["train_loss"][0]
    assert (upset.diverged_, sound.diverged_) == (True, False)
