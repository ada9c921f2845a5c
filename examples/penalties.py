"""A penalty of your own. Run it with `--configfile examples/own_methods.yaml`."""

from torch import Tensor, nn


def sparse_features(network: nn.Module, images: Tensor, losses: Tensor, weight: float) -> Tensor:
    """Charges each digit for the size of its 192 features: (digits,)."""
    return weight * network.features(images).abs().mean(dim=1)
