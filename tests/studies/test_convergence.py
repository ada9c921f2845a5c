import numpy as np
import pytest

from usps_srm.studies.convergence.jobs import CHANCE_OF_ONE, convergence_table


@pytest.fixture(scope="module")
def table():
    return convergence_table(trials=300)


def test_the_bounds_hold_where_a_single_rules_interval_fails(table):
    allowed = table.eta * table.trials
    assert (table.c0_violations <= allowed).all()
    assert (table.c1_violations <= allowed).all()
    assert (table.single_rule_violations > allowed).all()


def test_both_risks_converge_to_the_bayes_risk(table):
    bayes_pct = 100 * np.minimum(CHANCE_OF_ONE, 1 - CHANCE_OF_ONE).mean()
    first, last = table.iloc[0], table.iloc[-1]
    assert first.empirical_risk_pct < bayes_pct < first.true_risk_pct
    assert [last.empirical_risk_pct, last.true_risk_pct] == pytest.approx([bayes_pct] * 2, abs=0.05)
    assert last.best_risk_pct == pytest.approx(bayes_pct)


def test_the_largest_deviation_falls_as_the_root_of_n(table):
    slope, _ = np.polyfit(np.log(table.n), np.log(table.largest_deviation_pct), 1)
    assert slope == pytest.approx(-0.5, abs=0.02)


def test_the_seed_fixes_the_table():
    assert convergence_table(5).equals(convergence_table(5))
    assert not convergence_table(5).equals(convergence_table(5, seed=1))
