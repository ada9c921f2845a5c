"""A file's bytes, decompressed within the limits, and its lines of text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from usps_srm.common.errors import UserError
from usps_srm.data import limits
from usps_srm.data.limits import check_bytes, check_limit

ZIP_MAGIC = b"PK\x03\x04"
FORMS = "We read CSV, TSV, ESL, LIBSVM, ARFF, IDX, MATLAB, .npz, HDF5 and folders of images."
_CODECS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ\0": lzma}
_BINARY = rb"(?!\xff\xfe|\xfe\xff).{0,4096}[\0-\x08]"  # a control byte, outside UTF-16
_OTHER_FORMS = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!|html|head|body|\?xml|h1|title)": "HTML or XML: a failed download?",
    rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\0|MM\0\*|BM....\0\0|RIFF....WEBP": "a single picture.",
    rb".{257}ustar": "a tar archive. Unpack it first.",
    rb'\s*(\{\s*"|\[[\s\[]*(\{|\[\s*[-\d"]))': "JSON.",
    rb"%PDF|" + _BINARY: "binary, such as R's data, a pickle, Parquet or an old workbook.",
}


def read_content(path: Path) -> bytes:
    name, content = str(path), io.BytesIO()
    check_limit(name, path.stat().st_size, limits.MAX_BYTES, "bytes")
    with path.open("rb") as file, decoding(name), _decompressed(name, file) as stream:
        lines = unbroken_bytes = 0
        while chunk := stream.read(1 << 20):
            content.write(chunk)
            check_bytes(name, content.tell())
            # The limits below stop most compression bombs long before that one.
            if content.tell() > limits.EXPANSION_FREE_BYTES:
                growth = content.tell() // file.tell()
                check_limit(name, growth, limits.MAX_EXPANSION, "times its size once decompressed")
            if not re.match(_BINARY, content.getbuffer(), re.DOTALL):
                lines += (line_ends := max(chunk.count(b"\n"), chunk.count(b"\r")))
                unbroken_bytes = 0 if line_ends else unbroken_bytes + len(chunk)
                check_limit(name, lines, limits.MAX_LINES, "lines")
                check_limit(name, unbroken_bytes, limits.MAX_LINE_BYTES, "bytes a line")
    if not content.tell() or content.getvalue().isspace():
        raise UserError(f"{path} is empty.")
    return content.getvalue()


def refuse_other_forms(name: str, content: bytes) -> None:
    for start, form in _OTHER_FORMS.items():
        if re.match(start, content, re.DOTALL):
            raise UserError(f"{name} is in a form that we don't read. It is {form} {FORMS}")


def text_lines(name: str, content: bytes) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text, start=1):
        if "\N{REPLACEMENT CHARACTER}" in line or "\0" in line:
            raise UserError(f'{name}, row {number}: this is not UTF-8. Save it as "CSV UTF-8".')
        yield line


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Name the file, whichever of its many errors a library raises on a bad one."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        if "allow_pickle" in str(error):
            advice = "Save arrays of numbers or text, as with labels.astype(str)."
            raise UserError(f"{name} holds pickled objects, which are unsafe. {advice}") from error
        fault = "over the limit" if "decompression bomb" in str(error) else "truncated or damaged"
        raise UserError(f"{name} is {fault}: {error!s:.200}.") from error


def _decompressed(name: str, file: io.BufferedReader) -> Any:
    """Of a zip archive, its one file or, for `.npz`, the archive itself."""
    magic = file.peek(8)
    if not magic.startswith(ZIP_MAGIC):
        return next((_CODECS[key].open(file) for key in _CODECS if magic.startswith(key)), file)
    archive = zipfile.ZipFile(file)
    members = [m for m in archive.namelist() if not (m.endswith("/") or m.startswith("__MACOSX"))]
    check_bytes(name, sum(member.file_size for member in archive.infolist()))
    if any(member.endswith(".npy") for member in members):
        file.seek(0)
        return file
    if "xl/workbook.xml" in members or "content.xml" in members:
        raise UserError(f"{name} is a spreadsheet's workbook. Save it as CSV. {FORMS}")
    if len(members) != 1:
        raise UserError(f"{name} is an archive of {len(members)} files. Unpack it first. {FORMS}")
    return archive.open(members[0])
