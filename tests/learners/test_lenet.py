import pytest
import torch
from torch.nn.functional import avg_pool2d, conv2d, pad

from usps_srm.learners import double_backprop, weight_decay
from usps_srm.learners.lenet import H3_CONNECTIONS, LeNets, squared_error


def random_networks(count, classes=10):
    torch.manual_seed(count)
    networks = LeNets(classes, range(count)).double()
    for parameter in networks.parameters():
        parameter.data.normal_(std=0.3)
    images = 2 * torch.rand(count, 3, 16, 16, dtype=torch.double) - 1
    return networks, images, torch.randint(classes, (count, 3))


def textbook_features(networks, i, images):
    """Network i, from torch's own convolutions on the whole 28x28 plane."""

    def subsample(maps, layer):
        return (avg_pool2d(maps, 2) * layer.coefficient[i] + layer.bias[i]).tanh()

    h3_kernels = torch.zeros(12, 4, 5, 5, dtype=torch.double)
    links = [(m, source) for m, sources in enumerate(H3_CONNECTIONS) for source in sources]
    h3_kernels[tuple(zip(*links, strict=True))] = networks.h3.kernels[i]
    x = pad(images[:, None], (6, 6, 6, 6), value=-1)
    h1 = conv2d(x, networks.h1.kernels[i, :, None], networks.h1.bias[i]).tanh()
    h3 = conv2d(subsample(h1, networks.h2), h3_kernels, networks.h3.bias[i]).tanh()
    assert (h1.shape[1:], h3.shape[1:]) == ((4, 24, 24), (12, 8, 8))
    return subsample(h3, networks.h4).flatten(1)


def test_parameter_counts_are_the_published_ones():
    network = LeNets(10, [0])
    layers = [network.h1, network.h2, network.h3, network.h4]
    assert [sum(p.numel() for p in layer.parameters()) for layer in layers] == [104, 8, 512, 24]
    assert sum(p.numel() for p in network.parameters()) == 2578


@pytest.mark.parametrize("count", [1, 3])
def test_a_group_equals_textbook_networks_in_value_and_gradient(count):
    networks, images, _ = random_networks(count)
    images.requires_grad_()
    ours = networks.features(images)
    textbook = torch.stack([textbook_features(networks, i, images[i]) for i in range(count)])
    torch.testing.assert_close(ours, textbook)

    hidden = [p for name, p in networks.named_parameters() if not name.startswith("output")]
    direction = torch.randn_like(textbook)
    torch.testing.assert_close(
        torch.autograd.grad(ours, [images, *hidden], direction),
        torch.autograd.grad(textbook, [images, *hidden], direction),
    )


def test_the_loss_is_squared_error_against_plus_and_minus_one():
    outputs = torch.tensor([[[0.5, -1.0, 0.0]]])
    assert squared_error(outputs, torch.tensor([[0]])).item() == 0.25 + 0 + 1


def test_the_input_penalty_is_each_digits_own_squared_gradient():
    networks, images, labels = random_networks(2)
    with torch.no_grad():
        slopes = [
            squared_error(networks(images + step), labels)
            - squared_error(networks(images - step), labels)
            for step in 1e-5 * torch.eye(256, dtype=torch.double).view(256, 16, 16)
        ]
        penalty = (torch.stack(slopes) / 2e-5).square().sum(dim=0)
        expected = squared_error(networks(images), labels) + 0.7 * penalty
    torch.testing.assert_close(double_backprop.objective(networks, images, labels, 0.7), expected)


def test_the_input_penalty_has_the_true_second_order_gradient():
    networks, images, labels = random_networks(2)

    def penalty():
        whole = double_backprop.objective(networks, images, labels, 1.0)
        return (whole - squared_error(networks(images), labels)).sum()

    parameters = list(networks.parameters())
    for parameter, gradient in zip(
        parameters, torch.autograd.grad(penalty(), parameters), strict=True
    ):
        direction = torch.randn_like(parameter)
        parameter.data += 1e-6 * direction
        above = penalty().item()
        parameter.data -= 2e-6 * direction
        below = penalty().item()
        parameter.data += 1e-6 * direction
        assert (gradient * direction).sum().item() == pytest.approx(
            (above - below) / 2e-6, rel=1e-5
        )


def test_weight_decay_charges_each_network_for_its_own_2578_weights():
    networks, images, labels = random_networks(2)
    for parameter in networks.parameters():
        parameter.data[0], parameter.data[1] = 0.1, 0.2
    extra = weight_decay.objective(networks, images, labels, 0.5) - squared_error(
        networks(images), labels
    )
    assert extra[:, 0].tolist() == pytest.approx([0.5 * 2578 * 0.01, 0.5 * 2578 * 0.04])
