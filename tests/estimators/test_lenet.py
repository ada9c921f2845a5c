"""The fast network against its specification, and its objective against finite differences."""

import pytest
import torch

from usps_srm.estimators.networks.penalties import OwnPenalty, risks_and_gradient
from usps_srm.estimators.networks.side_by_side import LeNets
from usps_srm.estimators.networks.specification import LeNet, squared_error


def random_networks(count, classes=10):
    generator = torch.Generator().manual_seed(count)
    networks = LeNets(classes, range(count)).double()
    for parameter in networks.parameters():
        parameter.data.normal_(std=0.3, generator=generator)
    images = 2 * torch.rand(count, 3, 16, 16, dtype=torch.double, generator=generator) - 1
    return networks, images, torch.randint(classes, (count, 3), generator=generator)


def specified(networks, i):
    plain = LeNet(networks.output_bias.shape[1]).double()
    plain.load_state_dict({name: all_[i] for name, all_ in networks.state_dict().items()})
    return plain


def gradients(value, network, images):
    named = dict(network.named_parameters(), images=images)
    return dict(zip(named, torch.autograd.grad(value, list(named.values())), strict=True))


def loss(network, images, labels):
    return squared_error(network(images), labels).sum()


def squared_slope(network, images, labels):
    (slopes,) = torch.autograd.grad(loss(network, images, labels), images, create_graph=True)
    return slopes.square().sum()


@pytest.mark.parametrize("build", [LeNet, lambda: LeNets(10, [0])], ids=["plain", "fast"])
def test_parameter_counts_are_the_published_ones(build):
    network = build()
    layers = [network.h1, network.h2, network.h3, network.h4]
    assert [sum(p.numel() for p in layer.parameters()) for layer in layers] == [104, 8, 512, 24]
    assert sum(p.numel() for p in network.parameters()) == 2578


@pytest.mark.parametrize(("count", "classes"), [(1, 10), (3, 10), (2, 2)])
def test_a_group_equals_the_specification_in_value(count, classes):
    networks, images, _ = random_networks(count, classes)
    features, outputs = networks.features(images), networks(images)
    assert features.shape == (count, 3, 192)
    for i in range(count):
        plain = specified(networks, i)
        torch.testing.assert_close(features[i], plain.features(images[i, :, None]))
        torch.testing.assert_close(outputs[i], plain(images[i, :, None]))


@pytest.mark.parametrize("quantity", [loss, squared_slope], ids=["first order", "second order"])
@pytest.mark.parametrize("count", [1, 3])
def test_a_group_equals_the_specification_in_gradient(count, quantity):
    networks, images, labels = random_networks(count)
    images.requires_grad_()
    fast = gradients(quantity(networks, images, labels), networks, images)
    for i in range(count):
        plain, own = specified(networks, i), images[i].detach().requires_grad_()
        expected = gradients(quantity(plain, own[:, None], labels[i]), plain, own)
        assert all(values.abs().max() > 1e-3 for values in expected.values())
        torch.testing.assert_close({name: all_[i] for name, all_ in fast.items()}, expected)


@pytest.mark.parametrize(("gamma", "strength"), [(0, 0), (0, 0.7), (0.05, 0.3)])
@pytest.mark.parametrize(("count", "classes"), [(1, 10), (3, 10), (2, 2)])
def test_our_gradient_is_autograds_of_the_specification(count, classes, gamma, strength):
    networks, images, labels = random_networks(count, classes)
    risks, gradient = risks_and_gradient(networks, images, labels, gamma, strength)
    named = dict(networks.named_parameters())
    parts = dict(zip(named, gradient.split([p.numel() for p in named.values()]), strict=True))
    for i in range(count):
        plain, own = specified(networks, i), images[i, :, None].detach().requires_grad_()
        risk = (loss(plain, own, labels[i]) + strength * squared_slope(plain, own, labels[i])) / 3
        risk = risk + gamma * sum(weight.square().sum() for weight in plain.parameters())
        risk.backward()
        torch.testing.assert_close(risks[i], risk)
        for name, weight in plain.named_parameters():
            assert weight.grad.abs().max() > 1e-3
            torch.testing.assert_close(parts[name].view_as(named[name])[i], weight.grad)


def test_networks_taken_apart_give_the_groups_outputs():
    networks, images, _ = random_networks(3)
    outputs = [single(own[None]) for single, own in zip(networks.apart(), images, strict=True)]
    torch.testing.assert_close(torch.cat(outputs), networks(images))


def test_the_loss_is_squared_error_against_plus_and_minus_one():
    outputs = torch.tensor([[[0.5, -1.0, 0.0]]])
    assert squared_error(outputs, torch.tensor([[0]])).item() == 0.25 + 0 + 1


def test_the_input_penalty_is_each_digits_own_squared_gradient():
    networks, images, labels = random_networks(2)
    steps = 1e-5 * torch.eye(256, dtype=torch.double).view(256, 16, 16)

    def losses(moves):
        """(networks, digits, pixels)."""
        outputs = networks((images[:, :, None] + moves).flatten(1, 2)).view(2, 3, 256, 10)
        return squared_error(outputs, labels[:, :, None])

    with torch.no_grad():
        penalty = ((losses(steps) - losses(-steps)) / 2e-5).square().sum(dim=2)
        expected = squared_error(networks(images), labels) + 0.7 * penalty
    risks, _ = risks_and_gradient(networks, images, labels, strength=0.7)
    torch.testing.assert_close(risks, expected.mean(dim=1))


def test_the_input_penalty_has_the_true_second_order_gradient():
    networks, images, labels = random_networks(2)
    generator = torch.Generator().manual_seed(0)

    def penalty():
        whole, plain = (risks_and_gradient(networks, images, labels, strength=s) for s in (1, 0))
        return (whole[0] - plain[0]).sum().item(), whole[1] - plain[1]

    parameters = list(networks.parameters())
    gradients = penalty()[1].split([parameter.numel() for parameter in parameters])
    for parameter, gradient in zip(parameters, gradients, strict=True):
        direction = torch.empty_like(parameter).normal_(generator=generator)
        parameter.data += 1e-6 * direction
        above = penalty()[0]
        parameter.data -= 2e-6 * direction
        below = penalty()[0]
        parameter.data += 1e-6 * direction
        assert (gradient * direction.flatten()).sum().item() == pytest.approx(
            (above - below) / 2e-6, rel=1e-5
        )


def test_weight_decay_charges_each_network_for_its_own_2578_weights():
    networks, images, labels = random_networks(2)
    for parameter in networks.parameters():
        parameter.data[0], parameter.data[1] = 0.1, 0.2
    decayed, plain = (risks_and_gradient(networks, images, labels, gamma)[0] for gamma in (0.5, 0))
    assert (decayed - plain).tolist() == pytest.approx([0.5 * 2578 * 0.01, 0.5 * 2578 * 0.04])


def test_a_constant_penalty_adds_to_the_risk_and_not_to_the_gradient():
    networks, images, labels = random_networks(2)
    risks, gradient = risks_and_gradient(networks, images, labels)
    penalised = risks_and_gradient(networks, images, labels, own=OwnPenalty(lambda *_: 2.0, 10))
    torch.testing.assert_close(penalised, (risks + 2, gradient))
