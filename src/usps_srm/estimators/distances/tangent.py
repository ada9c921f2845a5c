"""Beyond 1991: the two-sided tangent distance of Simard et al. (NIPS 5)."""

import numpy as np
import torch
from torch import Tensor

from usps_srm.data.digits import SIDE
from usps_srm.estimators import hyperparameters
from usps_srm.estimators.distances.ink import blur, ink, slopes, unit_length
from usps_srm.estimators.distances.vote import DistanceVote

STIFFNESS = 1e-3  # the price of a squared step along a tangent. Without it, parallel ones give 0/0


class TangentDistanceClassifier(hyperparameters.TangentDistance, DistanceVote):
    """A vote of the training digits that come nearest once both images may move, turn and thicken.

    It takes 16x16 images with pixels in [-1, 1]. A score is the log of a class's share of the vote.

    Parameters
    ----------
    neighbours : int, default=100
        The training digits that vote, shortlisted by a quick comparison of edges.
    power : float, default=12.0
        A digit's vote is 1 / distance^power. The larger it is, the more the nearest decides.
    sigma : float, default=0.75
        The width in pixels of a Gaussian blur, which comes first.
    device : {"cpu", "cuda", "auto"}, default="cpu"
        Where the distances are computed.

    Examples
    --------
    >>> import numpy as np
    >>> from usps_srm.estimators import TangentDistanceClassifier
    >>> strokes = np.full((2, 16, 16), -1.0)
    >>> strokes[0, :, 6:9] = strokes[1, 6:9, :] = 1
    >>> vote = TangentDistanceClassifier().fit(strokes, ["upright", "flat"])
    >>> print(vote.predict(np.roll(strokes, (1, 1), axis=(1, 2))))
    ['upright' 'flat']
    """

    def _describe(self, images: np.ndarray) -> np.ndarray:
        """(n, 8, 256): seven tangents and then the image, all of length 1."""
        image = blur(ink(images), self.sigma)
        gx, gy = slopes(image)
        y, x = np.indices((SIDE, SIDE), image.dtype) - (SIDE - 1) / 2
        described = np.empty((len(images), 8, SIDE**2), image.dtype)
        maps = (
            gx,  # shift across
            gy,  # shift down
            x * gx + y * gy,  # scale
            x * gx - y * gy,  # stretch along the axes
            y * gx + x * gy,  # stretch along the diagonals
            y * gx - x * gy,  # rotate
            gx**2 + gy**2,  # thicken
            image,
        )
        for place, one in enumerate(maps):
            described[:, place] = unit_length(one.reshape(len(images), -1))
        return described

    def _distances(self, query: Tensor, references: Tensor) -> Tensor:
        """The least |b - a + T c|^2 + STIFFNESS |c|^2, where T holds both images' tangents."""
        vectors = torch.cat([query[:-1].expand(len(references), -1, -1), references], dim=1)
        vectors[:, -1] -= query[-1]  # (k, 15, 256): T, then b - a
        gram = vectors @ vectors.mT
        gram.diagonal(dim1=1, dim2=2).add_(STIFFNESS)
        # Cholesky's last entry is what is left of the last vector once the others are taken out.
        return torch.linalg.cholesky(gram)[:, -1, -1].square() - STIFFNESS
