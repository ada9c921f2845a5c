"""Beyond 1991: the image deformation distance, after Keysers et al. (2007)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from usps_srm.estimators import hyperparameters
from usps_srm.estimators.distances.ink import blur, ink, sobel
from usps_srm.estimators.distances.vote import DistanceVote

REACH = 2  # pixels, each way
FAINT = 0.1  # a slope under this is no edge


class DeformationClassifier(hyperparameters.Deformation, DistanceVote):
    """A vote of the training digits in which every 3x3 patch of the query's edges finds its like.

    It takes 16x16 images with pixels in [-1, 1]. A score is the log of a class's share of the vote.

    Parameters
    ----------
    neighbours : int, default=200
        The training digits that vote, shortlisted by a quick comparison of edges.
    power : float, default=12.0
        A digit's vote is 1 / distance^power. The larger it is, the more the nearest decides.
    sigma : float, default=0.6
        The width in pixels of a Gaussian blur, which comes first.
    device : {"cpu", "cuda", "auto"}, default="cpu"
        Where the distances are computed.

    Examples
    --------
    >>> import numpy as np
    >>> from usps_srm.estimators import DeformationClassifier
    >>> strokes = np.full((2, 16, 16), -1.0)
    >>> strokes[0, :, 6:9] = strokes[1, 6:9, :] = 1
    >>> vote = DeformationClassifier().fit(strokes, ["upright", "flat"])
    >>> print(vote.predict(np.roll(strokes, (1, 1), axis=(1, 2))))
    ['upright' 'flat']
    """

    def _describe(self, images: np.ndarray) -> np.ndarray:
        """(n, 2, 18, 18): Sobel's slopes, at about the root of their size, so faint ones count."""
        edges = sobel(blur(ink(images, border=1), self.sigma))
        return edges / (np.square(edges).sum(axis=1, keepdims=True) + FAINT**2) ** 0.25

    def _distances(self, query: Tensor, references: Tensor) -> Tensor:
        """Each pixel pays for its best match within REACH. The distance is the norm of those costs.

        The references lie along the last axis, where the arithmetic is fastest.
        """
        query = pad(query, (1,) * 4)[:, None, :, :, None]  # (2, 1, 20, 20, 1)
        references = pad(references.permute(1, 2, 3, 0), (0, 0) + (1 + REACH,) * 4).contiguous()
        side, costs = query.shape[2], []
        for down in range(2 * REACH + 1):
            # (2, shifts across, 20, 20, k)
            shifted = references[:, down : down + side].unfold(2, side, 1).permute(0, 2, 1, 4, 3)
            gx, gy = shifted - query
            costs.append(_patch_sums(gx.square_().addcmul_(gy, gy)).amin(dim=0))
        return torch.stack(costs).amin(dim=0).square().sum(dim=(0, 1)).sqrt()


def _patch_sums(maps: Tensor) -> Tensor:
    """(n, h, w, k) -> (n, h - 2, w - 2, k): over each 3x3 patch."""
    rows = (maps[:, :-2] + maps[:, 1:-1]).add_(maps[:, 2:])
    return (rows[:, :, :-2] + rows[:, :, 1:-1]).add_(rows[:, :, 2:])
