"""A fixed first layer: how much edge of each direction lies near each point of a coarse grid.

Nothing in it is fitted, and each image is treated alone. So a prior, a kernel or a neighbourhood
that is built on it has seen no digit.
"""

import numpy as np
from scipy.ndimage import affine_transform, gaussian_filter

from usps_srm.data.digits import BACKGROUND, SIDE

DIRECTIONS = 8
GRID = 4
REACH = 1.4  # pixels: the width of the Gaussian over which a grid point gathers
BORDER = 1  # so that a stroke that touches the frame has both its edges
SHARED = 0.8  # how much of a point's mean over the directions is taken off: it tells little
CHUNK = 512


def edge_features(images: np.ndarray, sigma: float = 0.0) -> np.ndarray:
    """(n, 16, 16) -> (n, 128) of mean 0 and length 1, after section 8.3's blur of `sigma`."""
    chunks = np.array_split(images, -(-len(images) // CHUNK))
    edges = np.sqrt(np.concatenate([_gathered(chunk, sigma) for chunk in chunks]))
    edges -= edges.mean(axis=(1, 2), keepdims=True)
    edges = (edges - SHARED * edges.mean(axis=1, keepdims=True)).reshape(len(images), -1)
    return edges / np.maximum(np.linalg.norm(edges, axis=1, keepdims=True), 1e-12)


def upright(ink: np.ndarray) -> np.ndarray:
    """One image, with its rows shifted sideways so that its ink is centred and has no slant."""
    if not (ink > 0).any():
        return ink
    places = np.indices(ink.shape).reshape(2, -1)
    weights = ink.ravel().clip(min=0)
    row, column = np.average(places, axis=1, weights=weights)
    (height, lean), _ = np.cov(places, aweights=weights, bias=True)
    slant = np.clip(lean / (height + 1e-9), -1, 1)
    shift = column - (SIDE - 1) / 2 - slant * row
    return affine_transform(ink, [[1, 0], [slant, 1]], (0, shift), order=1, mode="grid-constant")


def _gathered(images: np.ndarray, sigma: float) -> np.ndarray:
    """(n, directions, grid points)."""
    ink = np.stack([np.pad(upright(image), BORDER) for image in images.astype(float) - BACKGROUND])
    ink = gaussian_filter(ink, sigma, mode="constant", axes=(1, 2))
    down, across = np.gradient(ink, axis=(1, 2))
    # A gradient is shared between the two directions on either side of it.
    turns = np.arctan2(down, across)[:, None] / (2 * np.pi) * DIRECTIONS
    away = (turns - np.arange(DIRECTIONS)[:, None, None] + DIRECTIONS / 2) % DIRECTIONS
    maps = np.hypot(down, across)[:, None] * np.maximum(0, 1 - np.abs(away - DIRECTIONS / 2))
    points = BORDER - 0.5 + (np.arange(GRID) + 0.5) * SIDE / GRID
    gather = np.exp(-0.5 * ((np.arange(SIDE + 2 * BORDER) - points[:, None]) / REACH) ** 2)
    return (gather @ maps @ gather.T).reshape(len(images), DIRECTIONS, -1)
