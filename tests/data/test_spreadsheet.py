import pytest

from usps_srm.data.spreadsheet import as_text


@pytest.mark.parametrize("value", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx", " =1", "-"])
def test_a_formula_becomes_text(value):
    assert as_text(value) == "'" + value


@pytest.mark.parametrize("value", ["-1", "+1", "-0.5", "-1e-3", "7", "seven", "a=b", ""])
def test_numbers_and_words_are_untouched(value):
    assert as_text(value) == value
