import numpy as np
import pytest

from usps_srm.theory.srm import choose_element


@pytest.mark.parametrize(
    ("risks", "minimum", "first_rise"),
    [
        ([0.5], 0, 0),
        ([0.5, 0.3, 0.4], 1, 1),
        ([0.5, 0.4, 0.3], 2, 2),
        ([0.5, 0.4, 0.45, 0.1], 3, 1),  # the notes' rule stops in the first dip
        ([0.5, 0.3, 0.3, 0.4], 1, 2),  # a level bound has not risen
    ],
)
def test_the_two_rules(risks, minimum, first_rise):
    assert choose_element(risks) == minimum
    assert choose_element(risks, "first_rise") == first_rise


@pytest.mark.parametrize("arguments", [([],), ([0.1, np.nan],), ([[0.1]],), ([0.1], "last")])
def test_bad_arguments(arguments):
    with pytest.raises(ValueError, match="got"):
        choose_element(*arguments)
