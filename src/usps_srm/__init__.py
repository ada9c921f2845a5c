"""Vapnik's "Principles of Risk Minimization for Learning Theory" (1991), reproduced on USPS."""

__version__ = "1.0.0"
