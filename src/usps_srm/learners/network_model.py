"""A trained torch network as a `Model`."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from usps_srm.learners.base import FeatureModel, State
from usps_srm.learners.training import CHUNK, History


class NetworkModel(FeatureModel):
    """`network` is a group of one: it takes (1, digits, 16, 16)."""

    def __init__(self, network: nn.Module, history: History | None = None) -> None:
        self.network = network.eval()
        if history:
            self.curves, self.diverged = history.curves, history.diverged

    def scores(self, images: np.ndarray) -> np.ndarray:
        return self._in_chunks(self.network, images)

    def features(self, images: np.ndarray) -> np.ndarray:
        return self._in_chunks(self.network.features, images)  # type: ignore[arg-type]

    def state(self) -> State:
        return {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}

    @torch.no_grad()
    def _in_chunks(self, layer: Callable[[Tensor], Tensor], images: np.ndarray) -> np.ndarray:
        device = next(self.network.parameters()).device
        chunks = torch.tensor(images, device=device).split(CHUNK)
        return torch.cat([layer(chunk[None])[0] for chunk in chunks]).cpu().numpy()


def load_state(network: nn.Module, state: State) -> nn.Module:
    network.load_state_dict({name: torch.tensor(value) for name, value in state.items()})
    return network
