"""Each distance against a slow, literal version, and against what it is meant to ignore."""

from itertools import product

import numpy as np
import pytest
import torch
from scipy import ndimage

from usps_srm.estimators import DeformationClassifier, KnnClassifier, TangentDistanceClassifier
from usps_srm.estimators.distances import vote

each_distance = pytest.mark.parametrize("kind", [TangentDistanceClassifier, DeformationClassifier])


def distances(model, query, references):
    described = torch.from_numpy(model._describe(np.array([query, *references], np.float32)))
    return model._distances(described[0], described[1:]).numpy()


def literal_tangent_distance(a, b, sigma):
    def image_and_tangents(pixels):
        image = ndimage.gaussian_filter((pixels + 1.0) / 2, sigma, mode="constant")
        padded, tangents = np.pad(image, 1), []
        for row, column in product(range(16), repeat=2):
            gx = (padded[row + 1, column + 2] - padded[row + 1, column]) / 2
            gy = (padded[row + 2, column + 1] - padded[row, column + 1]) / 2
            x, y = column - 7.5, row - 7.5
            linear = [x * gx + y * gy, x * gx - y * gy, y * gx + x * gy, y * gx - x * gy]
            tangents.append([gx, gy, *linear, gx**2 + gy**2])
        return image.ravel() / np.linalg.norm(image), tangents / np.linalg.norm(tangents, axis=0)

    (a, along_a), (b, along_b) = image_and_tangents(a), image_and_tangents(b)
    system = np.vstack([np.hstack([along_a, -along_b]), np.sqrt(1e-3) * np.eye(14)])
    steps = np.linalg.lstsq(system, np.r_[b - a, np.zeros(14)])[0]
    gap = (a + along_a @ steps[:7]) - (b + along_b @ steps[7:])
    return gap @ gap + 1e-3 * steps @ steps


def literal_deformation_distance(query, reference, sigma):
    def edges(pixels):
        image = ndimage.gaussian_filter(np.pad((pixels + 1.0) / 2, 1), sigma, mode="constant")
        both = np.stack([ndimage.sobel(image, axis, mode="constant") / 8 for axis in (0, 1)], -1)
        both /= np.sqrt(np.hypot(np.linalg.norm(both, axis=-1, keepdims=True), 0.1))
        return np.pad(both, [(3, 3), (3, 3), (0, 0)])

    def patch(image, row, column):
        return image[row - 1 : row + 2, column - 1 : column + 2]

    a, b = edges(query), edges(reference)
    costs = [
        min(
            np.square(patch(a, row, column) - patch(b, row + down, column + across)).sum()
            for down, across in product(range(-2, 3), repeat=2)
        )
        for row, column in product(range(3, 21), repeat=2)
    ]
    return np.linalg.norm(costs)


@pytest.mark.parametrize("sigma", [0, 0.75])
@pytest.mark.parametrize(
    ("kind", "literal"),
    [
        (TangentDistanceClassifier, literal_tangent_distance),
        (DeformationClassifier, literal_deformation_distance),
    ],
)
def test_a_distance_is_its_literal_version(X, kind, literal, sigma):
    noise = np.random.default_rng(0).uniform(-1, 1, (16, 16))
    query, *references = [*X[[3, 13, 4, 3]].reshape(-1, 16, 16), noise]
    expected = [literal(query, reference, sigma) for reference in references]
    assert distances(kind(sigma=sigma), query, references) == pytest.approx(expected, 1e-3, 1e-7)


CHANGES = {
    "shift": lambda ink: ndimage.shift(ink, (0.5, -1), order=1, mode="grid-constant"),
    "rotation": lambda ink: ndimage.rotate(ink, 10, reshape=False, order=1, mode="grid-constant"),
    "thickness": lambda ink: (ink + ndimage.grey_dilation(ink, size=3)) / 2,
}


@each_distance
@pytest.mark.parametrize("change", CHANGES)
def test_a_small_change_moves_a_digit_less_than_by_the_euclidean_distance(X, y, kind, change):
    """Both are squares, and each is measured against the way to the other classes."""
    images, ratios = X[:20].reshape(-1, 16, 16), []
    for image, label in zip(images, y, strict=False):
        others = np.array([2 * CHANGES[change]((image + 1) / 2) - 1, *images[y[:20] != label]])
        ours, euclidean = distances(kind(), image, others), np.square(others - image).sum((1, 2))
        ratios.append((ours[0] / np.median(ours[1:])) / (euclidean[0] / np.median(euclidean[1:])))
    # Patches move by whole pixels, so they gain least under a rotation, and not on every digit.
    is_hardest = (kind, change) == (DeformationClassifier, "rotation")
    assert np.quantile(ratios, 0.6 if is_hardest else 1) < 1


@each_distance
def test_a_full_shortlist_gives_each_class_its_share_of_the_kernel(X, y, kind):
    model, images = kind(power=3).fit(X[:30], y[:30]), X.reshape(-1, 16, 16)
    weights = distances(model, images[40], images[:30]).astype(float) ** -3
    votes = np.bincount(y[:30], weights) + weights.min()
    assert np.exp(model.decision_function(X[[40]])[0]) == pytest.approx(votes / votes.sum(), 1e-3)


@each_distance
def test_a_short_shortlist_reads_shifted_digits_far_better_than_knn(X, y, kind):
    shifted = np.roll(X[300:360], 2, axis=1)
    ours, plain = (m.fit(X[:300], y[:300]) for m in (kind(neighbours=30), KnnClassifier()))
    assert 1 - ours.score(shifted, y[300:360]) < (1 - plain.score(shifted, y[300:360])) / 2


@each_distance
def test_a_sweep_in_chunks_is_each_setting_alone(X, y, kind, monkeypatch):
    settings = [{"neighbours": k, "power": power} for k in (999, 5, 1) for power in (2, 12)]
    expected = [kind(**s).fit(X[:20], y[:20]).decision_function(X[20:27]) for s in settings]
    monkeypatch.setattr(vote, "QUERIES_AT_ONCE", 3)
    swept = kind().fit(X[:20], y[:20])._sweep(X[20:27], settings)
    np.testing.assert_allclose(swept, expected, atol=1e-3)


@each_distance
def test_blank_full_and_repeated_images_get_finite_scores_and_their_own_class(X, kind):
    images = np.array([-np.ones(256), np.ones(256), X[0], X[0], X[1]])
    scores = kind(power=500).fit(images, [0, 1, 2, 2, 3]).decision_function(images)
    assert np.isfinite(scores).all()
    assert scores.argmax(axis=1).tolist() == [0, 1, 2, 2, 3]


@each_distance
@pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no CUDA device")
def test_a_gpu_gives_the_same_scores(X, y, kind):
    on_cpu, on_gpu = (kind(device=d).fit(X[:300], y[:300]) for d in ("cpu", "cuda"))
    expected = on_cpu.decision_function(X[300:])
    np.testing.assert_allclose(on_gpu.decision_function(X[300:]), expected, atol=0.05)
