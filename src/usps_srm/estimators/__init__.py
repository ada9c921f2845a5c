"""Every row of the table as a scikit-learn classifier. docs/library.md is the guide."""

import lazy_loader

# The public names are in __init__.pyi. Each is imported when it is first used, as torch is slow to.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
