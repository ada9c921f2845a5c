import pandas as pd
import pytest

from usps_srm.studies.capacity.jobs import study_capacity


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capacity")
    study_capacity(20, folder / "shattering.csv", folder / "measured_vc.csv")
    return folder


def test_shattering_gives_the_papers_and_the_notes_answers(folder):
    table = pd.read_csv(folder / "shattering.csv").set_index("example")
    assert table.h["general_position"].tolist() == [2, 3, 4, 5, 6]
    assert table.h["triangle"].unique().tolist() == [3, 2, 1]
    assert table.h["collinear"].unique().tolist() == [2]
    assert (table.h <= table.h_bound).all()


def test_measurement_finds_the_known_h_of_linear_machines(folder):
    machines = pd.read_csv(folder / "measured_vc.csv").drop_duplicates("machine")
    ratios = (machines.measured_h / machines.true_h).groupby(machines.learner)
    assert ratios.get_group("least_squares").between(0.7, 1.2).all()
    assert ratios.get_group("sigmoid_unit").between(1, 2).all()
