"""Random changes that leave a digit the same digit: pose, wobble, pen thickness and damage."""

import math

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate

from usps_srm.data.digits import BACKGROUND, SIDE

# Standard deviations at strength 1. Lengths are in pixels.
ROTATION = math.radians(8)
SHEAR = 0.12
LOG_SCALE = 0.08
SHIFT = 0.7
WOBBLE = 0.6
LOG_THICKNESS = 0.4
WOBBLE_KNOTS = 4
SPECKLE = 0.2  # at most

# Squares of background and of ink: (side, value, share of the digits at strength 1).
PATCHES = ((5, BACKGROUND, 0.3), (3, 1.0, 0.15))


def distort(images: Tensor, strength: float, generator: torch.Generator) -> Tensor:
    """(digits, 16, 16) -> the same. Drawn on the CPU, so that every device sees the same ones."""
    return _damage(_rewrite(images, strength, generator), strength, generator)


def _rewrite(images: Tensor, strength: float, generator: torch.Generator) -> Tensor:
    def noise(deviation: float, *shape: int) -> Tensor:
        draws = torch.randn(len(images), *shape, generator=generator)
        return strength * deviation * draws.to(images.device)

    pixel = 2 / SIDE  # the sampling grid runs from -1 to 1
    turn, shear, (width, height) = noise(ROTATION), noise(SHEAR), noise(LOG_SCALE, 2).exp().T
    linear = torch.stack(
        [width * turn.cos(), shear - height * turn.sin(), width * turn.sin(), height * turn.cos()]
    ).T.view(-1, 2, 2)
    pose = torch.cat([linear, noise(SHIFT * pixel, 2, 1)], dim=2)
    knots = noise(WOBBLE * pixel, 2, WOBBLE_KNOTS, WOBBLE_KNOTS)
    wobble = interpolate(knots, size=SIDE, mode="bilinear", align_corners=True).permute(0, 2, 3, 1)
    grid = affine_grid(pose, [len(images), 1, SIDE, SIDE], align_corners=False) + wobble

    ink = grid_sample((images[:, None] + 1) / 2, grid, align_corners=False)[:, 0]
    odds = noise(2 * LOG_THICKNESS, 1, 1).exp()  # darker or lighter grey edges widen or thin a line
    return 2 * odds * ink / (odds * ink + 1 - ink) - 1


def _damage(images: Tensor, strength: float, generator: torch.Generator) -> Tensor:
    def uniform() -> Tensor:
        return torch.rand(len(images), 1, 1, generator=generator).to(images.device)

    centres = torch.arange(SIDE, device=images.device) + 0.5
    for side, value, share in PATCHES:
        rows, columns = ((centres - SIDE * uniform()).abs() < side / 2 for _ in range(2))
        images = images.masked_fill(rows.mT & columns & (uniform() < strength * share), value)
    speckle = torch.randn(images.shape, generator=generator).to(images.device)
    return (images + strength * SPECKLE * uniform() * speckle).clamp(-1, 1)
