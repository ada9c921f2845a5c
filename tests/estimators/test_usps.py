"""The estimators' defaults on the real digits. These check the defaults and never choose them."""

import numpy as np
import pandas as pd
import pytest
from projects import ROOT

import usps_srm
from usps_srm.estimators import KnnClassifier, LeNetClassifier, LocalRidgeClassifier

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def usps(usps_folder):
    return usps_srm.load_usps(sources=[str(usps_folder)])


def test_one_nearest_neighbour_makes_the_known_113_errors(usps):
    X, y, X_test, y_test = usps
    assert np.sum(KnnClassifier().fit(X, y).predict(X_test) != y_test) == 113


def test_the_network_and_a_local_fit_on_its_features_reach_the_tables_errors(usps):
    X, y, X_test, y_test = usps
    network = LeNetClassifier().fit(X, y)
    local = LocalRidgeClassifier().fit(network.transform(X), y)
    network_pct = 100 * (1 - network.score(X_test, y_test))
    local_pct = 100 * (1 - local.score(network.transform(X_test), y_test))
    # One seed's standard deviation is 0.1 to 0.3 points, and another processor is another draw.
    table = pd.read_csv(ROOT / "results/reference/error_table.csv", index_col="method")["error_pct"]
    assert network_pct == pytest.approx(table["backprop"], abs=0.8)
    assert local_pct == pytest.approx(table["local_srm"], abs=0.6)
    assert local_pct < network_pct
