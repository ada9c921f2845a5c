from .common.errors import UserError as UserError
from .data.appearance import unchecked_images as unchecked_images
from .runs.loading import load_model as load_model
from .runs.loading import load_usps as load_usps

__version__: str
