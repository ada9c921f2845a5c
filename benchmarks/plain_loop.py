"""The yardstick: one five-layer network, trained as a PyTorch tutorial would."""

import torch
from torch import Tensor, nn

from usps_srm.data.digits import BACKGROUND, Digits
from usps_srm.estimators.networks.specification import BORDER, H3_CONNECTIONS


class PlainSubsampling(nn.Module):
    def __init__(self, maps: int) -> None:
        super().__init__()
        self.coefficient = nn.Parameter(torch.ones(maps, 1, 1))
        self.bias = nn.Parameter(torch.zeros(maps, 1, 1))

    def forward(self, maps: Tensor) -> Tensor:
        return nn.functional.avg_pool2d(maps, 2) * self.coefficient + self.bias


class PlainLeNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.h1, self.h2 = nn.Conv2d(1, 4, 5), PlainSubsampling(4)
        self.h3, self.h4 = nn.Conv2d(4, 12, 5), PlainSubsampling(12)
        self.output = nn.Linear(192, 10)
        links = [[source in sources for source in range(4)] for sources in H3_CONNECTIONS]
        self.mask = torch.tensor(links, dtype=torch.float).view(12, 4, 1, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = self.h2(self.h1(x).tanh()).tanh()
        x = nn.functional.conv2d(x, self.h3.weight * self.mask, self.h3.bias).tanh()
        return 1.7159 * torch.tanh(2 / 3 * self.output(self.h4(x).tanh().flatten(1)))


def train_plainly(digits: Digits, epochs: int, device: str) -> None:
    images = nn.functional.pad(
        torch.tensor(digits.images)[:, None], (BORDER,) * 4, value=BACKGROUND
    )
    targets = 2.0 * nn.functional.one_hot(torch.tensor(digits.labels)) - 1
    images, targets = images.to(device), targets.to(device)
    network = PlainLeNet().to(device)
    network.mask = network.mask.to(device)
    optimiser = torch.optim.Adam(network.parameters(), lr=3e-3)
    for _ in range(epochs):
        for batch in torch.randperm(len(images), device=device).split(32):
            loss = (network(images[batch]) - targets[batch]).square().sum(dim=1).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    loss.item()  # waits for a GPU
