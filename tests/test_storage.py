import numpy as np
import pytest

from usps_srm.common.errors import UserError
from usps_srm.common.storage import read_arrays, read_record, replacing, write_arrays, write_record


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(OSError, match="disk full"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError("disk full")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"table.csv": "old"}


def test_arrays_come_back_with_their_record(tmp_path):
    write_arrays(tmp_path / "a.npz", {"x/0": np.eye(2)}, {"classes": ["é", "2"]})
    np.testing.assert_equal(
        read_arrays(tmp_path / "a.npz"), ({"x/0": np.eye(2)}, {"classes": ["é", "2"]})
    )


def test_a_newer_format_is_refused_and_not_misread(tmp_path):
    (tmp_path / "a.json").write_text('{"format_version": 99}')
    with pytest.raises(UserError, match="newer usps-srm"):
        read_record(tmp_path / "a.json")


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.98])
@pytest.mark.parametrize("read", [read_arrays, read_record])
def test_a_truncated_file_is_named_with_advice(tmp_path, read, kept):
    path = tmp_path / "fit"
    write_arrays(path, {"x": np.eye(9)}) if read is read_arrays else write_record(
        path, {"a": "b" * 99}
    )
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(UserError, match=r"fit is truncated or damaged\. Run the workflow again"):
        read(path)
