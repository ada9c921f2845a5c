"""A PyTorch method of your own. Run it with `--configfile examples/own_methods.yaml`."""

from torch import Tensor, nn


class SmallMlp(nn.Module):
    def __init__(self, classes: int, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Flatten(), nn.Linear(16 * 16, hidden), nn.ReLU(), nn.Linear(hidden, classes)
        )

    def forward(self, images: Tensor) -> Tensor:
        """(digits, 1, 16, 16) in [-1, 1] -> (digits, classes) logits."""
        return self.layers(images)
