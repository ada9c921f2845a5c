"""Experiments that measure where the theory holds. Each returns a table."""
