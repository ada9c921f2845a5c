import numpy as np
import pytest


class Stored:
    """A two-class model whose input is its own confidence in class 0, which it always predicts."""

    def predict(self, X):
        return np.zeros(len(X), int)

    def predict_proba(self, X):
        return np.column_stack([X, np.zeros(len(X))])


@pytest.fixture
def stored():
    """Its label 1 is a mistake."""
    return Stored()


@pytest.fixture
def most_failures():
    """Of 1000 samples. A bound that fails exactly 5% of the time exceeds it once in 1500 tries."""
    return 73
