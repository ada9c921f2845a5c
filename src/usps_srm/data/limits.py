"""The most that one data file may hold. MNIST's 60,000 images fit several times over."""

from usps_srm.common.errors import UserError

MAX_BYTES = 1 << 30  # once decompressed
MAX_EXPANSION = 1000  # of compressed text; USPS expands 8 times
EXPANSION_FREE_BYTES = 1 << 26  # below this, any expansion is harmless
MAX_LINE_BYTES = 1 << 22
MAX_IMAGES = 500_000
MAX_LINES = 2 * MAX_IMAGES + 1000  # room for an empty line after each row
MAX_PIXELS = 200_000_000  # in all images together
MAX_SIDE = 4096
MAX_CLASSES = 1000


def check_limit(name: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise UserError(f"{name} is over the limit of {limit:,} {unit}.")


def check_bytes(name: str, amount: int) -> None:
    check_limit(name, amount, MAX_BYTES, "bytes once decompressed")


def check_size(name: str, images: int, pixels_each: int) -> None:
    check_limit(name, images, MAX_IMAGES, "images")
    check_limit(name, pixels_each, MAX_SIDE**2, "pixels an image")
    check_limit(name, images * pixels_each, MAX_PIXELS, "pixels")
