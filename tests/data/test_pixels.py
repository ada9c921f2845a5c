import numpy as np
import pytest

from usps_srm.common.errors import UserError
from usps_srm.data.pixels import to_images


@pytest.mark.parametrize("side", [2, 8, 16, 28, 45])
def test_every_scale_and_polarity_gives_the_same_bytes(side):
    grey = np.random.default_rng(side).integers(0, 256, (20, side, side))
    images = to_images(grey, (0, 255))
    assert (images.shape, images.dtype) == ((20, 16, 16), np.float32)
    assert np.abs(images).max() <= 1
    for pixels, pixel_range in [
        (grey.reshape(20, -1).astype(np.uint8), (0, 255)),
        ((grey / 255).astype(np.float32), (0, 1)),
        ((grey / 255).round(6), (0, 1)),
        (grey / 127.5 - 1, (-1, 1)),
        (255 - grey, (255, 0)),
    ]:
        assert to_images(pixels, pixel_range).tobytes() == images.tobytes()


@pytest.mark.parametrize("side", [8, 28, 64])
def test_resizing_keeps_ink_where_it_was(side):
    image = np.zeros((1, side, side))
    image[0, : side // 2, side // 2 :] = 1
    resized = to_images(image, (0, 1))[0]
    assert (resized[:7, 9:] == 1).all()
    assert (resized[9:] == -1).all() and (resized[:, :7] == -1).all()
    assert resized.mean() == pytest.approx(-0.5, abs=0.01)


def test_pixels_outside_the_range_are_clipped():
    assert to_images(np.resize([-9, 5, 99], (1, 256)), (0, 10))[0, 0, :3].tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("pixels", "pixel_range", "cause"),
    [
        (np.zeros((2, 255)), (0, 1), "square"),
        (np.zeros((2, 8, 32)), (0, 1), "square"),
        (np.full((2, 256), np.nan), (0, 1), "non-finite"),
        (np.zeros((2, 256)), (1, 1), "pixel_range"),
    ],
)
def test_impossible_input_is_refused(pixels, pixel_range, cause):
    with pytest.raises(UserError, match=cause):
        to_images(pixels, pixel_range)
