"""Vapnik's "Principles of Risk Minimization for Learning Theory" (1991), reproduced on USPS."""

import lazy_loader

__version__ = "2.0.0"

# The public names are in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
