"""Bad input gets one message with the file, the row and the cause."""

import bz2
import contextlib
import gzip
import io
import pickle
import zipfile

import h5py
import numpy as np
import pytest
from PIL import Image

from usps_srm.common.errors import UserError
from usps_srm.data.describe import describe

GOOD = b"label,a,b,c,d\n1,0,0,0,1\n\n2,0,0,1,0\n1,0,1,0,0\n2,1,0,0,0\n"
SVM = b"1 1:-1 2:-1 3:1 4:-1\n2 1:-1 2:1 3:-1 4:-1\n"
IMAGES, LABELS = np.eye(4), np.array([1, 2, 1, 2])


def npz(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def hdf5(shape=(4, 4)):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.create_dataset("data", shape, "f4", chunks=True)
        file["target"] = LABELS
    return buffer.getvalue()


def zipped(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, GOOD)
    return buffer.getvalue()


def bomb(megabyte):
    return gzip.compress(megabyte) * 5000


FAULTS = {
    "is empty": b" \n",
    "no rows of pixels": b"label,a,b,c,d\n",
    "HTML": b"\n<!DOCTYPE html><title>404</title>",
    "row 1: this is not UTF-8": GOOD.decode().encode("utf-16"),
    "truncated or damaged: Compressed": gzip.compress(GOOD)[:-12],
    "row 7: 3 column.*have 5": GOOD + b"1,0,0",
    "row 7: 6 column": GOOD + b"1,0,0,0,0,0\n",
    "row 1: 4 column": b"1,0,0,0\n" + GOOD[14:],
    "row 7: the pixel in column 5 is missing": GOOD + b"1,0,0,0,\n",
    "row 7: the pixel in column 3 is 'x'": GOOD + b"1,0,x,0,0\n",
    "row 1: the pixel in column 2 is missing": b"1,NA,NA,NA,NA\n" + GOOD[14:],
    "row 7: a pixel is missing or not finite": GOOD + b"1,0,1e99,0,0\n",
    "row 7: the label is missing": GOOD + b"#DIV/0!,0,0,0,0\n",
    "row 7: a row of totals": GOOD + b"Total,1,1,1,1\n",
    "row 7: the pixel 300 is outside.*pixel_range": GOOD + b"1,0,0,300,0\n",
    "row 1: 5 pixels do not make a square": b"1,0,0,0,0,1\n2,0,0,1,0,0\n" * 2,
    "30 pixels.*not pixels.*usps_srm.estimators": (b"1" + b",0.5" * 30 + b"\n") * 3,
    "has no labels": b"0,0,0,1\n0,0,1,0\n",
    "only one class": GOOD.replace(b"\n2,", b"\n1,"),
    "either end.*label_column": b"1,0,0,0,2\n2,0,0,0,1\n" * 5,
    "row 3: not LIBSVM": SVM + b"1 1:-1 2:x\n",
    "row 3: the last row is cut short": SVM + b"1 1:-1 2:1",
    "row 1: 3 pixels do not make a square": SVM.replace(b" 4:-1", b""),
    "limit of .* pixels an image": SVM + b"1 1:1 2000000000:1\n",
    "pickled": npz(x=IMAGES, y=LABELS.astype(object)),
    "4 images but 3 labels": npz(x=IMAGES, y=LABELS[:3]),
    "cannot pair.*first, second, third": npz(first=IMAGES, second=LABELS, third=LABELS),
    "don't read.*a single picture.*We read CSV": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "don't read.*binary.*We read CSV": gzip.compress(pickle.dumps(IMAGES)),
    "don't read.*JSON": b'[{"label": 1, "pixels": [0, 0, 0, 1]}]',
    "a different label in every row": b"".join(b"%d,0,0,1,0\n" % row for row in range(30)),
    "row 2: the label is missing": npz(x=IMAGES, y=[1, np.nan, 1, 2]),
    "not hold square grey images": npz(x=np.zeros((4, 8, 8, 3)), y=LABELS),
    "holds no images": npz(x=IMAGES[:0], y=LABELS[:0]),
    "truncated or damaged: File is not a zip": npz(x=IMAGES, y=LABELS)[:-40],
    "truncated or damaged: Unable": hdf5()[:-40],
    "limit of .* images": hdf5((10**9, 256)),
    "workbook": zipped("xl/workbook.xml"),
    "Unpack": zipped("a.csv", "b.csv"),
    "limit of .* bytes a line": bomb(b"0" * 2**20),
    "limit of .* times its size": bz2.compress((b"1" + b",0" * 784 + b"\n") * 100) * 5000,
    "limit of .* lines": bomb(b"1,0,0,0,1\n" * 10**5),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_files(cause, tmp_path):
    (tmp_path / "mine").write_bytes(FAULTS[cause])
    with pytest.raises(UserError, match=f"/mine.*{cause}"):
        describe(tmp_path / "mine")


def test_a_missing_file(tmp_path):
    with pytest.raises(UserError, match="absent: No such file"):
        describe(tmp_path / "absent")
    with pytest.raises(UserError, match="File name too long"):
        describe(tmp_path / ("a" * 300))


def test_folders(tmp_path):
    picture = tmp_path / "7" / "a.png"
    picture.parent.mkdir()
    with pytest.raises(UserError, match="one subfolder for each class"):
        describe(tmp_path)
    picture.write_bytes(b"\0\0\0\x18ftypheic")
    with pytest.raises(UserError, match=r"a\.png is HEIC.*Export"):
        describe(tmp_path)
    Image.new("L", (16, 16)).save(picture)
    with pytest.raises(UserError, match="Move its pictures into one subfolder for each"):
        describe(picture.parent)
    with pytest.raises(UserError, match=r"one class.*Give each class a subfolder"):
        describe(tmp_path)
    Image.new("L", (16, 20)).save(picture)
    with pytest.raises(UserError, match=r"a\.png is blank"):
        describe(tmp_path)
    Image.new("1", (5000, 5000)).save(picture)
    with pytest.raises(UserError, match=r"a\.png is over the limit"):
        describe(tmp_path)
    Image.new("L", (16, 16)).save(
        picture, "TIFF", save_all=True, append_images=[Image.new("L", (16, 16))]
    )
    with pytest.raises(UserError, match=r"a\.png has several pages"):
        describe(tmp_path)
    Image.effect_noise((64, 64), 50).save(picture)
    picture.write_bytes(picture.read_bytes()[:500])
    with pytest.raises(UserError, match=r"a\.png is truncated"):
        describe(tmp_path)


@pytest.mark.parametrize(
    "content",
    [GOOD, SVM, gzip.compress(GOOD, mtime=0), npz(x=IMAGES, y=LABELS), zipped("a.csv")],
    ids=["csv", "libsvm", "gzip", "npz", "zip"],
)
def test_random_damage_never_gives_a_traceback(content, tmp_path):
    random = np.random.default_rng(0)
    rounds, accepted = 200, 0
    for _ in range(rounds):
        damaged = bytearray(content[: random.choice([len(content), random.integers(1, 60)])])
        for place in random.integers(len(damaged), size=2):
            damaged[place] = random.choice(list(b'\0\n\r ",;:#-.019e\xff'))
        (tmp_path / "mine").write_bytes(damaged)
        with contextlib.suppress(UserError):
            assert "Fingerprint" in describe(tmp_path / "mine")
            accepted += 1
    assert accepted < rounds / 2
