from .errors import UserError as UserError
from .loading import load_model as load_model
from .loading import load_usps as load_usps

__version__: str
